/** A release's code in a temporary folder, from which it runs as the branch's does from the work tree. */

import { existsSync } from "node:fs";
import { mkdir, realpath } from "node:fs/promises";
import { delimiter, join, relative } from "node:path";
import type { Project } from "../../model/config.js";
import type { Release } from "../../model/upgrade.js";
import { makeTempFolder, removeTempFolder } from "../../process/temp.js";
import { shellQuote } from "../../util/text.js";
import { inheritedEnv } from "../environment.js";
import { linkSurroundings } from "../isolation/copy-tree.js";
import { isWithin } from "../paths.js";
import { carryOver, requireNoStaleCopy } from "./packages.js";

export interface Checkout {
  project: Project;
  /** Our own environment, with the paths that lead into the work tree leading into the checkout. */
  inherited: NodeJS.ProcessEnv;
  /** The shell command that readies it, if it needs one. */
  install?: string;
}

/** Before an install, even a path that is not there yet moves: `VIRTUAL_ENV` must not have it write into the work tree. */
function movedEnv(from: string, to: string, willInstall: boolean): NodeJS.ProcessEnv {
  const moved = (path: string): string => {
    const copy = to + path.slice(from.length);
    return isWithin(path, from) && (existsSync(copy) || willInstall) ? copy : path;
  };
  const entries = Object.entries(inheritedEnv()).map(([name, value]) => [
    name,
    value?.split(delimiter).map(moved).join(delimiter),
  ]);
  // Within a git hook, these lead to the real repository.
  return Object.fromEntries(entries.filter(([name = ""]) => !/^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR)$/.test(name)));
}

/** Prisma's client is made from the schema, so the one in the work tree is the branch's. */
function generator(root: string, top: string): string | undefined {
  const prisma = [root, top].map((folder) => join(folder, "node_modules/.bin/prisma")).find(existsSync);
  return prisma && ["prisma", "schema.prisma", "prisma.config.ts"].some((name) => existsSync(join(root, name)))
    ? `${shellQuote(prisma)} generate`
    : undefined;
}

/** Lends `use` the checkout. With `install`, that has no packages until the command has run. */
export async function withCheckout<T>(
  release: Release,
  install: string | undefined,
  signal: AbortSignal,
  use: (checkout: Checkout) => Promise<T>,
): Promise<T> {
  if (install === undefined) requireNoStaleCopy(release);
  const folder = await realpath(makeTempFolder("base"));
  try {
    const top = join(folder, release.top);
    await linkSurroundings(release.top, folder);
    await mkdir(top, { recursive: true });
    await release.writeTo(top);
    await carryOver(release, top, install === undefined, signal);
    const root = join(top, relative(release.top, release.project.root));
    const inherited = movedEnv(release.top, top, install !== undefined);
    return await use({ project: { ...release.project, root }, inherited, install: install ?? generator(root, top) });
  } finally {
    await removeTempFolder(folder);
  }
}
