/** Which queries have lost the `LIMIT` that they were recorded with. */
import type { Query, QueryPin } from "../model/query.js";
import { isSameTable, type Outline } from "../util/sql/outline.js";
import { outlined, pairByOutline } from "./query-pins.js";

/**
 * Those of `suspects` that have no limit, answer to no pin, and read a table that has fewer limited queries in `all` than
 * in `pins`. So a query may be split or reworded, as long as some part of it keeps the limit.
 */
export function lostLimits<Item extends Query | QueryPin>(pins: QueryPin[], suspects: Item[], all: Item[]): Item[] {
  const { pinOf, missing } = pairByOutline(all, pins);
  const isRelated = (a: Outline, b: Outline): boolean =>
    a.verb === b.verb && a.tables.some((table) => b.tables.some((other) => isSameTable(table, other)));
  const heirs = all
    .filter((item) => !pinOf.has(item))
    .map(outlined)
    .filter(({ limit }) => limit);
  const orphans = missing.map(outlined).filter((pin) => {
    const heir = pin.limit ? heirs.findIndex((now) => isRelated(pin, now)) : 0;
    if (pin.limit && heir >= 0) heirs.splice(heir, 1);
    return heir < 0;
  });
  return suspects.filter(
    (item) => !pinOf.has(item) && !outlined(item).limit && orphans.some((pin) => isRelated(pin, outlined(item))),
  );
}
