/** `stray-write` */
import { fullPlaceOf } from "../effects/places.js";
import { describeOperation, stakeWithin } from "../explore/operation.js";
import { groupBy, unique } from "../util/group.js";
import { type Charge, type Evidence, proofsOf } from "./rule.js";
import { showExchange } from "./show.js";
import { showEffects } from "./show-effects.js";
import { stakes } from "./stakes.js";

export function strayWrites(evidence: Evidence): Charge[] {
  const { redactor } = evidence;
  const causes = groupBy(proofsOf(evidence, "bystander"), ({ seen }) => describeOperation(seen.task.step));
  return [...causes].map(([route, alike]) => {
    const [{ whose, maker, exchange, strays, now, seen }] = alike;
    const { step, at } = seen.task;
    const deed = strays.some(({ kind }) => kind === "removed") ? "removes" : "changes";
    const origin = `${whose === "user" ? "another user's" : "another"} ${describeOperation(maker)}`;
    const places = alike.flatMap((one) =>
      one.strays.map((stray) => stakeWithin(step, `another ${one.whose}'s ${fullPlaceOf(stray)} ${stray.kind}`)),
    );
    return {
      rule: "stray-write",
      message: `${route} also ${deed} the row of ${unique(strays.map(fullPlaceOf)).join(" and ")} that ${origin} made.`,
      detail: [showExchange(exchange, redactor)],
      diff: showEffects({ all: strays, now }, redactor).map((line) => `+ ${line}`),
      ...stakes(step, places),
      at,
      seen,
    };
  });
}
