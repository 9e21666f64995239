/** What a checkout takes from the work tree, since git does not have it. */
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { copyFile, mkdir, readdir, readFile, readlink, symlink, unlink, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { StartError } from "../../core/errors.js";
import type { Release } from "../../model/upgrade.js";
import { runToEnd } from "../../process/child.js";
import { attempt } from "../../util/attempt.js";
import { ENV_FILE } from "../isolation/find-env-files.js";
import { foldersAbove, isWithin } from "../paths.js";

const PACKAGES = /(^|\/)(node_modules|vendor|deps|\.bundle|\.yarn|\.pnp\.[\w.]+|__pypackages__)(\/|$)/;

/** Never a build's output, which would be the branch's code. */
const SETTINGS = /\.(ya?ml|json|toml|ini|cfg|conf|properties|pem|key|crt|pub)$|(local_settings|settings\/local)\.py$/;

/** The files of a virtualenv that hold its own path, or that of an editable install. */
const NAMES_PATHS = /^bin\/[^/]+$|\/site-packages\/([^/]+\.(pth|egg-link)|__editable__[^/]+\.py)$/;

const COPY_TIMEOUT_MS = 10 * 60_000;

/** A copy and never a link: a generator or an installer in the checkout would write through that into the work tree. */
async function copyFolder(from: string, to: string, signal: AbortSignal): Promise<void> {
  await mkdir(to, { recursive: true });
  const options = { cwd: from, env: {}, timeoutMs: COPY_TIMEOUT_MS, signal };
  const { code, description, log } = await runToEnd(["/bin/cp", "-RPp", ".", to], options);
  if (code !== 0) throw new StartError(`${from} could not be copied for the base: cp ${description}.`, { log });
}

async function repoint(virtualenv: string, from: string, to: string): Promise<void> {
  for (const entry of await readdir(virtualenv, { recursive: true, withFileTypes: true })) {
    const file = join(entry.parentPath, entry.name);
    if (!entry.isFile() || !NAMES_PATHS.test(file.slice(virtualenv.length + 1))) continue;
    const text = await readFile(file, "utf8");
    if (text.includes(from) && !text.includes("\0"))
      await writeFile(
        file,
        text.replaceAll(from, () => to),
      );
  }
}

/** A workspace's package may be linked by its whole path, which would lead back to the branch's code. */
async function relink(folder: string, from: string, to: string): Promise<void> {
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.isDirectory() && /^(@|\.bin$)/.test(entry.name)) await relink(path, from, to);
    const target = entry.isSymbolicLink() ? await readlink(path) : "";
    if (!isWithin(target, from)) continue;
    await unlink(path);
    await symlink(to + target.slice(from.length), path);
  }
}

function packageNameIn(folder: string): string | undefined {
  const name = attempt((): unknown => JSON.parse(readFileSync(join(folder, "package.json"), "utf8")).name);
  return typeof name === "string" ? name : undefined;
}

/** Throws if the branch has changed a package of its own that is installed as a copy, and so cannot be told from others. */
export function requireNoStaleCopy({ top, changed, project }: Release): void {
  const folders = new Set(changed.flatMap((file) => foldersAbove(join(top, file))));
  for (const name of [...folders].flatMap((folder) => (folder.startsWith(`${top}/`) && packageNameIn(folder)) || [])) {
    const installed = [project.root, top].map((folder) => join(folder, "node_modules", name)).filter(existsSync);
    if (installed.some((path) => realpathSync(path).includes("/node_modules/")))
      throw new StartError(`The branch changes the package ${name}, and node_modules holds a copy of that.`);
  }
}

/** Copies local settings, submodules and, if asked, installed packages into the checkout whose top is `to`. */
export async function carryOver(
  release: Release,
  to: string,
  withPackages: boolean,
  signal: AbortSignal,
): Promise<void> {
  const { top, untracked, submodules } = release;
  const carry = async (path: string): Promise<void> => {
    const [source, copy] = [join(top, path), join(to, path)];
    const stats = statSync(source, { throwIfNoEntry: false });
    const isSubmodule = submodules.includes(path);
    if (!stats || (!isSubmodule && (existsSync(copy) || !existsSync(dirname(copy))))) return;
    const isVirtualenv = existsSync(join(source, "pyvenv.cfg"));
    const isPackage = withPackages && (isVirtualenv || PACKAGES.test(path));
    const isSetting = !isVirtualenv && ENV_FILE.test(basename(path));
    if (stats.isFile() && (isPackage || isSetting || (SETTINGS.test(path) && !release.added.includes(path))))
      await copyFile(source, copy);
    if (!stats.isDirectory() || !(isPackage || isSetting || isSubmodule)) return;
    await copyFolder(source, copy, signal);
    await relink(copy, top, to);
    if (isVirtualenv) await repoint(copy.replace(/\/$/, ""), top, to);
  };
  await Promise.all([...untracked, ...submodules].map(carry));
}
