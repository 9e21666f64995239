import { existsSync } from "node:fs";
import { dirname, join, posix, resolve } from "node:path";
import { UsageError } from "../core/errors.js";

export const CONFIG_NAMES = ["firedrill.yaml", "firedrill.yml"];

export function isDrillName(file: string): boolean {
  return /\.drill\.ya?ml$/i.test(file);
}

/** A drill, a config or the accepted findings: what people write by hand, and no output may take the place of. */
export function isProjectFile(file: string): boolean {
  return isDrillName(file) || /(^|\/)firedrill\.([^/]*\.)?ya?ml$/i.test(file);
}

export function isSkippedFolder(name: string): boolean {
  return name === "node_modules" || name === "venv" || (name.startsWith(".") && name !== ".well-known");
}

/** The absolute path of the config: the one given, or the nearest from `cwd` upward. */
export function findConfig(cwd: string, given?: string): string {
  if (given !== undefined) {
    const path = resolve(cwd, given);
    if (!existsSync(path)) throw new UsageError(`There is no config file at ${given}.`);
    return CONFIG_NAMES.map((name) => join(path, name)).find((inside) => existsSync(inside)) ?? path;
  }
  for (let folder = resolve(cwd); ; folder = dirname(folder)) {
    const [found, second] = CONFIG_NAMES.map((name) => join(folder, name)).filter((path) => existsSync(path));
    if (second) throw new UsageError(`${folder} holds both ${CONFIG_NAMES.join(" and ")}.`, { next: "Remove one." });
    if (found) return found;
    if (folder === dirname(folder)) {
      throw new UsageError("There is no firedrill.yaml in this folder or above it.", {
        next: "Run `firedrill init` to write one.",
      });
    }
  }
}

/** The project's drills among paths from its folder. A subfolder with a config of its own is another project. */
export function drillsAmong(paths: string[]): string[] {
  const otherProjects = paths
    .filter((path) => path.includes("/") && CONFIG_NAMES.includes(posix.basename(path)))
    .map((path) => `${posix.dirname(path)}/`);
  return paths
    .filter((path) => isDrillName(path) && !path.split("/").slice(0, -1).some(isSkippedFolder))
    .filter((path) => !otherProjects.some((folder) => path.startsWith(folder)))
    .sort();
}
