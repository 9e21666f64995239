import { execFile } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { rmdir } from "node:fs/promises";
import { join } from "node:path";
import { tempRoot } from "./reaper.js";

/** An empty folder that only its owner can read. It is gone when this process is, at the latest. */
export function makeTempFolder(prefix = "tmp"): string {
  return mkdtempSync(join(tempRoot(), `${prefix}-`));
}

/** Removes a folder from `makeTempFolder`. What resists is left to the reaper. */
export async function removeTempFolder(folder: string): Promise<void> {
  // Most are empty. On a database's thousands of files, `rm` is several times as quick as Node.
  await rmdir(folder).catch(() => new Promise((done) => execFile("/bin/rm", ["-rf", "--", folder], done)));
}
