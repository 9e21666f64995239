import { accessSync, constants, statSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { attempt } from "../util/attempt.js";

export function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The first of `names` that is on the PATH or in one of `otherFolders`. */
export function findProgram(names: string[], env: NodeJS.ProcessEnv, otherFolders: string[] = []): string | undefined {
  const folders = [...(env.PATH ?? "").split(delimiter).filter(Boolean), ...otherFolders];
  return names.flatMap((name) => folders.map((folder) => resolve(folder, name))).find(isExecutable);
}

export function isRunning(pid: number): boolean {
  return attempt(() => process.kill(pid, 0)) ?? false;
}
