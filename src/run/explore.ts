import { UsageError } from "../core/errors.js";
import type { Report } from "../model/report.js";
import { pathsOfReplays, pathsToExplore } from "../plan/explore.js";
import { inShard } from "../plan/select.js";
import { loadProject } from "../project/load.js";
import { chargesFrom } from "../rules/index.js";
import { failedReport, fails } from "./conclude.js";
import { exploredIn, requireNoSuspect, requireOnCourse, requireStranger, requireTrials } from "./explored.js";
import { Job } from "./job.js";
import type { ExploreOptions } from "./options.js";
import { isFiltered, maxTimeOf, selectDrills, shardOf } from "./selection.js";

async function search(job: Job, options: ExploreOptions): Promise<void> {
  const { project, draft } = job;
  const { shard } = options;
  const selected = selectDrills(project, options);
  if (shard) draft.shard = shardOf(project, selected, { ...options, shard }, ["explore alone"]);
  const drills = inShard(selected, shard, false);
  const paths = [...pathsToExplore(project, drills), ...pathsOfReplays(drills)];
  if (paths.length === 0 && (shard?.count ?? 1) === 1) {
    throw new UsageError("There is neither a drill nor `traffic`, so there is nothing to explore.", {
      next: "Write a NAME.drill.yaml with the requests of a happy path, or let `firedrill capture` make one.",
    });
  }
  const exploration = { paths, maxMs: maxTimeOf(options) };
  const run = await job.run({ worlds: [], timed: [], onSuspicion: [], skipped: [], exploration });
  job.enter(run, chargesFrom(job.evidence(run)));
  draft.explored = exploredIn(run);
  draft.complete &&= !isFiltered(options) && (shard?.count ?? 1) === 1;
  if (run.error) throw run.error;
  requireOnCourse(run);
  if (!draft.findings.some((finding) => fails(finding))) {
    requireNoSuspect(run);
    requireStranger(run, project.config);
  }
  if ((shard?.count ?? 1) === 1) requireTrials(run);
}

/** Fails each call of each request, one at a time. Never throws, and never writes a drill. */
export async function explore(options: ExploreOptions = {}): Promise<Report> {
  try {
    return await Job.perform("explore", loadProject(options), options, (job) => search(job, options));
  } catch (error) {
    return failedReport("explore", error);
  }
}
