/** `no-recovery` for a worker, and what could not be seen of workers and their jobs. */

import { describeWaiting } from "../explore/jobs/describe.js";
import { describeCondition } from "../faults/audit.js";
import type { WorkerFate } from "../model/history.js";
import type { Note } from "../model/report.js";
import { describeDuration } from "../util/duration.js";
import { describeRequest } from "../util/http.js";
import { inCell } from "./circumstances.js";
import { listOf } from "./effect-notes.js";
import { type Charge, type Evidence, observed, stepsIn } from "./rule.js";
import { stakes } from "./stakes.js";

const NEXT =
  "Have its loop outlive an error, give each call a deadline, and connect again once a connection has ended.";

function lackOf({ without, queues, calls }: WorkerFate): string {
  if (without) return `its jobs still make none of their calls to ${listOf(without)}`;
  if (calls) return `its jobs still send no ${listOf(calls)}`;
  return `it still takes no job${queues ? ` from ${listOf(queues)}` : ""}`;
}

export function stuckWorkers(evidence: Evidence): Charge[] {
  const { workers, recoverWithin } = evidence.config.service;
  return observed(evidence, "outage").flatMap((seen) =>
    (seen.workers ?? []).flatMap((worker): Charge[] => {
      const { name, fate } = worker;
      if (fate !== "stuck") return [];
      const condition = describeCondition(seen.task.dependency.name, seen.task.fault);
      const message = `Worker "${name}" is alive, but ${lackOf(worker)} ${describeDuration(recoverWithin)} after the end of the fault (${condition}).`;
      const about = stakes(undefined, [`Worker "${name}"`], `does not resume after ${condition}`);
      const at = workers.find((one) => one.name === name)?.at;
      const log = seen.events.flatMap((event) =>
        event.kind === "log" && event.text.startsWith(`[${name}]`) ? event.text : [],
      );
      return [{ rule: "no-recovery", message, next: NEXT, ...inCell({ ...seen, log }, at), ...about }];
    }),
  );
}

/** The workers whose jobs may have been missed. A run with one is not complete. */
export function notesOnUnheardWorkers({ config, observations }: Evidence): Note[] {
  const all = observations.flatMap(({ heardOfWorkers = [] }) => heardOfWorkers);
  return config.service.workers.flatMap(({ name, at }) => {
    const states = new Set(all.filter((one) => one.name === name).map(({ heard }) => heard));
    if (!states.has("late") && (states.has("yes") || states.size === 0)) return [];
    const message = states.has("late")
      ? `Worker "${name}" first asked for a job after firedrill had stopped waiting for that, so the effects of its jobs may have been missed. Have it ask as it starts.`
      : `Worker "${name}" was never seen to ask for a job or to do one, so its jobs are not checked. Give it a job, or raise \`startTimeout\` if it is slow to connect.`;
    return { message, ...at };
  });
}

export function notesOnWorkers(evidence: Evidence): Note[] {
  const fates = observed(evidence, "outage").flatMap(({ workers = [] }) => workers);
  const unseen = evidence.config.service.workers
    .filter(({ name }) => fates.some((one) => one.name === name && one.fate === "unseen"))
    .map(({ name, at }) => ({
      message: `Nothing shows whether worker "${name}" resumes after a fault. Add \`traffic\` that queues a job for it.`,
      ...at,
    }));
  const left = stepsIn(evidence).flatMap(({ step, waiting: [job] = [] }) =>
    job
      ? {
          message: `A job of ${describeRequest(step)} ${describeWaiting(job)}, so what that job does is not checked.`,
          ...step.at,
        }
      : [],
  );
  return [...notesOnUnheardWorkers(evidence), ...unseen, ...left];
}
