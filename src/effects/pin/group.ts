/** What to pin for the calls to one dependency, or for the rows that one table gained, changed or lost. */
import type { Scope } from "../../core/template.js";
import { type Both, mapBoth } from "../../match/noise/known.js";
import type { CallEffect, Effect, RowEffect, RowSummary } from "../../model/effect.js";
import { equalJson, type Json, type JsonObject, leavesOf, member, stringifyJson } from "../../util/json.js";
import { cellOf, tellingColumns } from "../columns.js";
import { columnsOf, LISTED_ROWS, oneByOne, pairNearest } from "../compare.js";
import { fit } from "../fit.js";
import { countOf, placeOf } from "../places.js";
import type { ValuePinner } from "./value.js";

export interface Pinning {
  values: ValuePinner;
  /** That of the first run. */
  scope: Scope;
  now: number;
  /** Takes a column that was set in only one of the runs. */
  leaveOut(effect: RowEffect, column: string): void;
}

/** Each value with its place, but for those that the server made up. */
function traitsOf(effect: Effect, now: number): Set<string> {
  const whole =
    effect.kind === "call"
      ? effect.call
      : Object.fromEntries(tellingColumns(effect, now).map(({ name }) => [name, cellOf(effect, name)]));
  return new Set(leavesOf(whole).map(({ leaf, path }) => `${path}=${stringifyJson(leaf)}`));
}

/** Each effect of the first run with its like in the second. Both must have as many in each place. */
function pairRuns<Kind extends Effect>([first, second]: Both<Kind[]>, now: number): Both<Kind>[] {
  const [a, b] = mapBoth([first, second], (effects) =>
    effects.map((effect) => ({ place: placeOf(effect), traits: traitsOf(effect, now) })),
  );
  const distance = (i: number, j: number): number =>
    a[i]?.place === b[j]?.place
      ? [...(a[i]?.traits ?? [])].filter((trait) => !b[j]?.traits.has(trait)).length
      : Infinity;
  const pairs = pairNearest(first.length, second.length, distance);
  return first.map((effect, i) => [effect, second[pairs.get(i) ?? i] ?? effect]);
}

/** Pins each pair, with the old pattern that is nearest to it, and in that one's place in the list. */
function pinPairs<Kind extends Effect>(
  pairs: Both<Kind>[],
  old: JsonObject[],
  { scope, now }: Pinning,
  pin: (pair: Both<Kind>, old: JsonObject) => JsonObject,
): JsonObject[] {
  const distance = (i: number, j: number): number =>
    fit(old[j] ?? {}, pairs[i]?.[0] as Kind, { scope, now, against: "recorded" }).differences.length;
  const forerunners = pairNearest(pairs.length, old.length, distance);
  return pairs
    .map((pair, i) => ({
      rank: forerunners.get(i) ?? old.length,
      pattern: pin(pair, old[forerunners.get(i) ?? -1] ?? {}),
    }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ pattern }) => pattern);
}

function pinRow(pair: Both<RowEffect>, old: JsonObject, { values, now, leaveOut }: Pinning): JsonObject {
  const [first] = pair;
  const telling = mapBoth(pair, (effect) => tellingColumns(effect, now, 0).map(({ name }) => name));
  const hasSoleKey = first.table.columns.filter(({ isKey }) => isKey).length === 1;
  const entries = first.table.columns.flatMap(({ name, isKey, references }): [string, Json][] => {
    const cells = mapBoth(pair, (effect) => cellOf(effect, name));
    const place = { label: name, references, old: member(old, name) };
    const runs = telling.filter((names) => names.includes(name)).length;
    const isUnchanged = first.kind === "changed" && !pair.every(({ before }) => Object.hasOwn(before, name));
    const isMadeUp = isKey && hasSoleKey && !references && !equalJson(...cells);
    if (runs === 2 && !isMadeUp) return [[name, values.pin(cells, place)]];
    if (runs === 1) leaveOut(first, name);
    return runs !== 1 && !isUnchanged && values.holds(place.old, cells) ? [[name, place.old]] : [];
  });
  return Object.fromEntries(entries);
}

/** Both runs must have as many rows. */
export function pinRows(
  runs: Both<RowEffect[]>,
  old: JsonObject[] | RowSummary | undefined,
  pinning: Pinning,
): JsonObject[] | RowSummary {
  const { now } = pinning;
  const count = countOf(runs[0]);
  if (count > LISTED_ROWS) {
    const [a, b] = mapBoth(runs, (rows) => columnsOf(rows, now));
    const [sample] = runs[0];
    for (const name of [...a, ...b])
      if (sample && a.includes(name) !== b.includes(name)) pinning.leaveOut(sample, name);
    return { count, columns: a.filter((name) => b.includes(name)) };
  }
  const pairs = pairRuns(
    mapBoth(runs, (rows) => oneByOne(rows, count)),
    now,
  );
  return pinPairs(pairs, Array.isArray(old) ? old : [], pinning, (pair, was) => pinRow(pair, was, pinning));
}

/** Both runs must have as many calls to each place. */
export function pinCalls(runs: Both<CallEffect[]>, old: JsonObject[], pinning: Pinning): JsonObject[] {
  const pin = ([a, b]: Both<CallEffect>, was: JsonObject): JsonObject =>
    pinning.values.pin([a.call, b.call], { label: "", old: was }) as JsonObject;
  return pinPairs(pairRuns(runs, pinning.now), old, pinning, pin);
}
