/** Copies a repository well enough to run it: its own files for real, and what was installed into it by links. */
import { constants, type Dirent } from "node:fs";
import { copyFile, link, lstat, mkdir, readdir, readlink, symlink, utimes } from "node:fs/promises";
import { basename, join } from "node:path";
import { codeOf } from "../../core/errors.js";
import { foldersAbove } from "../paths.js";
import { isToolsFolder } from "./find-env-files.js";

const MOST_FILES = 200_000;
const MOST_GIB = 4;

/** Links each package, and copies the links that workspaces have there, so that these lead to the copy. */
function holdsPackages(folder: string): boolean {
  return /\/node_modules(\/(@[^/]+|\.bin))?$/.test(folder);
}

/** Everything beside `top` and beside the folders above it is linked, so that `..` leads where it did. */
export async function linkSurroundings(top: string, base: string): Promise<void> {
  let inner = top;
  for (const folder of foldersAbove(top)) {
    await mkdir(join(base, folder), { recursive: true });
    const names = (await readdir(folder).catch(() => [])).filter((name) => name !== basename(inner));
    await Promise.all(names.map((name) => symlink(join(folder, name), join(base, folder, name))));
    inner = folder;
  }
}

/**
 * Makes `base + top` a copy of `top`, and gives the virtualenvs and caches that were linked whole. Throws past a limit,
 * or if a file cannot be written.
 */
export async function copyTree(top: string, base: string): Promise<string[]> {
  const toolFolders: string[] = [];
  const files: { path: string; mtime: Date }[] = [];
  let bytes = 0;

  async function visit(folder: string, entry: Dirent): Promise<void> {
    const path = join(folder, entry.name);
    if (entry.isSymbolicLink()) {
      const target = await readlink(path);
      return symlink(target.startsWith(`${top}/`) ? join(base, target) : target, join(base, path));
    }
    if (entry.isFile()) {
      const { size, mtime } = await lstat(path);
      bytes += size;
      if (files.push({ path, mtime }) <= MOST_FILES && bytes <= MOST_GIB * 2 ** 30) return;
      throw new Error(`${top} holds over ${MOST_FILES.toLocaleString("en")} files or ${MOST_GIB} GiB`);
    }
    const isOwn = entry.isDirectory() && entry.name !== ".git" && (!holdsPackages(folder) || holdsPackages(path));
    const entries = isOwn ? await readdir(path, { withFileTypes: true }).catch(() => undefined) : undefined;
    if (entries && !isToolsFolder(entries)) return fill(path, entries);
    if (entries) toolFolders.push(path);
    await symlink(path, join(base, path));
  }

  async function fill(folder: string, entries: Dirent[]): Promise<void> {
    await mkdir(join(base, folder), { recursive: true });
    await Promise.all(entries.map((entry) => visit(folder, entry)));
  }

  // Build tools go by the time of a file.
  async function copy({ path, mtime }: (typeof files)[number]): Promise<void> {
    try {
      await copyFile(path, join(base, path), constants.COPYFILE_FICLONE);
      await utimes(join(base, path), mtime, mtime);
    } catch (error) {
      if (!["EACCES", "ENOENT"].includes(codeOf(error) ?? "")) throw error;
    }
  }

  await linkSurroundings(top, base);
  await fill(top, await readdir(top, { withFileTypes: true }));
  await Promise.all(files.map(copy));
  return toolFolders;
}

/** A second tree whose files are hard links to those of a copy, which costs no space and little time. */
export async function cloneTree(from: string, to: string): Promise<void> {
  async function visit(folder: string): Promise<void> {
    await mkdir(join(to, folder), { recursive: true });
    const clone = async (entry: Dirent): Promise<void> => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) await visit(path);
      else if (entry.isFile()) await link(join(from, path), join(to, path));
      else if (entry.isSymbolicLink())
        await symlink(
          (await readlink(join(from, path))).replace(from, () => to),
          join(to, path),
        );
    };
    await Promise.all((await readdir(join(from, folder), { withFileTypes: true })).map(clone));
  }
  await visit("/");
}
