/** What an earlier run found, by the text of each mutant's file and of each test file. */
import { createHash } from "node:crypto";
import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";

export const digestOf = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 16);

export interface Memory {
  has(fact: string): boolean;
  add(fact: string): void;
}

/** It is written as it grows, so a run that is stopped can be taken up again. */
export function memoryIn(file: string, isKept: boolean): Memory {
  if (!isKept || !existsSync(file)) writeFileSync(file, "");
  const known = new Set(readFileSync(file, "utf8").split("\n"));
  return { has: (fact) => known.has(fact), add: (fact) => appendFileSync(file, `${fact}\n`) };
}
