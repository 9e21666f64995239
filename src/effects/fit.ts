/** One row or call against one pattern. */

import { asText, type Scope, soleName } from "../core/template.js";
import { compareJson, isAddition } from "../match/json.js";
import { matchesText } from "../match/text-pattern.js";
import type { CallEffect, Column, Effect, EffectDifference, RowEffect, Table } from "../model/effect.js";
import type { Difference } from "../model/history.js";
import { digestOf, isDigest } from "../util/digest.js";
import { withoutQuery } from "../util/http.js";
import { canonicalNumber, isNumber, type Json, type JsonObject, member } from "../util/json.js";
import { cellOf, tellingColumns } from "./columns.js";
import { showValue } from "./show.js";

export type Misfit = Pick<EffectDifference, "part" | "wanted" | "got">;

export interface Fit {
  differences: Misfit[];
  additions: Misfit[];
}

export interface Fitting {
  scope: Scope;
  now: number;
  /** `expect` names only what it cares about. A recording names all that there was to tell. */
  against: EffectDifference["against"];
  /** How many columns the table had when it was recorded. */
  columnCount?: number;
}

/** An id is a number in a row, and text in a form and in many a response. A long text is pinned by its digest. */
function alsoFits(pattern: Json, actual: Json, scope: Scope): boolean {
  if (typeof pattern !== "string" || (typeof actual !== "string" && !isNumber(actual))) return false;
  if (isDigest(pattern)) return pattern === digestOf(asText(actual));
  const name = soleName(pattern);
  return name !== undefined && name !== "any.string" && matchesText(pattern, asText(actual), scope);
}

/** In a form every value is text, and nobody writes `amount: "1500"`. */
function alsoFitsAsText(pattern: Json, actual: Json, scope: Scope): boolean {
  const isSpelledOut = typeof actual === "string" && typeof pattern !== "string" && asText(pattern) === actual;
  return isSpelledOut || alsoFits(pattern, actual, scope);
}

function fitValue(part: string, pattern: Json, actual: Json | undefined, scope: Scope, isText = false): Fit {
  if (actual === undefined) return { differences: [{ part, wanted: showValue(pattern, part) }], additions: [] };
  const show = (value: Json, key: string): string => showValue(value, key || part);
  const misfits = compareJson(pattern, actual, { scope, alsoFits: isText ? alsoFitsAsText : alsoFits, show });
  const named = ({ where, wanted, got }: Difference): Misfit => ({ part: part + where.slice(1), wanted, got });
  return {
    differences: misfits.filter((misfit) => !isAddition(misfit)).map(named),
    additions: misfits.filter(isAddition).map(named),
  };
}

/** Whether the value is what the pattern asks for, but for anything new in it. */
export function fitsValue(pattern: Json, actual: Json, scope: Scope): boolean {
  return fitValue("", pattern, actual, scope).differences.length === 0;
}

/** A counter that an earlier step left elsewhere is that step's doing, as long as this one moves it as far. */
function movesAlike(wanted: Json[], got: Json[]): boolean {
  const distance = (pair: Json[]): string | undefined =>
    pair.every((value) => typeof value === "number")
      ? canonicalNumber((Number(pair[1]) - Number(pair[0])).toPrecision(12))
      : undefined;
  return distance(wanted) !== undefined && distance(wanted) === distance(got);
}

/** A pair is the value before and after. Anything else is the value that the row has now, changed or not. */
function fitChange(name: string, pattern: Json, effect: RowEffect, { scope, against }: Fitting): Fit {
  const after = member(effect.row, name);
  if (!Array.isArray(pattern) || pattern.length !== 2 || after === undefined)
    return fitValue(name, pattern, after, scope);
  const before = member(effect.before, name);
  const got = [before === undefined ? after : before, after];
  const { differences, additions } = fitValue(name, pattern, got, scope);
  if (before !== undefined && (differences.length === 0 || (against === "recorded" && movesAlike(pattern, got)))) {
    return { differences: [], additions };
  }
  const isWhole = before === undefined || got.every((value) => typeof value !== "object" || value === null);
  const whole = {
    part: name,
    wanted: showValue(pattern, name),
    got: before === undefined ? "(unchanged)" : showValue(got, name),
  };
  return { differences: isWhole ? [whole] : differences, additions: [] };
}

/**
 * Of the columns that have something to tell and are not pinned, those that are new to the table. Migrations add columns
 * at the end; where a schema is written afresh, it has to do that the table has grown by as many.
 */
export function newColumns(table: Table, unpinned: Column[], columnCount: number): Column[] {
  const growth = table.columns.length - columnCount;
  const appended = unpinned.filter(
    ({ name }) => table.columns.findIndex((column) => column.name === name) >= columnCount,
  );
  return unpinned.length <= growth ? unpinned : appended;
}

/** Sorts the columns that a recording lacks into new ones, and ones that used to be left alone. */
export function fitUnpinned(effect: RowEffect, unpinned: Column[], { against, columnCount }: Fitting): Fit {
  const { kind, table } = effect;
  if (against === "expect" || kind === "removed") return { differences: [], additions: [] };
  // A key that the service makes up is left out of a recording.
  const surprises = unpinned.filter(({ isKey }) => !isKey);
  const fresh =
    columnCount === undefined ? (kind === "added" ? surprises : []) : newColumns(table, surprises, columnCount);
  const misfit = ({ name }: Column): Misfit => ({ part: name, got: showValue(cellOf(effect, name), name) });
  const wanted = kind === "added" ? "(null, or its default)" : "(unchanged)";
  return {
    differences: surprises.filter((column) => !fresh.includes(column)).map((column) => ({ ...misfit(column), wanted })),
    additions: fresh.map(misfit),
  };
}

function fitRow(pattern: JsonObject, effect: RowEffect, fitting: Fitting): Fit[] {
  const pinned = Object.entries(pattern).map(([name, wanted]) =>
    effect.kind === "changed"
      ? fitChange(name, wanted, effect, fitting)
      : fitValue(name, wanted, member(effect.row, name), fitting.scope),
  );
  const unpinned = tellingColumns(effect, fitting.now).filter(({ name }) => !Object.hasOwn(pattern, name));
  return [...pinned, fitUnpinned(effect, unpinned, fitting)];
}

function fitCall(pattern: JsonObject, { call, headers = {} }: CallEffect, { scope, against }: Fitting): Fit[] {
  const skipsQuery = against === "expect" && !String(pattern.request).includes("?") && typeof call.request === "string";
  const whole = { ...call, headers, ...(skipsQuery && { request: withoutQuery(String(call.request)) }) };
  const pinned = Object.entries(pattern).map(([part, wanted]) =>
    fitValue(part, wanted, member(whole, part), scope, part !== "json"),
  );
  const added = Object.entries(call).filter(([part]) => !Object.hasOwn(pattern, part));
  return [...pinned, { differences: [], additions: added.map(([part, value]) => ({ part, got: showValue(value) })) }];
}

export function fit(pattern: JsonObject, effect: Effect, fitting: Fitting): Fit {
  const fits = effect.kind === "call" ? fitCall(pattern, effect, fitting) : fitRow(pattern, effect, fitting);
  return {
    differences: fits.flatMap(({ differences }) => differences),
    additions: fitting.against === "recorded" ? fits.flatMap(({ additions }) => additions) : [],
  };
}
