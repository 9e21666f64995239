/** The project as the merge base has it, read from git. */
import { existsSync, realpathSync } from "node:fs";
import { join, posix, relative, sep } from "node:path";
import { UsageError } from "../core/errors.js";
import type { Config, Project, ReadFile } from "../model/config.js";
import type { Note } from "../model/report.js";
import type { Loosening } from "../policy/change.js";
import { ACCEPTED_FILE, parseAccepted } from "../project/accepted.js";
import { parseConfig } from "../project/config.js";
import { CONFIG_NAMES } from "../project/discover.js";
import { parseDrill } from "../project/drill.js";
import { searchDrills } from "../project/search.js";
import { sha256 } from "../util/digest.js";
import { CommitTree } from "./commit-tree.js";
import type { Repository } from "./git.js";
import type { Listing } from "./helpers/sources.js";

function folderOf(path: string): string {
  return posix.dirname(`./${path}`).slice(2);
}

/** A project of the base. */
export interface Loaded {
  /** Unset if its config is not valid. */
  project?: Project;
  unreadable: Loosening[];
  notes: Note[];
  listing: Listing;
}

/** The merge base. Its paths start from the top of the repository. */
export class Base {
  readonly commit: string;
  readonly #tree: CommitTree;

  constructor(
    readonly repository: Repository,
    readonly ref: string,
  ) {
    this.commit = repository.mergeBase(ref);
    this.#tree = new CommitTree(repository, this.commit);
  }

  /** The path of a folder on disk, which is empty for the top. */
  pathOf(folder: string): string {
    return relative(this.repository.top, realpathSync(folder)).replaceAll(sep, "/");
  }

  #drillsIn(folder: string): string[] {
    const target = this.#tree.follow(join(this.repository.top, folder));
    return target?.isFolder ? searchDrills(this.#tree, target.real).drills : [];
  }

  /** The real path of the file that `file` names in a project's folder, if there is one. */
  #find(folder: string, file: string): string | undefined {
    const path = posix.join(folder, file);
    if (posix.isAbsolute(file) || path.startsWith("../")) return undefined;
    const target = this.#tree.follow(join(this.repository.top, path));
    return target?.isFolder ? undefined : target?.real;
  }

  /** The commit's files, as a project in `folder` names them. */
  #listingFrom(folder: string): Listing {
    return {
      paths: this.#tree.paths.map((path) => posix.relative(`/${folder}`, `/${path}`)),
      has: (file) => this.#tree.has(this.#find(folder, file) ?? ""),
      fetch: (files) => this.#tree.fetch(files.flatMap((file) => this.#find(folder, file) ?? [])),
    };
  }

  #configIn(folder: string): string | undefined {
    return CONFIG_NAMES.map((name) => posix.join(folder, name)).find((path) => this.#tree.paths.includes(path));
  }

  /** The config that a run in `folder` would have found. */
  nearestConfig(folder: string): string | undefined {
    return this.#configIn(folder) ?? (folder ? this.nearestConfig(folderOf(folder)) : undefined);
  }

  /** The config that `--config` would have found at `path`, which is a file or its folder. */
  configAt(path: string): string | undefined {
    return this.#tree.paths.includes(path) ? path : this.#configIn(path);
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
    if (outer && this.#drillsIn(folder).length > 0) return outer;

    const { top } = this.repository;
    const names = [...CONFIG_NAMES, posix.basename(path)];
    const isGone = (old: string): boolean => !names.some((name) => existsSync(join(top, folderOf(old), name)));
    const gone = this.#tree.paths.filter((old) => names.includes(posix.basename(old)) && isGone(old));
    const drillsHere = (old: string): number =>
      this.#drillsIn(folderOf(old)).filter((file) => existsSync(join(top, folder, file))).length;
    return gone.toSorted((a, b) => drillsHere(b) - drillsHere(a))[0];
  }

  /**
   * Loads the project whose config is at `path`. A file that cannot be read is a loosening: nobody can tell what it
   * pinned, and yet the branch that mends it has to be able to merge.
   */
  load(path: string, root: string): Loaded {
    const folder = folderOf(path);
    const files = this.#drillsIn(folder);
    const listing = this.#listingFrom(folder);
    listing.fetch([posix.basename(path), ACCEPTED_FILE, ...files]);
    const read: ReadFile = (file) => {
      const real = this.#find(folder, file);
      return real === undefined ? undefined : this.#tree.read(real);
    };
    const notes = files
      .filter((file) => read(file) && !listing.has(file))
      .map((file) => ({
        message: `This lies behind a link and outside git, so the guard cannot see an edit to it.`,
        file,
      }));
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
    if (!config) return { unreadable, notes, listing };
    const drills = files.flatMap((file) => attempt(file, (bytes) => parseDrill(bytes, file, config)));
    // Behind a link that leads out of git, the file would be the branch's own.
    const accepted = listing.has(ACCEPTED_FILE) ? attempt(ACCEPTED_FILE, parseAccepted).flat() : [];
    return { project: { root, config, drills, accepted, read }, unreadable, notes, listing };
  }
}
