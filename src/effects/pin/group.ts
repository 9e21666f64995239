/** What to pin for the calls to one dependency, or for the rows that one table gained, changed or lost. */
import { asText, isPlaceholder, type Scope, soleName, writeTemplate } from "../../core/template.js";
import { type Both, mapBoth } from "../../match/noise/known.js";
import type { CallEffect, Effect, RowEffect, RowSummary } from "../../model/effect.js";
import { groupBy } from "../../util/group.js";
import { equalJson, isObject, type Json, type JsonObject, leavesOf, member, stringifyJson } from "../../util/json.js";
import { briefCellOf, tellingColumns } from "../columns.js";
import { LISTED_ROWS, oneByOne, pairNearest } from "../compare.js";
import { fit } from "../fit.js";
import { countOf, placeOf, placeOfCall } from "../places.js";
import { sharedPart } from "./shared.js";
import type { ValuePinner } from "./value.js";

/** Past this many calls to one place, a recording pins their count and what they have in common. */
const LISTED_CALLS = 10;

/** Of more rows than this, not all have been kept, so nothing is known to hold for each. */
const WHOLE_ROWS = 100;

export interface Pinning {
  values: ValuePinner;
  /** That of the first run. */
  scope: Scope;
  now: number;
  /** Takes a column that was set in only one of the runs. */
  leaveOut(effect: RowEffect, column: string): void;
}

export interface PinnedGroup {
  pins: JsonObject[] | RowSummary;
  /** The rows of both runs, each with the columns that are pinned of it. */
  named: { effect: RowEffect; pinned: string[] }[];
  /** For each of the listed rows, as much of its key as will be the same in a later run. */
  keys: JsonObject[];
}

function tellingCells(effect: RowEffect, now: number): JsonObject {
  return Object.fromEntries(tellingColumns(effect, now, true).map(({ name }) => [name, briefCellOf(effect, name)]));
}

/** Each effect of the first run with its like in the second. Both must have as many in each place. */
function pairRuns<Kind extends Effect>([first, second]: Both<Kind[]>, now: number): Both<Kind>[] {
  const describe = (effect: Effect): { place: string; traits: string[] } => ({
    place: placeOf(effect),
    traits: leavesOf(effect.kind === "call" ? effect.call : tellingCells(effect, now)).map(
      ({ leaf, path }) => `${path}=${stringifyJson(leaf)}`,
    ),
  });
  const [a, b] = mapBoth([first, second], (effects) => effects.map(describe));
  const others = b.map(({ traits }) => new Set(traits));
  const distance = (i: number, j: number): number =>
    a[i]?.place === b[j]?.place ? (a[i]?.traits ?? []).filter((trait) => !others[j]?.has(trait)).length : Infinity;
  const pairs = pairNearest(first.length, second.length, distance);
  return first.map((effect, i) => [effect, second[pairs.get(i) ?? i] ?? effect]);
}

/** Each pair with the old pattern that is nearest to it, and in that one's place in the list. */
function withForerunners<Kind extends Effect>(
  pairs: Both<Kind>[],
  old: JsonObject[],
  { scope, now }: Pinning,
): { pair: Both<Kind>; old: JsonObject }[] {
  const distance = (i: number, j: number): number =>
    fit(old[j] ?? {}, pairs[i]?.[0] as Kind, { scope, now, against: "expect" }).differences.length;
  const forerunners = pairNearest(pairs.length, old.length, distance);
  return pairs
    .map((pair, i) => ({ pair, rank: forerunners.get(i) ?? old.length }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ pair, rank }) => ({ pair, old: old[rank] ?? {} }));
}

function pinRow(pair: Both<RowEffect>, old: JsonObject, { values, now, leaveOut }: Pinning): JsonObject {
  const [first] = pair;
  const telling = mapBoth(pair, (effect) => tellingCells(effect, now));
  const hasSoleKey = first.table.columns.filter(({ isKey }) => isKey).length === 1;
  const entries = first.table.columns.flatMap(({ name, isKey, references }): [string, Json][] => {
    const cells = mapBoth(pair, (effect) => briefCellOf(effect, name));
    const place = { names: [name, first.table.name], references, old: member(old, name) };
    const runs = telling.filter((cells) => Object.hasOwn(cells, name)).length;
    const isUnchanged = first.kind === "changed" && !pair.every(({ before }) => Object.hasOwn(before, name));
    const isMadeUp = isKey && hasSoleKey && !references && !equalJson(...cells);
    if (runs === 2 && !isMadeUp) return [[name, values.pin(cells, place)]];
    if (runs === 1) leaveOut(first, name);
    return runs !== 1 && !isUnchanged && values.holds(place.old, cells) ? [[name, place.old]] : [];
  });
  return Object.fromEntries(entries);
}

/** A serial id moves with the seed data, so it counts only where a capture holds it. */
function pinKey(pair: Both<RowEffect>, { values }: Pinning): JsonObject {
  const [{ table }] = pair;
  const entries = table.columns.flatMap(({ name, isKey, isGenerated, references }): [string, Json][] => {
    if (!isKey || !pair.every(({ row }) => Object.hasOwn(row, name))) return [];
    const place = { names: [name, table.name], references: references ?? (isGenerated ? table.name : undefined) };
    const pattern = values.pin(
      mapBoth(pair, ({ row }) => row[name] ?? null),
      place,
    );
    const sole = soleName(asText(pattern));
    const isTelling = sole === undefined ? !isGenerated && !asText(pattern).includes("${{ any.") : !isPlaceholder(sole);
    return isTelling && !Array.isArray(pattern) ? [[name, pattern]] : [];
  });
  return Object.fromEntries(entries);
}

function summarise(
  runs: Both<RowEffect[]>,
  old: RowSummary | undefined,
  { values, now, leaveOut }: Pinning,
): PinnedGroup {
  const [sample] = runs[0];
  const count = countOf(runs[0]);
  const cells = mapBoth(runs, (rows) => rows.map((row) => tellingCells(row, now)));
  const [a, b] = mapBoth(cells, (rows) => new Set(rows.flatMap(Object.keys)));
  const all = sample?.table.columns ?? [];
  for (const { name } of all) if (sample && a.has(name) !== b.has(name)) leaveOut(sample, name);
  const columns = all
    .map(({ name }) => name)
    .filter((name) => a.has(name) && b.has(name))
    .sort();
  const shared = mapBoth(cells, (rows) => (count <= WHOLE_ROWS ? sharedPart(rows) : {}));
  const each = all.flatMap(({ name, references }) => {
    const [x, y] = mapBoth(shared, (part) => member(part, name));
    const place = { names: [name, sample?.table.name ?? ""], references, old: old?.each && member(old.each, name) };
    return x === undefined || y === undefined ? [] : [[name, values.pin([x, y], place)]];
  });
  return {
    pins: { count, columns, ...(each.length > 0 && { each: Object.fromEntries(each) }) },
    named: runs.flat().map((effect) => ({ effect, pinned: columns })),
    keys: [],
  };
}

/** Both runs must have as many rows. */
export function pinRows(runs: Both<RowEffect[]>, old: PinnedGroup["pins"] | undefined, pinning: Pinning): PinnedGroup {
  const count = countOf(runs[0]);
  if (count > LISTED_ROWS) return summarise(runs, Array.isArray(old) ? undefined : old, pinning);
  const pairs = pairRuns(
    mapBoth(runs, (rows) => oneByOne(rows, count)),
    pinning.now,
  );
  const listed = withForerunners(pairs, Array.isArray(old) ? old : [], pinning).map(({ pair, old: was }) => ({
    pair,
    pattern: pinRow(pair, was, pinning),
  }));
  return {
    pins: listed.map(({ pattern }) => pattern),
    named: listed.flatMap(({ pair, pattern }) => pair.map((effect) => ({ effect, pinned: Object.keys(pattern) }))),
    keys: listed.map(({ pair }) => (pair[0].kind === "changed" ? pinKey(pair, pinning) : {})),
  };
}

/** A pattern that all calls to the place fit, and no other call does. */
function pinCounted(place: string, runs: Both<CallEffect[]>, old: JsonObject[], { values }: Pinning): JsonObject {
  const shared = mapBoth(runs, (calls) => sharedPart(calls.map(({ call }) => call)));
  const was = old.find((pattern) => placeOfCall(pattern) === place);
  const pinned = values.pin(shared, { names: [], old: was });
  const { request: _request, args: _args, ...body } = isObject(pinned) ? pinned : {};
  const request = writeTemplate(place.split(/(\*)/).map((part) => (part === "*" ? { name: "any.string" } : part)));
  return { request, count: runs[0].length, ...body };
}

/** Both runs must have as many calls to each place. */
export function pinCalls(runs: Both<CallEffect[]>, old: JsonObject[], pinning: Pinning): JsonObject[] {
  const isMany = (calls: CallEffect[]): boolean => calls.length > LISTED_CALLS && calls[0]?.call.request !== undefined;
  const counted = [...groupBy(runs[0], placeOf)].filter(([, calls]) => isMany(calls)).map(([place]) => place);
  const listed = pairRuns(
    mapBoth(runs, (calls) => calls.filter((call) => !counted.includes(placeOf(call)))),
    pinning.now,
  );
  const singles = old.filter((pattern) => pattern.count === undefined);
  return [
    ...withForerunners(listed, singles, pinning).map(
      ({ pair, old: was }) =>
        pinning.values.pin(
          mapBoth(pair, ({ call }) => call),
          { names: [], old: was },
        ) as JsonObject,
    ),
    ...counted.map((place) =>
      pinCounted(
        place,
        mapBoth(runs, (calls) => calls.filter((call) => placeOf(call) === place)),
        old,
        pinning,
      ),
    ),
  ];
}
