import { readdirSync, type Stats, statSync } from "node:fs";

/** Enough to tell that a source has changed, without opening it. */
export interface Stamp {
  /** From the sources folder. */
  path: string;
  size: number;
  mtimeMs: number;
}

const SOURCE_NAME = /\.(md|markdown|mdown|mdx|txt|text)$/i;
/** Hidden files, editors' lock files and other people's packages. */
const IGNORED_NAME = /^(\.|~\$|node_modules$)/;

/**
 * Lists the Markdown and text files under a folder, in a steady order, following links. What cannot be reached is
 * left out. It is synchronous because a few hundred stats take less time than their trips to the thread pool would.
 */
export function listSources(folder: string): Stamp[] {
  const stamps: Stamp[] = [];
  const visited = new Set<string>();
  const visit = (path: string): void => {
    const stats = statOf(`${folder}/${path}`);
    if (stats?.isFile() && SOURCE_NAME.test(path)) stamps.push({ path, size: stats.size, mtimeMs: stats.mtimeMs });
    if (!stats?.isDirectory() || visited.has(`${stats.dev}:${stats.ino}`)) return;
    visited.add(`${stats.dev}:${stats.ino}`);
    for (const name of namesIn(`${folder}/${path}`)) visit(path ? `${path}/${name}` : name);
  };
  visit("");
  return stamps;
}

/** True when no source was added, removed or edited between two listings. */
export function sameSources(before: Stamp[], now: Stamp[]): boolean {
  const same = ({ path, size, mtimeMs }: Stamp, index: number): boolean =>
    before[index]?.path === path && before[index].size === size && before[index].mtimeMs === mtimeMs;
  return before.length === now.length && now.every(same);
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
      .filter((entry) => !IGNORED_NAME.test(entry.name) && (!entry.isFile() || SOURCE_NAME.test(entry.name)))
      .map(({ name }) => name)
      .sort();
  } catch {
    return [];
  }
}

function statOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}
