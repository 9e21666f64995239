import { readFileSync, realpathSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { codeOf, messageOf, UsageError } from "../core/errors.js";
import type { Project, ReadFile } from "../model/config.js";
import { templateProblem } from "../schema/names.js";
import { ACCEPTED_FILE, parseAccepted } from "./accepted.js";
import { parseConfig } from "./config.js";
import { findConfig } from "./discover.js";
import { parseDrill } from "./drill.js";
import { readText } from "./file-text.js";
import { missingSubmodules, weighGap } from "./gaps.js";
import { searchDrills } from "./search.js";
import { DISK } from "./tree.js";
import { worldNames } from "./world-names.js";

export interface Location {
  /** Where to look for `firedrill.yaml`, and what relative paths start from. The current folder by default. */
  cwd?: string;
  /** The config file, if it is not the nearest `firedrill.yaml`. */
  config?: string;
}

function diskReader(root: string): ReadFile {
  return (file) => {
    try {
      return readFileSync(resolve(root, file));
    } catch (error) {
      if (codeOf(error) === "ENOENT") return undefined;
      throw new UsageError(`The file cannot be read: ${messageOf(error)}.`, { at: { file } });
    }
  };
}

function mustRead(read: ReadFile, file: string): Buffer {
  const bytes = read(file);
  if (!bytes) throw new UsageError("The file does not exist, or is a broken link.", { at: { file } });
  return bytes;
}

/** The project with its config and accepted findings alone, for commands that run no drill. */
export function loadConfig({ cwd = process.cwd(), config: given }: Location): Project {
  const path = findConfig(cwd, given);
  const root = dirname(path);
  const read = diskReader(root);
  const config = parseConfig(mustRead(read, basename(path)), basename(path));
  for (const file of Object.values(config.service.files)) {
    for (const [index, text] of readText(mustRead(read, file), file).split("\n").entries()) {
      const problem = templateProblem(text, worldNames(config.dependencies));
      if (problem) throw new UsageError(problem, { at: { file, line: index + 1 } });
    }
  }
  return { root, config, drills: [], accepted: parseAccepted(read(ACCEPTED_FILE)), read };
}

/** The project with its config and all of its drills. */
export function loadProject(location: Location): Project {
  const project = loadConfig(location);
  const { root, config, read } = project;
  const realRoot = realpathSync.native(root);
  const search = searchDrills(DISK, realRoot);
  return {
    ...project,
    unsearched: [...search.gaps.map((gap) => weighGap(root, gap)), ...missingSubmodules(realRoot, search)],
    drills: search.drills.map((file) => parseDrill(mustRead(read, file), file, config)),
  };
}
