/** Holds what a trial left behind against what one clean send leaves, and two. */
import { isRepeatable } from "../criteria/answers.js";
import { countNamesakes } from "../criteria/call-faults.js";
import { holdsKeys } from "../criteria/effects.js";
import { fullPlaceOf } from "../effects/places.js";
import type { Effect } from "../model/effect.js";
import type { CleanRun, ExploreRule, Reading, SeenCall, Symptom, Trial } from "../model/explore.js";
import { unique } from "../util/group.js";
import {
  bareName,
  hasFallback,
  isHarmlessTwice,
  isRow,
  keptForLater,
  leavesOnlyObjects,
  leftOnRecord,
  leftWaiting,
  type Standard,
} from "./excuses.js";
import { failsOpen } from "./fail-open.js";
import { describeWaiting } from "./jobs/describe.js";
import { type Told, toldBy } from "./told.js";
import { countIn, type Gap, sizeOfGap, slotOf } from "./usual-effects.js";

/** A symptom, or why it cannot be told whether there is one, or nothing if all is well. */
export type Judgement = Symptom | string | undefined;

const AMOUNT = /balance|credit|amount|total|stock|inventory|quantity|points|funds|seats/i;

const LOG_TABLE = /audit|(access|request|activity)_?log/i;

const isEmpty = (gap: Gap): boolean => sizeOfGap(gap) === 0;

function symptom(rule: ExploreRule, gap: Gap, atStake: Effect[], isMild = false): Symptom {
  return { rule, isMild: isMild || leavesOnlyObjects(gap), atStake: unique(atStake.map(fullPlaceOf)).sort(), ...gap };
}

function duplicate(gap: Gap, doubled: Effect[]): Symptom {
  return symptom("duplicate-effect", gap, doubled, doubled.every(isHarmlessTwice));
}

/** What is in a place that no clean run touches is a record of the failure, or the work of a timer. */
function gapTo(clean: Reading, reading: Reading, { usual }: Standard): Gap {
  const { missing, extra } = usual.gap(reading, clean);
  return { missing, extra: extra.filter((effect) => usual.places.has(fullPlaceOf(effect))) };
}

/**
 * Whether the failed attempt changed an amount and never got to the row that accounts for it. A second request that is
 * turned away as a repeat may do just the same, and that makes it no better.
 */
function movesMoneyAlone({ missing, extra }: Gap, { first }: Trial, once: Reading): boolean {
  const written = first.calls.flatMap(({ tables, outcome }) => (outcome?.kind === "ok" ? tables : []));
  const isAmount = (effect: Effect): boolean =>
    effect.kind === "changed" && Object.keys(effect.before).some((name) => AMOUNT.test(name));
  const isUnwritten = (effect: Effect): boolean => effect.kind === "added" && !written.includes(bareName(effect));
  return (
    extra.some(isAmount) &&
    [...missing, ...extra].every(({ kind }) => kind === "changed") &&
    once.effects.some(isUnwritten)
  );
}

/**
 * The failed call was to an optional dependency in which the request changes nothing, such as a cache, and it came after
 * the last write. The service knew that its work was done.
 */
function failedNeedlessly({ fault, first: { calls } }: Trial, { usual, dependencies }: Standard): boolean {
  const [once] = usual.baseline.once;
  const holdsEffects = ({ dependency }: { dependency: string }): boolean =>
    once.effects.some((effect) => effect.dependency === dependency);
  const writesIn = (some: SeenCall[]): number =>
    some.filter((call) => call.isWrite && holdsEffects(call) && !call.isBackground && call.outcome?.kind === "ok")
      .length;
  const before = calls.slice(
    0,
    calls.findIndex(({ way }) => way),
  );
  const isOptional = dependencies.some(({ name, critical }) => name === fault.dependency && !critical);
  return isOptional && !holdsEffects(fault) && writesIn(before) > 0 && writesIn(before) >= writesIn(once.calls);
}

/** Whether the request is sent for its answer, and only notes that it was asked. It may do so twice. */
function isLookup({ exchange, effects }: CleanRun): boolean {
  return isRepeatable(exchange.request) || effects.every((effect) => isRow(effect) && LOG_TABLE.test(bareName(effect)));
}

function afterRetry(trial: Trial, reading: Reading, standard: Standard): Judgement {
  const { baseline, unsteady } = standard.usual;
  const [once] = baseline.once;
  const whole = gapTo(once, reading, standard);
  const meant = leftOnRecord(whole.extra, trial, standard);
  const gap = { ...whole, extra: whole.extra.filter((effect) => !meant.includes(effect)) };
  const told = trial.retry && toldBy(trial.retry.exchange.answer, baseline);
  const needless: Symptom | undefined = failedNeedlessly(trial, standard)
    ? { ...symptom("partial-write", gap, once.effects), cause: trial.fault.dependency, wasDone: true }
    : undefined;
  if (isEmpty(gap)) return told === "failure" ? needless : undefined;
  const isTakenAsOne = gap.missing.length === 0 && !gap.extra.some(isRow);
  const writesRows = once.effects.some((effect) => isRow(effect) && !unsteady.has(slotOf(effect)));
  const isTwice = baseline.twice.some((clean) => isEmpty(gapTo(clean, reading, standard)));
  if (isTakenAsOne && (writesRows || !isTwice)) return duplicate(gap, gap.extra);
  if (isTwice && !movesMoneyAlone(gap, trial, once)) return isLookup(once) ? undefined : needless;
  if (reading.effects.length > 0) return symptom("partial-write", gap, [...gap.missing, ...gap.extra]);
  if (told === "failure") return "the request was refused when it was sent again, and nothing was written";
  return told === "deferred"
    ? undefined
    : { ...symptom("lost-write", gap, gap.missing), cause: trial.fault.dependency };
}

/** The effects that there are more of than one send has. A row that is changed twice shows it by its values. */
function doubled(gap: Gap, reading: Reading, { usual }: Standard): Effect[] {
  const { once, twice } = usual.baseline;
  return gap.extra.filter((effect) => {
    const [wanted, got] = [once[0], reading].map((run) => countIn(run, slotOf(effect))) as [number, number];
    if (effect.kind === "changed") return wanted === got && twice.some((clean) => usual.has(clean, effect));
    return got > wanted && usual.has(once[0], effect);
  });
}

function afterSuccess(trial: Trial, reading: Reading, told: Told, standard: Standard): Judgement {
  const { usual, dependencies } = standard;
  const [once] = usual.baseline.once;
  const gap = usual.gap(reading, once);
  const failed = dependencies.find(({ name }) => name === trial.fault.dependency);
  if (told === "granted")
    return failed?.critical && gap.extra.length > 0 ? symptom("partial-write", gap, gap.extra) : undefined;
  const twice = doubled(gap, reading, standard);
  if (twice.length > 0) return duplicate(gap, twice);
  if (gap.missing.length === 0) return told === "success" ? failsOpen(trial, standard) : undefined;
  if (told === "deferred") return undefined;

  const kept = keptForLater(gap, trial, standard);
  if (kept) return `the work waits in ${fullPlaceOf(kept)}, and was not done while firedrill looked`;

  const wasRead = trial.first.calls.some(({ way, isWrite }) => way && !isWrite) && failed?.type !== "postgres";
  const onlyValuesDiffer = gap.missing.every(
    (effect) => countIn(reading, slotOf(effect)) === countIn(once, slotOf(effect)),
  );
  const usedDefault = wasRead && onlyValuesDiffer;
  if (usedDefault && !failed?.critical) return undefined;
  // It only warns if the answer hints at the loss, a default stood in for a read, or another call took over.
  const isMild = told === "qualified" || usedDefault || hasFallback(gap);
  return { ...symptom("lost-write", gap, gap.missing, isMild), cause: trial.fault.dependency };
}

/** Redis's usual clients send a command again by themselves once its answer is lost, so any counter there may count twice. */
function isOnlyResent({ atStake }: Symptom, { fault, first }: Trial, { usual, dependencies }: Standard): boolean {
  return (
    fault.way === "lost" &&
    dependencies.some((one) => one.name === fault.dependency && holdsKeys(one)) &&
    countNamesakes(first.calls, fault) > countNamesakes(usual.baseline.once[0].calls, fault) &&
    atStake.every((place) => place.startsWith(`${fault.dependency}.`))
  );
}

export function judgeEffects(trial: Trial, reading: Reading, told: Told, standard: Standard): Judgement {
  if (told === "refusal") return undefined;
  const judgement =
    told === "failure" ? afterRetry(trial, reading, standard) : afterSuccess(trial, reading, told, standard);
  const job = leftWaiting(reading, standard);
  const isTwice = typeof judgement === "object" && judgement.rule === "duplicate-effect";
  if (job && !isTwice) return `the job ${describeWaiting(job)}`;
  if (typeof judgement !== "object") return judgement;
  if (trial.isQueueHidden && judgement.rule === "lost-write")
    return "the job was not done again in time, and its queue cannot be looked into";
  const resent =
    isOnlyResent(judgement, trial, standard) && ({ rule: "duplicate-effect", isMild: true, cause: undefined } as const);
  return { ...judgement, ...resent, differing: standard.usual.differing(judgement, reading.now) };
}
