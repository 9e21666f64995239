import type { SchemaPart } from "../model/migration.js";
import type { Drift } from "../model/upgrade.js";
import { unique } from "../util/group.js";

const keyOf = ({ kind, name }: SchemaPart): string => `${kind} ${name}`;

/** How two schemas differ. A table that one of them lacks stands for its columns and indexes. */
export function driftBetween(fresh: SchemaPart[], migrated: SchemaPart[], dependency: string): Drift[] {
  const [wanted, got] = [fresh, migrated].map((parts) => new Map(parts.map((part) => [keyOf(part), part])));
  const all = unique([...fresh, ...migrated].map(keyOf))
    .sort()
    .map((key) => ({ dependency, fresh: wanted?.get(key), migrated: got?.get(key) }))
    .filter((pair) => pair.fresh?.definition !== pair.migrated?.definition);
  const lone = all.flatMap(({ fresh, migrated }) => (fresh && migrated ? [] : (fresh ?? migrated ?? [])));
  const loneTables = new Set(lone.flatMap(({ kind, name }) => (kind === "table" ? name : [])));
  return all.filter((drift) => {
    const { kind, table = "" } = partOf(drift);
    return kind === "table" || !loneTables.has(table);
  });
}

export function partOf({ fresh, migrated }: Drift): SchemaPart {
  const part = fresh ?? migrated;
  if (!part) throw new Error("a drift has no part");
  return part;
}
