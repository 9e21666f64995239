import { closeSync, openSync } from "node:fs";
import { HAS_PROCFS } from "../../process/procfs.js";

/**
 * Lends a path to the folder that is short enough for a socket file in it, however deep TMPDIR is. That takes /proc.
 * Without it, a long TMPDIR can take a socket's path past the system's limit.
 */
export function withShortPath<T>(folder: string, use: (path: string) => Promise<T>): Promise<T> {
  const descriptor = openSync(folder, "r");
  return use(HAS_PROCFS ? `/proc/self/fd/${descriptor}` : folder).finally(() => closeSync(descriptor));
}
