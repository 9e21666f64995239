/** What honest services leave behind on purpose when a call fails. */

import { isSameCall } from "../criteria/call-faults.js";
import { isOutside, pollGap } from "../criteria/effects.js";
import { fullPlaceOf, isMail } from "../effects/places.js";
import type { DependencyConfig } from "../model/config.js";
import type { Effect, Habits, RowChange, RowEffect, WaitingJob } from "../model/effect.js";
import type { Reading, SeenCall, Trial } from "../model/explore.js";
import { keyOf, leavesOf, stringifyJson } from "../util/json.js";
import { withoutSchema } from "../util/sql/names.js";
import type { Gap, UsualEffects } from "./usual-effects.js";

/** What a trial is held against. */
export interface Standard {
  usual: UsualEffects;
  dependencies: DependencyConfig[];
  habits: Habits;
}

export const TAKES_BACK = /^DELETE |refund|cancel|void|revers|revoke|release|roll_?back|undo|compensat|abort/i;

const QUEUE_NAME = /queue|retr[yi]|job|task|deliver|pending|message|notification|event|mail|webhook/i;

/** A second mail is a nuisance, and a lookup that is sent as a `POST` changes nothing. */
const HARMLESS_TWICE = /mail|smtp|oauth|[/ _](tokens?|search|query|lookup|validate|verify|quotes?|preview|calculate)$/i;

export const isRow = (effect: Effect): effect is RowEffect => effect.kind !== "call";

export const addedIn = ({ effects }: Reading): RowEffect[] =>
  effects.filter(isRow).filter(({ kind }) => kind === "added");

export const bareName = ({ table }: RowEffect): string => withoutSchema(table.name);

/** A service may well keep a row for each delivery of a webhook. */
export function isDeliveryLog(effect: Effect): boolean {
  return isRow(effect) && /webhook|deliver|(^|_)(logs?|events?|audits?)$/.test(effect.table.name);
}

export function isHarmlessTwice(effect: Effect): boolean {
  return !isRow(effect) && (isMail(effect.call) || HARMLESS_TWICE.test(fullPlaceOf(effect)));
}

/** Whether the worst of it is objects that are left over. They cost storage, and no transaction could have covered them. */
export function leavesOnlyObjects({ missing, extra }: Gap): boolean {
  const are = (effects: Effect[], kind: RowChange): boolean =>
    effects.every((effect) => effect.kind === kind && effect.table.isBucket);
  return missing.length + extra.length > 0 && are(extra, "added") && are(missing, "removed");
}

/** The writes that the service made once it knew of the failure. */
function reactionTo({ first: { calls } }: Trial): SeenCall[] {
  const after = calls.slice(calls.findIndex(({ way }) => way) + 1);
  return after.filter(({ isWrite, outcome }) => isWrite && outcome?.kind !== "error" && outcome?.kind !== "skipped");
}

/** Of what a failed attempt left: a row that it marked, that row's children, and a call that it took back. */
export function leftOnRecord(extra: Effect[], trial: Trial, { usual }: Standard): Effect[] {
  const [once] = usual.baseline.once;
  const reaction = reactionTo(trial);
  // A log of requests is written after the reply, whatever that was. One of two writes at once may only happen to be.
  const isLogged = (write: SeenCall): boolean =>
    write.afterReplyMs > 0 && once.calls.some((call) => isSameCall(call, write) && call.afterReplyMs > 0);
  const isMarked = (row: RowEffect): boolean =>
    reaction.some(
      (write) =>
        write.dependency === row.dependency &&
        write.tables.includes(bareName(row)) &&
        (isLogged(write) || !usual.has(once, row)),
    );
  const marked = extra.filter(isRow).filter(isMarked);
  const isChild = ({ kind, table }: RowEffect): boolean =>
    kind === "added" &&
    table.columns.some(({ references }) => marked.some((row) => row.kind === "added" && row.table.name === references));
  const isTakenBack = (effect: Effect): boolean =>
    reaction.some(
      ({ dependency, call }) =>
        dependency === effect.dependency && TAKES_BACK.test(call) && !once.calls.some((one) => one.call === call),
    );
  return extra.filter((effect) => (isRow(effect) ? marked.includes(effect) || isChild(effect) : isTakenBack(effect)));
}

/** A job that may yet be done, beyond those that a clean send leaves for later too. */
export function leftWaiting({ waiting = [] }: Reading, { usual }: Standard): WaitingJob | undefined {
  const countIn = (jobs: WaitingJob[], { place }: WaitingJob): number =>
    jobs.filter((job) => job.place === place).length;
  const clean = usual.baseline.once[0].waiting ?? [];
  return waiting.find((job) => !job.hasNoLease && countIn(waiting, job) > countIn(clean, job));
}

/** A row that holds the missing work for a worker that comes by too seldom to be waited for. */
export function keptForLater(
  { extra }: Gap,
  trial: Trial,
  { usual, dependencies, habits }: Standard,
): Effect | undefined {
  const failed = trial.first.calls.find(({ way }) => way);
  const isDelivery = (failed?.afterReplyMs ?? 0) > 0 || isOutside(failed?.dependency, dependencies);
  // A gauge counts a table, and picks nothing up from it.
  const polls = Object.fromEntries(Object.entries(habits.calls).filter(([gist]) => !/\b(count|sum|avg)\(/i.test(gist)));
  const calls = usual.baseline.once[0].calls.map(({ call }) => call);
  const isQueue = (table: string): boolean =>
    /outbox/i.test(table) ||
    (calls.includes(`INSERT INTO ${table}`) &&
      calls.indexOf(`INSERT INTO ${table}`) < calls.lastIndexOf(`DELETE FROM ${table}`)) ||
    (isDelivery && (QUEUE_NAME.test(table) || pollGap({ calls: polls }, [table]) > 0));
  return extra.find((effect) => effect.kind === "added" && isQueue(bareName(effect)));
}

/** Whether another call carries what the missing one would have, as one to a second provider does, and a report of the error does not. */
export function hasFallback({ missing, extra }: Gap): boolean {
  const valuesOf = (effects: Effect[]): string[] =>
    effects
      .flatMap((effect) => (isRow(effect) ? [] : leavesOf(effect.call.json ?? effect.call.form ?? {})))
      .map(({ leaf, path }) => `${keyOf(path)} ${stringifyJson(leaf)}`);
  const [wanted, sent] = [valuesOf(missing), valuesOf(extra)];
  return (
    !missing.some(isRow) && sent.some((value) => wanted.includes(value)) && !/error|exception|stack/i.test(String(sent))
  );
}
