import { createHash } from "node:crypto";
import { existsSync, realpathSync } from "node:fs";
import { relative, resolve } from "node:path";
import { UsageError } from "../core/errors.js";
import type { Project } from "../model/config.js";
import type { Drill } from "../model/drill.js";
import type { Finding, Note, Report } from "../model/report.js";
import { matching, type Shard, underPaths } from "../plan/select.js";
import { parseDuration } from "../util/duration.js";
import type { RecordOptions, VerifyOptions } from "./options.js";

/** Whether `paths` or `grep` narrow the run. */
export function isFiltered({ paths = [], grep }: RecordOptions): boolean {
  return paths.length > 0 || grep !== undefined;
}

/** Whether drills may lie where the search for them could not look. */
export function mayLackDrills({ unsearched = [] }: Project): boolean {
  return unsearched.some(({ mayHoldDrills }) => mayHoldDrills);
}

/** The drills that `paths` and `grep` ask for. */
export function selectDrills(
  { root, drills }: Project,
  { cwd = process.cwd(), paths = [], grep }: RecordOptions,
): Drill[] {
  const real = (path: string): string => (existsSync(path) ? realpathSync(path) : path);
  const fromRoot = paths.map((path) => relative(real(root), resolve(real(cwd), path)));
  return matching(underPaths(drills, fromRoot), grep);
}

/** A recording may hold rows that the file's earlier scenarios made, and so fail through no fault of the service. */
export function notesOnLeftOut({ drills }: Project, selected: Drill[], findings: Finding[]): Note[] {
  const message =
    "--grep left out earlier scenarios of this file, whose data a recording may hold. Run the whole file before you change the service.";
  return selected.flatMap(({ file, scenarios }) => {
    const all = drills.find((drill) => drill.file === file)?.scenarios ?? [];
    const hasGap = scenarios.some((scenario, index) => scenario !== all[index]);
    const differs = findings.some((one) => one.file === file && ["mismatch", "effects-changed"].includes(one.rule));
    return hasGap && differs ? { message, file } : [];
  });
}

/** The error for a project with no drill file. */
export function noDrills(): UsageError {
  return new UsageError("There are no drills, so nothing was proven.", {
    next: "Write a NAME.drill.yaml beside a route, or let `firedrill audit --record` or `firedrill capture` make one.",
  });
}

/** The error for drills that are all skipped, or hold only budgets. */
export function nothingToRun(): UsageError {
  return new UsageError("No scenario could be run, so nothing was proven.", {
    next: "Budgets need --budgets. Under --url, only scenarios that break and restart nothing are run.",
  });
}

export function maxTimeOf({ maxTime }: Pick<VerifyOptions, "maxTime">): number | undefined {
  const ms = maxTime === undefined ? undefined : parseDuration(maxTime);
  if (maxTime === undefined || (ms && ms <= 24 * 3_600_000)) return ms;
  throw new UsageError(`--max-time takes a duration with a unit, such as 90s or 5m, and not "${maxTime}".`);
}

/** Its `plan` is the same in all shards of one run, and different if they were given different work, as `flags` say. */
export function shardOf(
  project: Project,
  selected: Drill[],
  options: VerifyOptions & { shard: Shard },
  flags: unknown[],
): Report["shard"] {
  const work = JSON.stringify([project.config, selected, ...flags, options.strict ?? false]);
  return {
    ...options.shard,
    plan: createHash("sha256").update(work).digest("hex").slice(0, 16),
    filtered: isFiltered(options) || options.url !== undefined || mayLackDrills(project),
  };
}
