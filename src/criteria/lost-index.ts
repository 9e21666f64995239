/** Tells a scan that a step was recorded with from one that is new. */

import type { Query, QueryPin, Scan } from "../model/query.js";
import { outlined, outlineKey, pairWithPins } from "./query-pins.js";

function mentions(item: Query | QueryPin, { table }: Scan): boolean {
  const names = "sql" in item ? item.sql.split(/[^\p{L}\p{N}_$]+/u) : item.tables.map(({ name }) => name);
  const scanned = table.slice(table.indexOf(".") + 1).replaceAll('"', "");
  return names.some((name) => name.toLowerCase() === scanned.toLowerCase());
}

/** The queries that scan where the step was recorded as indexed. */
export function withLostIndex(sent: Query[], pins: QueryPin[]): Query[] {
  const scans = sent.filter(({ verdict }) => verdict === "unindexed");
  if (scans.length === 0 || !pins.some(({ indexed }) => indexed)) return [];
  const { pinOf, missing } = pairWithPins(sent, pins);
  const unpinned = sent.filter((query) => !pinOf.has(query));
  const isIndexedOutline = (pin: QueryPin): boolean => pin.indexed && !("sql" in pin);
  const indexedKeys = pins.filter(isIndexedOutline).map((pin) => outlineKey(outlined(pin)));

  return scans.filter((query) => {
    const own = pinOf.get(query);
    if (own) return own.indexed;
    if (indexedKeys.includes(outlineKey(outlined(query)))) return true;
    // A recorded scan that is gone may have become this one, by a new filter for one. So may an indexed query.
    const onSameTables = (item: Query | QueryPin): boolean => query.scans.every((scan) => mentions(item, scan));
    const gone = missing.filter(onSameTables);
    const added = (kind: Query["verdict"]): number =>
      unpinned.filter((other) => other.verdict === kind && onSameTables(other)).length;
    const goneScans = gone.filter(({ indexed }) => !indexed).length;
    return goneScans === 0 || added("unindexed") > goneScans || gone.filter(isIndexedOutline).length > added("indexed");
  });
}
