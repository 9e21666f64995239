/** `owner-unchecked`, for a thing that goes to whoever asks for it last. */
import { fullPlaceOf } from "../effects/places.js";
import { describeOperation, stakeWithin } from "../explore/operation.js";
import { unique } from "../util/group.js";
import { describeAnswer } from "../util/http.js";
import { type Charge, type Evidence, proofsOf } from "./rule.js";
import { showExchange } from "./show.js";
import { showEffects } from "./show-effects.js";
import { stakes } from "./stakes.js";

export function takeovers(evidence: Evidence): Charge[] {
  const { redactor } = evidence;
  return proofsOf(evidence, "takeover").map(({ exchange, taken, now, seen }) => {
    const { step, at } = seen.task;
    const places = unique(taken.map(fullPlaceOf));
    return {
      rule: "owner-unchecked",
      message: `A stranger who sends the same ${describeOperation(step)} after the owner gets ${describeAnswer(exchange.answer)}, and takes the owner's row of ${places.join(" and ")}.`,
      next: "Refuse a name that another user has, or make it unique for each user. If it is meant to change hands, run `firedrill accept` on this report.",
      detail: [`The stranger: ${showExchange(exchange, redactor)}`],
      diff: showEffects({ all: taken, now }, redactor).map((line) => `+ ${line}`),
      ...stakes(
        step,
        places.map((place) => stakeWithin(step, `the owner of ${place}`)),
      ),
      at,
      seen,
    };
  });
}
