import { lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../util/attempt.js";

/** Every file under a folder, with a stamp that changes when the file does. */
export function stampFiles(folder: string): Map<string, string> {
  // A folder may go away while it is being listed.
  const names = attempt(() => readdirSync(folder, { recursive: true, encoding: "utf8" })) ?? [];
  return new Map(
    names.flatMap((name): [string, string][] => {
      const stats = attempt(() => lstatSync(join(folder, name)));
      return stats?.isFile() ? [[name, `${stats.size} ${stats.mtimeMs}`]] : [];
    }),
  );
}
