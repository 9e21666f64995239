/** Which columns of a row say something about the request, and which only about the clock or the schema. */
import type { Column, Effect, RowEffect } from "../model/effect.js";
import { equalJson, type Json, member } from "../util/json.js";
import { isPresent, isTick } from "./moments.js";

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
