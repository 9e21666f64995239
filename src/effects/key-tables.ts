/** A random id may look like a word, and so like a part of a name. What a step pins tells which it is. */
import { escapeRegExp, type Redactor } from "../core/redactor.js";
import { asText } from "../core/template.js";
import type { RequestStep } from "../model/drill.js";
import type { Effect, PinnedRows, RowEffect } from "../model/effect.js";
import type { JsonObject } from "../util/json.js";
import { pinsOn, recordedOn } from "./places.js";

function fitsKey(pattern: string, { table, row }: RowEffect): boolean {
  if (row.key === undefined) return false;
  const database = /^\d+\//.exec(table.name)?.[0] ?? "";
  const source = pattern.split("*").map(escapeRegExp).join("[^:/|#{}]+");
  return new RegExp(`^${source}$`).test(database + asText(row.key));
}

function pinsFields(pins: PinnedRows | undefined): boolean {
  return Object.values(pins ?? {}).some((rows) =>
    Array.isArray(rows) ? rows.some((row) => Object.hasOwn(row, "field")) : rows.columns?.includes("field"),
  );
}

/** A hash that was taken for one record, as a row for each field. */
function byField(effect: RowEffect): RowEffect[] {
  const { key = "", expires, ...fields } = effect.row;
  if (expires === undefined || Object.hasOwn(fields, "value")) return [effect];
  const columns = ["key", "field", "value"].map((name) => ({
    name,
    isKey: name !== "value",
    isGenerated: false,
    default: null,
  }));
  return Object.entries(fields).flatMap(([field, now]): RowEffect[] => {
    const rowOf = (kind: RowEffect["kind"], value = now, before: JsonObject = {}): RowEffect[] => [
      { ...effect, kind, table: { ...effect.table, columns }, row: { key, field, value }, before },
    ];
    if (effect.kind !== "changed") return rowOf(effect.kind);
    if (!Object.hasOwn(effect.before, field)) return [];
    const was = effect.before[field] ?? null;
    return was === null ? rowOf("added") : now === null ? rowOf("removed", was) : rowOf("changed", now, { value: was });
  });
}

/** A secret that looks like a word would name a table or a column, where no `${{ name }}` can stand for it. */
export function withSecretsAsIds(effects: Effect[], dependency: string, redactor: Redactor): Effect[] {
  return effects.flatMap((effect): Effect[] => {
    if (effect.dependency !== dependency || effect.kind === "call") return [effect];
    const named = { ...effect, table: { ...effect.table, name: redactor.split(effect.table.name).join("*") } };
    return Object.keys(effect.row).some((field) => redactor.find(field).length > 0) ? byField(named) : [named];
  });
}

/** Gives each key of the dependency whose own table the step does not name the first that it names and the key fits. */
export function underPinnedTables(effects: Effect[], dependency: string, { recorded, expect }: RequestStep): Effect[] {
  const pinned = new Map([
    ...pinsOn(expect?.effects, dependency).tables,
    ...recordedOn(recorded ?? {}, dependency).tables,
  ]);
  const unpinned = (recorded?.unpinned ?? []).filter((entry) => entry.startsWith(`${dependency}.`));
  const names = [...pinned.keys(), ...unpinned.map((entry) => entry.slice(dependency.length + 1))];
  return effects.flatMap((effect): Effect[] => {
    if (effect.dependency !== dependency || effect.kind === "call" || effect.isBookkeeping) return [effect];
    const own = effect.table.name;
    const name = names.includes(own) ? own : (names.find((pattern) => fitsKey(pattern, effect)) ?? own);
    const named = { ...effect, table: { ...effect.table, name } };
    return pinsFields(pinned.get(name)) ? byField(named) : [named];
  });
}
