/** What is wrong with one trial, if anything. The engine waits by it, and holds a suspect to it again. */
import { timedOut } from "../criteria/answers.js";
import { isOutside } from "../criteria/effects.js";
import type { ExploreRule, Symptom, Trial } from "../model/explore.js";
import type { Standard } from "./excuses.js";
import { type Judgement, judgeEffects } from "./judge-effects.js";
import { isStillDown, toldBy } from "./told.js";

/**
 * How often a failure is repeated to empty a pool. Common defaults are 10 to 20 connections. Only these are repeated: a
 * `cut` of one call of each route, an upstream's `error`, and a failure after which a connection is never used again.
 */
export const REPEATS = 26;

/** A pool may grow by fewer than this by itself. */
const FEWEST_STRANDED = 4;

export function judgeTrial(trial: Trial, standard: Standard): Judgement {
  const { fault, first, retry, reading, repeats } = trial;
  const { baseline } = standard.usual;
  const isStore = !isOutside(fault.dependency, standard.dependencies);
  const of = (rule: ExploreRule, isMild = false): Symptom => ({
    rule,
    isMild,
    cause: fault.dependency,
    atStake: [fault.dependency],
    missing: [],
    extra: [],
  });
  const isDown = !!retry && isStillDown(retry.exchange.answer, baseline, reading);

  if (trial.obstacle) return trial.obstacle;
  if (trial.crash) return of("crash");
  if (repeats) {
    // An upstream that keeps failing may rightly be shut out by a circuit breaker, which answers at once.
    const isUsedUp = isDown && (isStore || timedOut(retry.exchange.answer) || 2 * repeats.stranded >= repeats.count);
    return isUsedUp || repeats.stranded >= Math.max(FEWEST_STRANDED, repeats.count - 1) ? of("no-recovery") : undefined;
  }
  if (timedOut(first.exchange.answer)) return of("no-deadline", isStore && fault.way === "hang");
  // `leftOpen` is a transaction that outlasts the reply by 8 s, or by `recoverWithin` if that is less.
  if (trial.leftOpen || trial.isWorkerStuck || (isDown && !reading?.effects.length)) return of("no-recovery");
  return reading && judgeEffects(trial, reading, toldBy(first.exchange.answer, baseline), standard);
}

/** Whether `known` is what `symptom` shows too, so that one finding does for both. */
export function explains(known: Symptom, symptom: Symptom): boolean {
  return (
    known.rule === symptom.rule &&
    known.cause === symptom.cause &&
    (symptom.isMild || !known.isMild) &&
    symptom.atStake.every((place) => known.atStake.includes(place))
  );
}
