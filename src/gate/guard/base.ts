/** The project as the merge base has it, read from git. */
import { existsSync, realpathSync } from "node:fs";
import { join, posix, relative, sep } from "node:path";
import { sha256 } from "../../match/response.js";
import type { Config, Project, ReadFile } from "../../model/config.js";
import { UsageError } from "../../model/errors.js";
import { parseConfig } from "../../project/config.js";
import { CONFIG_NAMES, drillsAmong } from "../../project/discover.js";
import { parseDrill } from "../../project/drill.js";
import type { Repository } from "../git.js";
import type { Loosening } from "./loosening.js";

function folderOf(path: string): string {
  return posix.dirname(`./${path}`).slice(2);
}

function below(folder: string, paths: string[]): string[] {
  const prefix = folder && `${folder}/`;
  return paths.filter((path) => path.startsWith(prefix)).map((path) => path.slice(prefix.length));
}

/** The merge base. Its paths start from the top of the repository. */
export class Base {
  readonly commit: string;
  readonly #paths: string[];

  constructor(
    readonly repository: Repository,
    readonly ref: string,
  ) {
    this.commit = repository.mergeBase(ref);
    this.#paths = repository.pathsAt(this.commit);
  }

  /** The path of a folder on disk, which is empty for the top. */
  pathOf(folder: string): string {
    return relative(this.repository.top, realpathSync(folder)).replaceAll(sep, "/");
  }

  #configIn(folder: string): string | undefined {
    return CONFIG_NAMES.map((name) => posix.join(folder, name)).find((path) => this.#paths.includes(path));
  }

  /** The config that a run in `folder` would have found. */
  nearestConfig(folder: string): string | undefined {
    return this.#configIn(folder) ?? (folder ? this.nearestConfig(folderOf(folder)) : undefined);
  }

  /** The config that `--config` would have found at `path`, which is a file or its folder. */
  configAt(path: string): string | undefined {
    return this.#paths.includes(path) ? path : this.#configIn(path);
  }

  /**
   * The config that the branch's config at `path` succeeds; `undefined` for a new project. Renaming it, moving it, or
   * putting a new one over a part of the drills must not make a project look new. `searchedFrom` is the folder from
   * which the branch's was found, unless it was named.
   */
  predecessorOf(path: string, searchedFrom?: string): string | undefined {
    const folder = folderOf(path);
    const nearest = searchedFrom === undefined ? undefined : this.nearestConfig(searchedFrom);
    // With that one deleted, the search went on upward, to what may be another project.
    if (nearest && folderOf(nearest).length > folder.length) return nearest;
    const beside = this.configAt(path) ?? this.#configIn(folder);
    if (beside) return beside;
    const outer = this.nearestConfig(folder);
    if (outer && drillsAmong(below(folder, this.#paths)).length > 0) return outer;

    const { top } = this.repository;
    const names = [...CONFIG_NAMES, posix.basename(path)];
    const isGone = (old: string): boolean => !names.some((name) => existsSync(join(top, folderOf(old), name)));
    const gone = this.#paths.filter((old) => names.includes(posix.basename(old)) && isGone(old));
    const drillsHere = (old: string): number =>
      drillsAmong(below(folderOf(old), this.#paths)).filter((file) => existsSync(join(top, folder, file))).length;
    return gone.toSorted((a, b) => drillsHere(b) - drillsHere(a))[0];
  }

  /**
   * Loads the project whose config is at `path`. A file that cannot be read is a loosening: nobody can tell what it
   * pinned, and yet the branch that mends it has to be able to merge.
   */
  load(path: string, root: string): { project?: Project; unreadable: Loosening[] } {
    const folder = folderOf(path);
    const files = drillsAmong(below(folder, this.#paths));
    const read = this.#reader(folder, [posix.basename(path), ...files]);
    const unreadable: Loosening[] = [];
    const attempt = <T>(file: string, parse: (bytes: Buffer) => T): T[] => {
      const bytes = read(file) ?? Buffer.alloc(0);
      try {
        return [parse(bytes)];
      } catch (error) {
        if (!(error instanceof UsageError)) throw error;
        const what = `The base's ${file} is not valid, so what it pinned is unknown (${error.message})`;
        unreadable.push({ what, was: sha256(bytes), unshown: true, at: { file } });
        return [];
      }
    };

    const [config] = attempt(posix.basename(path), (bytes): Config => parseConfig(bytes, posix.basename(path)));
    if (!config) return { unreadable };
    const drills = files.flatMap((file) => attempt(file, (bytes) => parseDrill(bytes, file, config)));
    return { project: { root, config, drills, read }, unreadable };
  }

  #reader(folder: string, foreseen: string[]): ReadFile {
    const known = new Map<string, Buffer | undefined>();
    const fetch = (files: string[]): void => {
      const paths = files.map((file) => posix.join(folder, file));
      for (const [i, bytes] of this.repository.readAt(this.commit, paths).entries()) known.set(files[i] ?? "", bytes);
    };
    fetch(foreseen);
    return (file) => {
      const isOutside = posix.isAbsolute(file) || posix.join(folder, file).startsWith("../");
      if (!known.has(file) && !isOutside) fetch([file]);
      return known.get(file);
    };
  }
}
