/** Whether a request is answered at all while a dependency is broken. */

import { timeoutOf } from "../criteria/answers.js";
import { timeoutsOf } from "../criteria/traffic.js";
import type { OutageObservation, TrafficResult } from "../model/history.js";
import type { Note } from "../model/report.js";
import { describeDuration } from "../util/duration.js";
import { describeRequest } from "../util/http.js";
import { inCell, whileCell } from "./circumstances.js";
import { type Charge, type Evidence, judgedOutages } from "./rule.js";
import { stakes } from "./stakes.js";

/** The floor cuts its requests short, so only the audit's are known to have had their time. */
function auditedRequests(evidence: Evidence): { seen: OutageObservation; result: TrafficResult }[] {
  return judgedOutages(evidence)
    .filter(({ task }) => !task.floor)
    .flatMap((seen) => seen.during.traffic.map((result) => ({ seen, result })));
}

function describeWait({ config }: Evidence, seen: OutageObservation, { step }: TrafficResult): string {
  return `no answer within ${describeDuration(timeoutOf(step, config))} ${whileCell(seen)}`;
}

/** `no-deadline` */
export function missingDeadlines(evidence: Evidence): Charge[] {
  return auditedRequests(evidence)
    .filter(({ result }) => timeoutsOf(result) > 1)
    .map(({ seen, result }) => ({
      rule: "no-deadline",
      usualLevel: "warning",
      message: `${describeRequest(result.step)} gets ${describeWait(evidence, seen, result)}.`,
      ...inCell(seen, result.step.at),
      ...stakes(result.step, ["no answer"], whileCell(seen)),
    }));
}

/** One timeout accuses nobody. It is what a pool with a single idle connection and no limit on queries gives, though. */
export function notesOnLoneTimeouts(evidence: Evidence): Note[] {
  return auditedRequests(evidence)
    .filter(({ result }) => timeoutsOf(result) === 1)
    .map(({ seen, result }) => ({
      message: `${describeRequest(result.step)} once got ${describeWait(evidence, seen, result)}. A call on a connection that was already open may lack a timeout.`,
      ...result.step.at,
    }));
}
