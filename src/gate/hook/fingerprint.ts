import { createHash } from "node:crypto";
import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { CONFIG_NAMES, findDrills } from "../../project/discover.js";
import { Repository } from "../git.js";

/** A write always changes the inode's change time, which no program can set back. */
function stampsOf(path: string): string[] {
  if (existsSync(join(path, ".git"))) return stampsIn(Repository.find(path));
  if (!existsSync(path)) return [];
  const stats = statSync(path, { bigint: true });
  return [`${path} ${stats.ino} ${stats.size} ${stats.ctimeNs}`];
}

function stampsIn(repository: Repository | undefined): string[] {
  return repository?.workingPaths().flatMap((path) => stampsOf(join(repository.top, path))) ?? [];
}

/**
 * Changes whenever the verdict could: with any file that git does not ignore, with the project's own files and `.env`
 * files even if it does, and with the merge base. A commit alone leaves it as it is.
 */
export function fingerprintOf(repository: Repository, root: string, base: string | undefined): string {
  const settings = readdirSync(root).filter((name) => name.startsWith(".env") || CONFIG_NAMES.includes(name));
  const own = [...settings, ...findDrills(root)].flatMap((file) => stampsOf(join(root, file)));
  const stamps = [...new Set([...stampsIn(repository), ...own])].sort();
  return createHash("sha256")
    .update([base && repository.mergeBase(base), ...stamps].join("\n"))
    .digest("hex");
}
