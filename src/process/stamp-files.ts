import { lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../util/attempt.js";

/**
 * Every file under a folder, with a stamp that changes when the file does. Node's own recursive listing will not do:
 * it follows links, in circles too, and gives nothing at all if one subfolder goes away or cannot be read.
 */
export function stampFiles(root: string): Map<string, string> {
  const stamps = new Map<string, string>();
  const visit = (name: string): void => {
    const stats = attempt(() => lstatSync(join(root, name)));
    if (stats?.isFile()) stamps.set(name, `${stats.size} ${stats.mtimeMs}`);
    if (!stats?.isDirectory()) return;
    for (const entry of attempt(() => readdirSync(join(root, name))) ?? []) visit(join(name, entry));
  };
  visit("");
  return stamps;
}
