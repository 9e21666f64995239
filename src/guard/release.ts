import { dirname, join } from "node:path";
import type { Project } from "../model/config.js";
import type { Release } from "../model/upgrade.js";
import { withoutUnrecorded } from "../run/unrecorded.js";
import type { Base } from "./base.js";

/** Where no `.gitignore` names them, these are still no part of the branch. */
const INSTALLED = /(^|\/)(node_modules|site-packages|__pycache__)\//;

/** The merge base, as `--upgrade` needs it. `project` is the base's, whose config is at `path`. */
export function releaseOf(base: Base, project: Project, path: string): Release {
  const { repository, commit, ref } = base;
  const { top } = repository;
  const added = repository.untracked("--exclude-standard").filter((file) => !INSTALLED.test(file));
  return {
    ...{ ref, top, added },
    project: { ...withoutUnrecorded(project), root: dirname(join(top, path)) },
    changed: [...repository.changedSince(commit), ...added],
    untracked: repository.untracked("--directory"),
    submodules: repository.submodulesAt(commit),
    writeTo: (to) => repository.checkOut(commit, to),
  };
}
