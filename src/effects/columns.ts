/** Which columns of a row say something about the request, and which only about the clock or the schema. */
import type { Column, Effect, RowEffect } from "../model/effect.js";
import { equalJson, isObject, type Json, type JsonObject, member, stringifyJson } from "../util/json.js";
import { isPresent, isTick } from "./moments.js";

/** Up to this length, both versions of a document are written whole. */
const WHOLE_LENGTH = 200;

/** The columns that the request gave a value of its own. With `isStrict`, a time that may lie ahead is one. */
export function tellingColumns({ kind, table, row, before }: RowEffect, now: number, isStrict = false): Column[] {
  return table.columns.filter(({ name, isGenerated, default: unset }) => {
    const value = member(row, name);
    if (kind === "changed") return Object.hasOwn(before, name) && !isTick(before[name], value, now);
    return value !== undefined && !isGenerated && !equalJson(value, unset) && !isPresent(value, now, isStrict);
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

/** Of two versions of a document, the members that differ, at any depth. */
export function changedPart(before: Json, after: Json): [Json, Json] {
  if (!isObject(before) || !isObject(after)) return [before, after];
  const sideOf = (side: 0 | 1, own: JsonObject, other: JsonObject): Json =>
    Object.fromEntries(
      Object.entries(own)
        .filter(([key, value]) => !equalJson(value, member(other, key)))
        .map(([key, value]) => [
          key,
          Object.hasOwn(other, key) ? changedPart(before[key] ?? null, after[key] ?? null)[side] : value,
        ]),
    );
  return [sideOf(0, before, after), sideOf(1, after, before)];
}

/** Like `cellOf`, but of a long document that changed, only what changed in it. */
export function briefCellOf(effect: RowEffect, name: string): Json {
  const [cell, before] = [cellOf(effect, name), member(effect.before, name)];
  return before !== undefined && stringifyJson(cell).length > WHOLE_LENGTH
    ? changedPart(before, effect.row[name] ?? null)
    : cell;
}
