/** `no-drain` */
import { describeCall } from "../criteria/call-faults.js";
import { fullPlaceOf, routeOf } from "../effects/places.js";
import { groupBy, unique } from "../util/group.js";
import { type Charge, type Evidence, observed } from "./rule.js";
import { showExchange } from "./show.js";
import { showEffects } from "./show-effects.js";

/** A process has one way of shutting down, so all the requests that lose their answer to it are one finding. */
export function undrained(evidence: Evidence): Charge[] {
  const { redactor } = evidence;
  const proven = observed(evidence, "explore").flatMap((seen) =>
    seen.others.flatMap((trial) => (trial.kind === "drain" && trial.proof ? { ...trial.proof, seen } : [])),
  );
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
      atStake: unique(alike.flatMap((one) => (one.isAnswerLost ? "an answer" : one.missing.map(fullPlaceOf)))).sort(),
      ...{ at: seen.task.at, seen },
    };
  });
}
