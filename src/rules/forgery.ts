/** `forgery-accepted` */
import { describeOperation, stakeWithin } from "../explore/operation.js";
import { groupBy, unique } from "../util/group.js";
import { type Charge, type Evidence, proofsOf } from "./rule.js";
import { showExchange } from "./show.js";
import { showEffects } from "./show-effects.js";
import { stakes } from "./stakes.js";

export function acceptedForgeries(evidence: Evidence): Charge[] {
  const { redactor } = evidence;
  const byRoute = groupBy(proofsOf(evidence, "forgery"), ({ seen }) => describeOperation(seen.task.step));
  return [...byRoute].map(([route, alike]) => {
    const [{ exchange, effects, now, seen }] = alike;
    const { step, at } = seen.task;
    const ways = unique(alike.map(({ how, proof }) => `${how} ${proof}`));
    return {
      rule: "forgery-accepted",
      message: `${route} does all its work with ${ways.join(", and with ")}.`,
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
