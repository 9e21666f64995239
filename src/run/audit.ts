import { availableParallelism } from "node:os";
import { InconclusiveError } from "../core/errors.js";
import { wasFeltInCell } from "../criteria/felt.js";
import type { Report } from "../model/report.js";
import type { Task, WorldTask } from "../model/task.js";
import { planAudit } from "../plan/audit.js";
import { loadConfig } from "../project/load.js";
import { chargesFrom } from "../rules/index.js";
import { failedReport } from "./conclude.js";
import { Job } from "./job.js";
import { matrixOf } from "./matrix.js";
import type { AuditOptions } from "./options.js";

/** A cell spends most of its time waiting, so several share a core. */
const WORLDS_AT_ONCE = Math.min(20, 5 * availableParallelism());

/** The long cells start first, so that the audit does not end on one of them alone. */
function longFirst(worlds: WorldTask[][]): WorldTask[][] {
  const isLong = ([task]: WorldTask[]): boolean =>
    task?.kind === "outage" && ["hang", "down-at-boot"].includes(task.fault);
  return [...worlds.filter(isLong), ...worlds.filter((tasks) => !isLong(tasks))];
}

async function examine(job: Job, options: AuditOptions): Promise<void> {
  const { draft } = job;
  const { config } = job.project;
  const plan = planAudit(config, options);
  const cells = plan.worlds.flat();
  const ran = await job.run({ ...plan, worlds: longFirst(plan.worlds) }, { defaultJobs: WORLDS_AT_ONCE });
  const order: Task[] = [...cells, ...plan.timed];
  const observations = ran.observations.toSorted((a, b) => order.indexOf(a.task) - order.indexOf(b.task));
  const run = { ...ran, observations };

  job.enter(run, chargesFrom(job.evidence(run)));
  draft.matrix = matrixOf(cells, run, draft.findings, draft.known);
  draft.complete &&= !options.faults && !options.dependencies;
  if (config.traffic.length === 0) {
    draft.notes.push({
      message:
        "With no `traffic`, the probes were compared only with the state of the dependencies. Add a real read and a write.",
      file: config.file,
    });
  }
  if (!config.service.ready)
    draft.notes.push({ message: "With no `service.ready`, only liveness was judged.", file: config.file });
  if (run.error) throw run.error;
  if (!run.observations.some((seen) => seen.kind === "outage" && wasFeltInCell(seen))) {
    throw new InconclusiveError("No fault reached the service, so nothing was proven.", {
      next: "Add `traffic` that uses these dependencies.",
    });
  }
}

/** Every dependency under every fault, with the probes beside real requests. Never throws. */
export async function audit(options: AuditOptions = {}): Promise<Report> {
  try {
    return await Job.perform("audit", loadConfig(options), options, (job) => examine(job, options));
  } catch (error) {
    return failedReport("audit", error);
  }
}
