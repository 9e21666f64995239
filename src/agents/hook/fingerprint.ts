import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { Repository } from "../../guard/git.js";
import { ACCEPTED_FILE } from "../../project/accepted.js";
import { CONFIG_NAMES } from "../../project/discover.js";
import { searchDrills } from "../../project/search.js";
import { DISK } from "../../project/tree.js";
import { sha256 } from "../../util/digest.js";

/** A write always changes the inode's change time, which no program can set back. */
function stampsOf(path: string, entered: Set<string>): string[] {
  if (!existsSync(path)) return [];
  const inner = existsSync(join(path, ".git")) ? Repository.find(path) : undefined;
  if (inner) return stampsIn(inner, entered);
  const stats = statSync(path, { bigint: true });
  return [`${path} ${stats.ino} ${stats.size} ${stats.ctimeNs}`];
}

/** `entered` holds the repositories so far, to which a link may lead back. */
function stampsIn(repository: Repository, entered: Set<string>): string[] {
  if (entered.has(repository.top)) return [];
  entered.add(repository.top);
  return repository.workingPaths().flatMap((path) => stampsOf(join(repository.top, path), entered));
}

/**
 * Changes whenever the verdict could: with any file that git does not ignore, with the project's own files and `.env`
 * files even if it does, with what lies behind its links, and with the merge base. A commit alone leaves it as it is.
 */
export function fingerprintOf(repository: Repository, root: string, base: string | undefined): string {
  const settings = readdirSync(root).filter((name) => name.startsWith(".env") || CONFIG_NAMES.includes(name));
  const { drills, gaps, linked } = searchDrills(DISK, realpathSync.native(root));
  const files = [...settings, ACCEPTED_FILE, ...drills, ...gaps.map(({ file }) => file)].map((file) =>
    join(root, file),
  );
  const entered = new Set<string>();
  const own = [...files, ...linked].flatMap((path) => stampsOf(path, entered));
  const stamps = [...new Set([...stampsIn(repository, entered), ...own])].sort();
  return sha256([base && repository.mergeBase(base), ...stamps].join("\n"));
}
