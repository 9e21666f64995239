import { createRequire } from "node:module";

/** Where the build put a file of this folder, given its path from here. */
export function assetPath(file: string): string {
  return createRequire(import.meta.url).resolve(`#dist/bridge/${file}`);
}
