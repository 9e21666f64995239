/** What the service calls beside its stores: mail, files and other APIs. Each file here finds one kind. */
import type { Clues, Folder, Setting } from "../clues.js";
import type { KnownVariable } from "../variables.js";

export interface Outside {
  name: string;
  type: "smtp" | "s3" | "http";
  from: string;
  /** What points the service at it. */
  env: Setting[];
  doubt?: string;
  /** It is written as a comment, with its variables. */
  isLeftOut?: boolean;
}

export interface Evidence {
  /** Those that the code reads. */
  variables: KnownVariable[];
  clues: Clues;
  folder: Folder;
}

export function field(dependency: string, name: string): string {
  return `\${{ ${dependency}.${name} }}`;
}

/** Each variable whose name fits a pattern of the table, with the first such key. */
export function partsOf<Part extends string>(
  table: Record<Part, RegExp>,
  variables: KnownVariable[],
): (KnownVariable & { part: Part })[] {
  return variables.flatMap((variable) => {
    const part = (Object.keys(table) as Part[]).find((key) => table[key].test(variable.name));
    return part ? { ...variable, part } : [];
  });
}
