/** Which columns of a row say something about the request, and which only about the clock or the schema. */
import { isNearNow } from "../match/noise/clock.js";
import { hasShape } from "../match/text-pattern.js";
import type { Column, Effect, RowEffect } from "../model/effect.js";
import { equalJson, isNumber, type Json } from "../util/json.js";

const MINUTE_MS = 60_000;

/** How far a clock in another zone may be ahead, and how far back today's date may begin. */
const [AHEAD_MS, BEHIND_MS] = [15 * 60 * MINUTE_MS, 40 * 60 * MINUTE_MS];

/** A deadline that slides with the clock moves by less than this within one run. */
const SLIDE_MS = 10 * MINUTE_MS;

/** A timestamp, or a count of seconds or milliseconds that is about the present, in ms since 1970. */
function momentOf(value: Json | undefined, now: number): number | undefined {
  if (isNumber(value) && isNearNow(Number(value), now)) return Number(value) * (Number(value) < now / 100 ? 1000 : 1);
  if (typeof value !== "string" || !hasShape("any.timestamp", value)) return undefined;
  return Date.parse(/:\d\d(\.\d+)?$/.test(value) && !/[+-]\d\d:\d\d$/.test(value) ? `${value}Z` : value);
}

/** Whether the value is a time that a clock, in some zone, has just shown. With `ahead` at 0, none that is to come. */
export function isPresent(value: Json | undefined, now: number, ahead = AHEAD_MS): boolean {
  const moment = momentOf(value, now);
  return moment !== undefined && moment >= now - BEHIND_MS && moment <= now + MINUTE_MS + ahead;
}

/** Whether a column only went on with the clock, as `updated_at` does. A deadline that is cut short or put off did not. */
function isTick(before: Json | undefined, after: Json | undefined, now: number): boolean {
  const [from, to] = [momentOf(before, now), momentOf(after, now)];
  if (from === undefined || to === undefined) return false;
  return to - from > -MINUTE_MS && (isPresent(after, now) || to - from < SLIDE_MS);
}

/** The columns that the request gave a value of its own. */
export function tellingColumns({ kind, table, row, before }: RowEffect, now: number, ahead?: number): Column[] {
  return table.columns.filter(({ name, isGenerated, default: unset }) => {
    const value = row[name] ?? null;
    if (kind === "changed") return Object.hasOwn(before, name) && !isTick(before[name], value, now);
    return value !== null && !isGenerated && !equalJson(value, unset) && !isPresent(value, now, ahead);
  });
}

/** Whether nothing of the row changed but its timestamps. */
export function isOnlyTouched(effect: Effect, now: number): boolean {
  return effect.kind === "changed" && tellingColumns(effect, now).length === 0;
}

/** A column as a drill writes it: its value, or in a changed row its value before and after. */
export function cellOf({ before, row }: RowEffect, name: string): Json {
  const value = row[name] ?? null;
  return Object.hasOwn(before, name) ? [before[name] ?? null, value] : value;
}
