import type { Project } from "../model/config.js";
import type { RequestStep } from "../model/drill.js";
import type { Report } from "../model/report.js";
import { pathsToExplore } from "../plan/explore.js";
import { chargesFrom } from "../rules/index.js";
import { Job } from "../run/job.js";
import type { VerifyOptions } from "../run/options.js";
import { maxTimeOf } from "../run/selection.js";
import type { Displacement } from "./displacement.js";

/** Only explores: the run beside the branch's drills has shown that these take their course. */
function exploreAlone(project: Project, { jobs, signal, onProgress, maxTime, strict }: VerifyOptions): Promise<Report> {
  return Job.perform("verify", project, { jobs, signal, onProgress, strict }, async (job) => {
    const exploration = { paths: pathsToExplore(job.project, job.project.drills), maxMs: maxTimeOf({ maxTime }) };
    const run = await job.run({ worlds: [], timed: [], onSuspicion: [], skipped: [], exploration });
    job.enter(run, chargesFrom(job.evidence(run)));
    if (run.error) throw run.error;
  });
}

/** Explores what the branch's `explored` requests do not speak for, if there is any such thing. */
export async function exploreBase(
  { base, unexplored }: Displacement,
  explored: RequestStep[],
  options: VerifyOptions,
): Promise<Report | undefined> {
  const part = unexplored(explored);
  if (!part) return undefined;
  const report = await exploreAlone(part, options);
  const count = ({ drills }: Project): number => drills.flatMap(({ scenarios }) => scenarios).length;
  // Without the other files, a request may get a trial that it never had on the base.
  return report.ok || count(part) === count(base) ? report : exploreAlone(base, options);
}
