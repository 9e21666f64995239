/** Holds what a trial left behind against what one clean send leaves, and two. */
import { changesElsewhere, pollGap } from "../criteria/effects.js";
import { fullPlaceOf, placeOf } from "../effects/places.js";
import type { DependencyConfig } from "../model/config.js";
import type { Effect, Habits, RowEffect } from "../model/effect.js";
import type { ExploreRule, Reading, SeenCall, Symptom, Trial } from "../model/explore.js";
import { unique } from "../util/group.js";
import type { Told } from "./told.js";
import { countIn, type Gap, slotOf, type UsualEffects } from "./usual-effects.js";

export interface Standard {
  usual: UsualEffects;
  dependencies: DependencyConfig[];
  habits: Habits;
}

/** A symptom, or why it cannot be told whether there is one, or nothing if all is well. */
export type Judgement = Symptom | string | undefined;

/** A second mail is a nuisance, and a lookup that is sent as a `POST` changes nothing. */
const HARMLESS_TWICE = /mail|smtp|oauth|\/tokens?$|search|query|lookup|validate|verify|quote|preview|calculate/i;

const QUEUE_NAME = /queue|retr[yi]|job|task|deliver|pending/i;

const isRow = (effect: Effect): effect is RowEffect => effect.kind !== "call";

const bareName = (table: string): string => table.replace(/^.*\./, "");

const isEmpty = ({ missing, extra }: Gap): boolean => missing.length + extra.length === 0;

function symptom(rule: ExploreRule, gap: Gap, atStake: Effect[], isMild = false): Symptom {
  return { rule, isMild, atStake: unique(atStake.map(fullPlaceOf)).sort(), ...gap };
}

function duplicate(gap: Gap, doubled: Effect[]): Symptom {
  const isMild = doubled.every((effect) => !isRow(effect) && HARMLESS_TWICE.test(fullPlaceOf(effect)));
  return symptom("duplicate-effect", gap, doubled, isMild);
}

/** The writes that the service made once it knew of the failure. */
function reactionTo({ first: { calls } }: Trial): SeenCall[] {
  const after = calls.slice(calls.findIndex(({ way }) => way) + 1);
  return after.filter(({ isWrite, outcome }) => isWrite && outcome?.kind !== "error" && outcome?.kind !== "skipped");
}

/** What is in a place that no clean run touches is a record of the failure, or the work of a timer. */
function gapTo(clean: Reading, reading: Reading, { usual }: Standard): Gap {
  const { missing, extra } = usual.gap(reading, clean);
  return { missing, extra: extra.filter((effect) => usual.places.has(fullPlaceOf(effect))) };
}

/** What the failed attempt left on purpose: a row that it marked, that row's children, and a call that it took back. */
function deliberate(extra: Effect[], trial: Trial, { usual }: Standard): Effect[] {
  const [once] = usual.baseline.once;
  const reaction = reactionTo(trial);
  const isMarked = (row: RowEffect): boolean =>
    reaction.some(
      ({ dependency, tables, afterReplyMs }) =>
        dependency === row.dependency &&
        tables.includes(bareName(row.table.name)) &&
        (afterReplyMs > 0 || !usual.has(once, row)),
    );
  const marked = extra.filter(isRow).filter(isMarked);
  const isChild = ({ kind, table }: RowEffect): boolean =>
    kind === "added" &&
    table.columns.some(({ references }) => marked.some((row) => row.kind === "added" && row.table.name === references));
  const isTakenBack = (effect: Effect): boolean =>
    reaction.some(
      ({ dependency, call }) => dependency === effect.dependency && !once.calls.some((one) => one.call === call),
    );
  return extra.filter((effect) => (isRow(effect) ? marked.includes(effect) || isChild(effect) : isTakenBack(effect)));
}

function afterRetry(trial: Trial, reading: Reading, standard: Standard): Judgement {
  const { once, twice } = standard.usual.baseline;
  const whole = gapTo(once[0], reading, standard);
  if (isEmpty(whole) || twice.some((clean) => isEmpty(gapTo(clean, reading, standard)))) return undefined;
  const meant = deliberate(whole.extra, trial, standard);
  const gap = { ...whole, extra: whole.extra.filter((effect) => !meant.includes(effect)) };
  if (isEmpty(gap)) return undefined;
  if (gap.missing.length === 0 && !gap.extra.some(isRow)) return duplicate(gap, gap.extra);
  if (reading.effects.length === 0) return "the request was refused when it was sent again, and nothing was written";
  return symptom("partial-write", gap, [...gap.missing, ...gap.extra]);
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
  const { usual, dependencies, habits } = standard;
  const [once] = usual.baseline.once;
  const gap = usual.gap(reading, once);
  const failed = dependencies.find(({ name }) => name === trial.fault.dependency);
  if (told === "granted")
    return failed?.critical && gap.extra.length > 0 ? symptom("partial-write", gap, gap.extra) : undefined;
  const twice = doubled(gap, reading, standard);
  if (twice.length > 0) return duplicate(gap, twice);
  if (gap.missing.length === 0 || told === "deferred") return undefined;

  const isOutside = !!failed && changesElsewhere(failed);
  const isQueue = (table: string): boolean =>
    /outbox/i.test(table) || pollGap(habits, [table]) > 0 || (isOutside && QUEUE_NAME.test(table));
  const kept = gap.extra.find((effect) => effect.kind === "added" && isQueue(placeOf(effect)));
  if (kept) return `the work waits in ${fullPlaceOf(kept)}, and was not done while firedrill looked`;

  const wasRead = trial.first.calls.some(({ way, isWrite }) => way && !isWrite) && failed?.type !== "postgres";
  const onlyValuesDiffer = gap.missing.every(
    (effect) => countIn(reading, slotOf(effect)) === countIn(once, slotOf(effect)),
  );
  const usedDefault = wasRead && onlyValuesDiffer;
  if (usedDefault && !failed?.critical) return undefined;
  const mayBeFallback = !gap.missing.some(isRow) && gap.extra.some((effect) => !isRow(effect));
  return symptom("lost-write", gap, gap.missing, told === "qualified" || usedDefault || mayBeFallback);
}

export function judgeEffects(trial: Trial, reading: Reading, told: Told, standard: Standard): Judgement {
  if (told === "refusal") return undefined;
  return told === "failure" ? afterRetry(trial, reading, standard) : afterSuccess(trial, reading, told, standard);
}
