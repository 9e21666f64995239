import { type Dirent, existsSync } from "node:fs";
import { readdir, readFile, realpath, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { foldersAbove } from "../paths.js";

export interface EnvFile {
  path: string;
  /** One character for each byte. Unset for a pipe or a huge file, which is not read. */
  text?: string;
}

export const ENV_FILE = /^\.env|\.env$|^\.flaskenv$|^\.dev\.vars$|^env\.(example|sample)$/;

const LARGEST_BYTES = 1024 * 1024;

/** The git repository that holds the project, or else the project. A home folder is no project, even under git. */
export function topOf(root: string): string {
  const top = [root, ...foldersAbove(root)].find((folder) => existsSync(join(folder, ".git")));
  return top === undefined || top === homedir() || top === dirname(top) ? root : top;
}

/**
 * Whether the folder holds what a tool put there and nobody edits: a virtualenv, or a tagged cache such as Cargo's.
 * After `python -m venv .` a project looks like one.
 */
export function isToolsFolder(entries: Dirent[]): boolean {
  const isProject = entries.some(({ name }) => ENV_FILE.test(name) || /^(\.git|firedrill\.ya?ml)$/.test(name));
  return !isProject && entries.some(({ name }) => name === "pyvenv.cfg" || name === "CACHEDIR.TAG");
}

/** What we may not list, our commands may not either. */
function list(folder: string): Promise<Dirent[]> {
  return readdir(folder, { withFileTypes: true }).catch(() => []);
}

/** A link out of `top` may lead to a tree of any size, so only the folder itself is searched. */
async function pathsBehind(link: string, top: string, isEnvFolder: boolean): Promise<string[]> {
  const target = `${await realpath(link).catch(() => top)}/`;
  if (target.startsWith(`${top}/`) || top.startsWith(target)) return [];
  const entries = await list(link);
  const names = isToolsFolder(entries) ? [] : entries.map(({ name }) => name);
  return names.filter((name) => isEnvFolder || ENV_FILE.test(name)).map((name) => join(link, name));
}

async function pathsUnder(folder: string, top: string, isEnvFolder = false): Promise<string[]> {
  const entries = await list(folder);
  if (isToolsFolder(entries)) return [];
  const found = await Promise.all(
    entries.map(async (entry) => {
      if (["node_modules", "site-packages", "vendor", ".git"].includes(entry.name)) return [];
      const path = join(folder, entry.name);
      const holdsEnvFiles = isEnvFolder || /^\.envs?$/.test(entry.name);
      if (entry.isDirectory()) return pathsUnder(path, top, holdsEnvFiles);
      const behind = entry.isSymbolicLink() ? await pathsBehind(path, top, holdsEnvFiles) : [];
      return isEnvFolder || ENV_FILE.test(entry.name) ? [path, ...behind] : behind;
    }),
  );
  return found.flat();
}

async function pathsIn(folder: string): Promise<string[]> {
  return (await list(folder)).filter(({ name }) => name.startsWith(".env")).map(({ name }) => join(folder, name));
}

async function read(path: string): Promise<EnvFile[]> {
  const stats = await stat(path);
  if (stats.isDirectory() || stats.isCharacterDevice()) return [];
  return [stats.isFile() && stats.size <= LARGEST_BYTES ? { path, text: await readFile(path, "latin1") } : { path }];
}

/** Those anywhere under `top`, and those in the folders above it, where several loaders look. */
export async function findEnvFiles(top: string, above = foldersAbove(top)): Promise<EnvFile[]> {
  const paths = (await Promise.all([pathsUnder(top, top), ...above.map(pathsIn)])).flat().sort();
  return (await Promise.all(paths.map((path) => read(path).catch(() => [])))).flat();
}
