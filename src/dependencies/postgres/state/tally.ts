import type { RowChange, RowEffect, Table } from "../../../model/effect.js";
import { digestOf } from "../../../util/digest.js";
import { equalJson, type Json, type JsonObject, stringifyJson } from "../../../util/json.js";
import { mapValues } from "../../../util/objects.js";

/** Of each kind of change, this many rows are kept whole. As many again stand for all that set the same columns. */
const KEPT_ROWS = 100;

/** A longer value is kept as its digest. */
const LONGEST_VALUE = 64 * 1024;

function bounded(value: Json): Json {
  const text = typeof value === "string" ? value : stringifyJson(value);
  return text.length > LONGEST_VALUE ? digestOf(text) : value;
}

/** The changes to one table, in bounded memory. */
export class Tally {
  readonly #kinds = new Map<RowChange, Map<string, RowEffect>>();

  constructor(
    private readonly dependency: string,
    private readonly table: Table,
  ) {}

  add(kind: RowChange, row: JsonObject, count: number, before: JsonObject = {}): void {
    const kept = this.#kinds.get(kind) ?? new Map<string, RowEffect>();
    this.#kinds.set(kind, kept);
    const slot = this.#slotFor(kept, kind === "changed" ? Object.keys(before) : this.#columnsSet(row));
    const like = kept.get(slot);
    if (like) like.count += count;
    else {
      const { dependency, table } = this;
      kept.set(slot, {
        kind,
        dependency,
        table,
        row: mapValues(row, bounded),
        before: mapValues(before, bounded),
        count,
      });
    }
  }

  /** Two versions may differ as text and not in value, as `1.0` and `1.00` do. */
  change(was: JsonObject, now: JsonObject): void {
    const before = Object.entries(was).filter(([name, value]) => !equalJson(value, now[name]));
    if (before.length > 0) this.add("changed", now, 1, Object.fromEntries(before));
  }

  effects(): RowEffect[] {
    const all = [...this.#kinds.values()].flatMap((kept) => [...kept.values()]);
    const [gone, come] = [all.find(({ kind }) => kind === "removed"), all.find(({ kind }) => kind === "added")];
    const isLone = all.length === 2 && all.every(({ count }) => count === 1);
    if (!gone || !come || !isLone || this.table.columns.some(({ isKey }) => isKey)) return all;
    // With no key to go by, one row that gave way to one other is taken to have been changed.
    this.#kinds.clear();
    this.change(gone.row, come.row);
    return this.effects();
  }

  #columnsSet(row: JsonObject): string[] {
    const isSet = (name: string, unset: Json): boolean => !equalJson(unset, row[name]);
    return this.table.columns.filter((column) => isSet(column.name, column.default)).map(({ name }) => name);
  }

  #slotFor(kept: Map<string, RowEffect>, columns: string[]): string {
    if (kept.size < KEPT_ROWS) return String(kept.size);
    const slot = JSON.stringify(columns);
    return kept.has(slot) || kept.size < 2 * KEPT_ROWS ? slot : "the rest";
  }
}
