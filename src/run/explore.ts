import { UsageError } from "../core/errors.js";
import type { Project } from "../model/config.js";
import type { Report } from "../model/report.js";
import type { Path } from "../model/task.js";
import { pathsOfReplays, pathsToExplore } from "../plan/explore.js";
import { inShard } from "../plan/select.js";
import { loadProject } from "../project/load.js";
import { chargesFrom } from "../rules/index.js";
import { failedReport, fails } from "./conclude.js";
import { requireNoSuspect, requireOnCourse, requireStranger, requireTrials } from "./explore-proof.js";
import { exploredIn } from "./explored.js";
import { Job } from "./job.js";
import type { ExploreOptions, VerifyOptions } from "./options.js";
import { isFiltered, maxTimeOf, selectDrills, shardOf } from "./selection.js";

async function explorePaths(job: Job, paths: Path[], { maxTime }: ExploreOptions): ReturnType<Job["run"]> {
  const exploration = { paths, maxMs: maxTimeOf({ maxTime }) };
  const run = await job.run({ worlds: [], timed: [], onSuspicion: [], skipped: [], exploration });
  job.enter(run, chargesFrom(job.evidence(run)));
  return run;
}

async function search(job: Job, options: ExploreOptions): Promise<void> {
  const { project, draft } = job;
  const { shard } = options;
  const isOnlyShard = (shard?.count ?? 1) === 1;
  const selected = selectDrills(project, options);
  if (shard) draft.shard = shardOf(project, selected, { ...options, shard }, ["explore alone"]);
  const drills = inShard(selected, shard, false);
  const paths = [...pathsToExplore(project, drills), ...pathsOfReplays(drills)];
  if (paths.length === 0 && isOnlyShard) {
    throw new UsageError("There is neither a drill nor `traffic`, so there is nothing to explore.", {
      next: "Write a NAME.drill.yaml with the requests of a happy path, or let `firedrill capture` make one.",
    });
  }
  const run = await explorePaths(job, paths, options);
  draft.explored = exploredIn(run);
  draft.complete &&= !isFiltered(options) && isOnlyShard;
  if (run.error) throw run.error;
  requireOnCourse(run);
  if (!draft.findings.some((finding) => fails(finding))) {
    requireNoSuspect(run);
    requireStranger(run, project.config);
  }
  if (isOnlyShard) requireTrials(run);
}

/** Fails each call of each request, one at a time. Never throws, and never writes a drill. */
export async function explore(options: ExploreOptions = {}): Promise<Report> {
  try {
    return await Job.perform("explore", loadProject(options), options, (job) => search(job, options));
  } catch (error) {
    return failedReport("explore", error);
  }
}

/** Only the exploring of `verify`, for drills that have been seen to take their course. Never throws. */
export function exploreAlone(project: Project, options: VerifyOptions): Promise<Report> {
  const { jobs, signal, onProgress, strict } = options;
  return Job.perform("verify", project, { jobs, signal, onProgress, strict }, async (job) => {
    const run = await explorePaths(job, pathsToExplore(job.project, job.project.drills), options);
    if (run.error) throw run.error;
    if (!job.draft.findings.some((finding) => fails(finding))) requireNoSuspect(run);
  });
}
