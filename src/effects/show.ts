/** Effects for a reader, and for a capture. */

import type { Effect, RowEffect } from "../model/effect.js";
import { groupBy } from "../util/group.js";
import { isObject, type Json, type JsonObject, mapLeaves, stringifyJson } from "../util/json.js";
import { mapValues } from "../util/objects.js";
import { cellOf, tellingColumns } from "./columns.js";
import { A_HASH, isSecretValue, namesAbove, splitAtSecrets } from "./secrets.js";

const HIDDEN = "[hidden]";

/** One line, without its secrets. `names` are those above the value, the nearest first. */
export function showValue(value: Json, names: string[] = []): string {
  const shown = mapLeaves(value, (leaf, path) => {
    if (typeof leaf === "string" && (leaf.includes("${{") || leaf === A_HASH)) return leaf;
    if (isSecretValue(leaf, namesAbove(value, path, names))) return HIDDEN;
    return typeof leaf === "string" ? splitAtSecrets(leaf).pieces.join(HIDDEN) : leaf;
  });
  if (!isObject(shown)) return stringifyJson(shown);
  const members = Object.entries(shown).map(([key, item]) => `${key}: ${stringifyJson(item)}`);
  return members.length > 0 ? `{ ${members.join(", ")} }` : "{}";
}

function cellsOf(effect: RowEffect, columns: { name: string }[]): JsonObject {
  return Object.fromEntries(columns.map(({ name }) => [name, cellOf(effect, name)]));
}

/** A call, or what a row has to tell. */
export function showEffect(effect: Effect, now: number): string {
  if (effect.kind === "call") return showValue(effect.call);
  const telling = tellingColumns(effect, now);
  const touched = effect.table.columns.filter(({ name }) => Object.hasOwn(effect.before, name));
  return showValue(cellsOf(effect, telling.length > 0 ? telling : touched), [effect.table.name]);
}

/** What an `effect:` capture reads: the form of a recording, with nothing left out or masked. */
export function wholeEffects(effects: Effect[]): JsonObject {
  const by = (own: RowEffect[], key: (effect: RowEffect) => string): Record<string, RowEffect[]> =>
    Object.fromEntries(groupBy(own, key));
  return mapValues(Object.fromEntries(groupBy(effects, ({ dependency }) => dependency)), (own): Json => {
    const calls = own.flatMap((effect) => (effect.kind === "call" ? { ...effect.call, ...effect.details } : []));
    const rows = own.filter((effect) => effect.kind !== "call");
    const kindsOf = (table: RowEffect[]): JsonObject =>
      mapValues(
        by(table, ({ kind }) => kind),
        (list) => list.map((effect) => cellsOf(effect, effect.table.columns)),
      );
    return calls.length > 0
      ? calls
      : mapValues(
          by(rows, ({ table }) => table.name),
          kindsOf,
        );
  });
}
