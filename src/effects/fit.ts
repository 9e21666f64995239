/** One row or call against one pattern. */

import { valueAt } from "../match/select.js";
import type { CallEffect, Column, Effect, EffectDifference, RowEffect } from "../model/effect.js";
import { withoutQuery } from "../util/http.js";
import { canonicalNumber, describePath, type Json, type JsonObject, leavesOf, member } from "../util/json.js";
import { cellOf, changedPart, tellingColumns } from "./columns.js";
import { type Fit, fitValue, type ValueFitting } from "./fit-value.js";
import type { LeftOut } from "./left-out.js";
import { isPasswordValue, namesAbove } from "./secrets.js";
import { showValue } from "./show.js";

export interface Fitting extends Pick<ValueFitting, "scope" | "now"> {
  /** `expect` names only what it cares about. A recording names all that there was to tell. */
  against: EffectDifference["against"];
  /** Unset for a recording that was written by hand. */
  leftOut?: LeftOut;
}

const NOTHING: Fit = { differences: [], additions: [] };

/** A counter that an earlier step left elsewhere is that step's doing, as long as this one moves it as far. */
function movesAlike(wanted: Json[], got: Json[]): boolean {
  const distance = ([from, to]: Json[]): string | undefined =>
    typeof from === "number" && typeof to === "number" ? canonicalNumber((to - from).toPrecision(12)) : undefined;
  return distance(wanted) !== undefined && distance(wanted) === distance(got);
}

export function isPair(pattern: Json): pattern is Json[] {
  return Array.isArray(pattern) && pattern.length === 2;
}

/** Of a document that changed: a member that it had and the pattern lacks must be as it was, and a new one is an addition. */
function fitOtherMembers(
  name: string,
  pattern: Json[],
  [before = null, after = null]: Json[],
  fitting: ValueFitting,
): Fit {
  const [lost = [], gained = []] = changedPart(before, after).map(
    (part, side) => fitValue(name, pattern[side] ?? null, part, fitting).additions,
  );
  const differences = lost.map(({ part, got }) => ({
    part,
    wanted: `${got}, unchanged`,
    got: gained.find((other) => other.part === part)?.got,
  }));
  return { differences, additions: gained };
}

/** In a changed row, a pair is the value before and after. Anything else is the value that the row has now. */
function fitColumn(name: string, pattern: Json, effect: RowEffect, fitting: Fitting): Fit {
  const inTable = { ...fitting, holder: effect.table.name };
  const [before, after] = [member(effect.before, name), member(effect.row, name)];
  if (effect.kind !== "changed" || !isPair(pattern) || after === undefined)
    return fitValue(name, pattern, after, inTable);
  const show = (value: Json): string => showValue(value, [name, effect.table.name]);
  if (before === undefined)
    return { differences: [{ part: name, wanted: show(pattern), got: "(unchanged)" }], additions: [] };
  const got = [before, after];
  if (fitting.against === "recorded" && movesAlike(pattern, got)) return NOTHING;
  const sides = got.map((value, side) => fitValue(name, pattern[side] ?? null, value, inTable));
  if (sides.every(({ differences }) => differences.length === 0))
    return fitting.against === "recorded" ? fitOtherMembers(name, pattern, got, inTable) : NOTHING;
  const inner = sides[1]?.differences.filter(({ part }) => part !== name) ?? [];
  return {
    differences: inner.length > 0 ? inner : [{ part: name, wanted: show(pattern), got: show(got) }],
    additions: [],
  };
}

/** The columns that a recording does not name: each is new, or has to be as it was left. */
export function fitUnnamed(effect: RowEffect, named: string[], { against, leftOut, now }: Fitting): Fit {
  const { kind, table, row } = effect;
  if (against === "expect" || kind === "removed") return NOTHING;
  const telling = tellingColumns(effect, now);
  const fitOne = (column: Column): Fit => {
    const { name } = column;
    const isTelling = telling.includes(column);
    const misfit = (wanted?: string): Fit["differences"] => [
      { part: name, wanted, got: showValue(cellOf(effect, name), [name, table.name]) },
    ];
    const isNew = leftOut ? !leftOut.knows(column) : kind === "added";
    if (isNew) return { differences: [], additions: isTelling ? misfit() : [] };
    const wanted =
      kind === "changed" ? isTelling && "(unchanged)" : leftOut?.missedIn(column, row[name] ?? null, isTelling, now);
    return { differences: wanted ? misfit(wanted) : [], additions: [] };
  };
  return joined(table.columns.filter(({ name }) => Object.hasOwn(row, name) && !named.includes(name)).map(fitOne));
}

/** A new field is a note, unless it hands a password or its hash to somebody else. */
function newPasswords(pattern: JsonObject, call: JsonObject): Fit {
  const isCovered = (path: (string | number)[]): boolean =>
    valueAt(pattern, path) !== undefined ||
    path.some((_, end) => typeof valueAt(pattern, path.slice(0, end)) === "string");
  const leaks = leavesOf(call).filter(
    ({ leaf, path }) => !isCovered(path) && isPasswordValue(leaf, namesAbove(call, path, [])),
  );
  return {
    differences: leaks.map(({ path }) => ({ part: describePath(path).slice(2), got: "(a password, or its hash)" })),
    additions: [],
  };
}

function fitCall(pattern: JsonObject, { call, details }: CallEffect, fitting: Fitting): Fit[] {
  const isMeant = fitting.against === "expect";
  const skipsQuery = isMeant && !String(pattern.request).includes("?") && typeof call.request === "string";
  const whole = { ...call, ...details, ...(skipsQuery && { request: withoutQuery(String(call.request)) }) };
  const pinned = Object.entries(pattern).map(([part, wanted]) =>
    fitValue(part, wanted, member(whole, part), { ...fitting, isText: part !== "json" }),
  );
  if (isMeant) return pinned;
  const added = Object.entries(call).filter(([part]) => !Object.hasOwn(pattern, part));
  return [
    ...pinned,
    newPasswords(pattern, call),
    { differences: [], additions: added.map(([part, value]) => ({ part, got: showValue(value) })) },
  ];
}

export function joined(fits: Fit[]): Fit {
  return {
    differences: fits.flatMap(({ differences }) => differences),
    additions: fits.flatMap(({ additions }) => additions),
  };
}

/** Compares only what the pattern names. */
export function fitNamed(pattern: JsonObject, effect: RowEffect, fitting: Fitting): Fit {
  return joined(Object.entries(pattern).map(([name, wanted]) => fitColumn(name, wanted, effect, fitting)));
}

export function fit(pattern: JsonObject, effect: Effect, fitting: Fitting): Fit {
  const { differences, additions } = joined(
    effect.kind === "call"
      ? fitCall(pattern, effect, fitting)
      : [fitNamed(pattern, effect, fitting), fitUnnamed(effect, Object.keys(pattern), fitting)],
  );
  return { differences, additions: fitting.against === "recorded" ? additions : [] };
}
