/** Views by a copy of the repository, which any system can make. A real path `/a/b` is `BASE/a/b` in one. */
import { mkdir, readdir, readFile, realpath, rename, symlink, unlink, writeFile } from "node:fs/promises";
import { delimiter, dirname, join } from "node:path";
import { messageOf } from "../../core/errors.js";
import { escapeRegExp } from "../../core/redactor.js";
import { makeTempFolder, removeTempFolder } from "../../process/temp.js";
import { foldersAbove, isWithin } from "../paths.js";
import { cloneTree, copyTree } from "./copy-tree.js";
import { type EnvFile, findEnvFiles } from "./find-env-files.js";
import type { Covers, Launch, ShellLaunch, View, Views } from "./view.js";

/** The folders that a virtualenv's editable installs put on Python's path. They name the real project. */
async function editablePaths(virtualenv: string): Promise<string[]> {
  const list = (folder: string): Promise<string[]> =>
    readdir(folder).then(
      (names) => names.map((name) => join(folder, name)),
      () => [],
    );
  const packages = await Promise.all(
    (await list(join(virtualenv, "lib"))).map((it) => list(join(it, "site-packages"))),
  );
  const files = packages.flat().filter((file) => file.endsWith(".pth"));
  return (await Promise.all(files.map((file) => readFile(file, "utf8")))).flatMap((text) => text.split("\n"));
}

class CopiedView implements View {
  /** The repository's path where it starts a path, in a command or a variable. */
  readonly #realPath: RegExp;

  constructor(
    private readonly top: string,
    private readonly base: string,
    private readonly pythonPath: string[],
    readonly close: () => Promise<void>,
  ) {
    this.#realPath = new RegExp(`(?<![\\w./-])${escapeRegExp(top)}(?![\\w.-])`, "g");
  }

  async show(covers: Covers): Promise<void> {
    for (const [path, text] of covers) {
      const cover = await this.#placeOf(join(this.base, path));
      if (!cover) continue;
      await writeFile(join(this.base, ".draft"), text, { encoding: "latin1", flag: "wx" });
      await rename(join(this.base, ".draft"), cover);
    }
  }

  enter({ command, cwd, env }: ShellLaunch): Launch {
    const moved = (text: string): string => text.replace(this.#realPath, () => join(this.base, this.top));
    const python = this.pythonPath.length > 0 && {
      PYTHONPATH: [env.PYTHONPATH ?? [], this.pythonPath].flat().join(delimiter),
      // uv would install the copy into the real virtualenv.
      UV_NO_SYNC: "1",
    };
    const entries = Object.entries({ ...env, ...python }).map(([name, value]) => [name, value && moved(value)]);
    return { command: moved(command), cwd: join(this.base, cwd), env: Object.fromEntries(entries) };
  }

  async envFiles(): Promise<EnvFile[]> {
    const above = foldersAbove(this.top).map((folder) => join(this.base, folder));
    const files = await findEnvFiles(join(this.base, this.top), above);
    return files.map((file) => ({ ...file, path: file.path.slice(this.base.length) }));
  }

  /** Where in the copy to write so that `file` changes. Nothing is written through a link that leads out of it. */
  async #placeOf(file: string): Promise<string | undefined> {
    const inside = async (path: string): Promise<string | undefined> => {
      const real = await realpath(path).catch(() => "");
      return isWithin(real, this.base) ? real : undefined;
    };
    const folder = dirname(file);
    const [own, ownFolder, ownParent] = await Promise.all([file, folder, dirname(folder)].map(inside));
    if (own || ownFolder) return own ?? file;
    const target = ownParent && (await realpath(folder).catch(() => undefined));
    if (!target) return undefined;
    // The link to the folder becomes a folder of links.
    await unlink(folder);
    await mkdir(folder);
    await Promise.all((await readdir(target)).map((name) => symlink(join(target, name), join(folder, name))));
    return file;
  }
}

/** Gives the reason if the repository cannot be copied. */
export async function copiedViews(top: string): Promise<Views | string> {
  const original = makeTempFolder();
  const close = (): Promise<void> => removeTempFolder(original);
  try {
    if (original.startsWith(`${top}/`)) throw new Error("TMPDIR is inside it");
    const toolFolders = await copyTree(top, original);
    const installed = (await Promise.all(toolFolders.map(editablePaths))).flat();
    const pythonPath = installed.filter((path) => isWithin(path, top));
    return {
      isLeaky: true,
      async open(seeds) {
        if (seeds) return new CopiedView(top, original, pythonPath, async () => {});
        const base = makeTempFolder();
        await cloneTree(original, base);
        return new CopiedView(top, base, pythonPath, () => removeTempFolder(base));
      },
      close,
    };
  } catch (error) {
    await close();
    return `the project could not be copied (${messageOf(error)})`;
  }
}
