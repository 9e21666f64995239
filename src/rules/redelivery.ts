/** `duplicate-effect`, for a webhook that is delivered twice. */
import { fullPlaceOf, routeOf } from "../effects/places.js";
import { isDeliveryLog, isHarmlessTwice } from "../explore/excuses.js";
import type { Effect } from "../model/effect.js";
import { unique } from "../util/group.js";
import { type Charge, type Evidence, proofsOf } from "./rule.js";
import { showExchange } from "./show.js";
import { showEffects } from "./show-effects.js";
import { stakes } from "./stakes.js";

const isLesser = (effect: Effect): boolean => isHarmlessTwice(effect) || isDeliveryLog(effect);

export function redeliveries(evidence: Evidence): Charge[] {
  const { redactor } = evidence;
  return proofsOf(evidence, "redelivery").map(({ exchanges, repeated, now, seen }) => {
    const { step, at } = seen.task;
    const places = unique(repeated.map(fullPlaceOf));
    const outcome =
      places.length > 0
        ? `has its effect on ${places.join(", ")} twice`
        : "fails the second time, so its sender keeps trying";
    return {
      rule: "duplicate-effect",
      message: `Delivered twice, as a webhook may be, ${routeOf(step)} ${outcome}.`,
      next: "Store the event's id under a unique key, in the transaction that acts on it, and answer 200 to one that is there already.",
      detail: exchanges.map((exchange) => showExchange(exchange, redactor)),
      diff: showEffects({ all: repeated, now }, redactor).map((line) => `+ ${line}`),
      mild: repeated.every(isLesser),
      ...stakes(step, places.length > 0 ? places : ["its answer"], "on a second delivery"),
      at,
      seen,
    };
  });
}
