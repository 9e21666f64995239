/** `forgery-accepted` */
import { describeOperation, stakeWithin } from "../explore/operation.js";
import { groupBy, unique } from "../util/group.js";
import { type Charge, type Evidence, proofsOf } from "./rule.js";
import { showExchange } from "./show.js";
import { showEffects } from "./show-effects.js";
import { stakes } from "./stakes.js";

export function acceptedForgeries(evidence: Evidence): Charge[] {
  const { redactor } = evidence;
  const causes = groupBy(
    proofsOf(evidence, "forgery"),
    ({ seen, isMild }) => `${describeOperation(seen.task.step)} ${isMild}`,
  );
  return [...causes.values()].map((alike) => {
    const [{ exchange, effects, now, seen, isMild }] = alike;
    const { step, at } = seen.task;
    const ways = unique(alike.map(({ how, proof }) => `${how} ${proof}`));
    return {
      rule: "forgery-accepted",
      mild: isMild,
      message: `${describeOperation(step)} ${isMild ? "seems to do" : "does all"} its work with ${ways.join(", and with ")}.`,
      detail: [showExchange(exchange, redactor)],
      diff: showEffects({ all: effects, now }, redactor).map((line) => `+ ${line}`),
      ...stakes(
        step,
        ways.map((way) => stakeWithin(step, way)),
      ),
      at,
      seen,
    };
  });
}
