/** `no-drain` */
import { describeCall } from "../criteria/call-faults.js";
import { fullPlaceOf, routeOf } from "../effects/places.js";
import type { DrainProof } from "../model/other-trial.js";
import { groupBy, unique } from "../util/group.js";
import { type Charge, type Evidence, proofsOf } from "./rule.js";
import { showExchange } from "./show.js";
import { showEffects } from "./show-effects.js";

const FOR_A_WORKER =
  "On SIGTERM, stop taking jobs and wait for those under way, as BullMQ's `await worker.close()` does. Otherwise a job is lost, or waits out its lease and runs again.";

function stakesOf({ held, isAnswerLost, missing }: DrainProof): string[] {
  if (held.worker) return [`a job of ${held.worker}`];
  return isAnswerLost ? ["an answer"] : missing.map(fullPlaceOf);
}

/** A process has one way of shutting down, so all the requests that lose their answer to it are one finding. */
export function undrained(evidence: Evidence): Charge[] {
  const { redactor } = evidence;
  const proven = proofsOf(evidence, "drain");
  return [...groupBy(proven, ({ subject }) => subject)].map(([subject, alike]) => {
    const { seen, held, exchange, isAnswerLost, missing, earlyExit, log, now } =
      alike.find((one) => one.isAnswerLost) ?? alike[0];
    const loss = isAnswerLost ? "its answer" : `its effects on ${unique(missing.map(fullPlaceOf)).join(", ")}`;
    const detail = [
      `${held.dependency}: ${describeCall(held)} was held while SIGTERM was sent.`,
      ...(earlyExit ? [`${subject} ${earlyExit} without waiting for it.`] : log.slice(-4)),
      showExchange(exchange, redactor),
    ];
    return {
      rule: "no-drain",
      message: `${subject} does not finish its work after SIGTERM: ${routeOf(seen.task.step)} loses ${loss}.`,
      diff: showEffects({ all: missing, now }, redactor).map((line) => `- ${line}`),
      detail,
      next: held.worker && FOR_A_WORKER,
      atStake: unique(alike.flatMap(stakesOf)).sort(),
      at: seen.task.at,
      seen,
    };
  });
}
