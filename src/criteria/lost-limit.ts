/** Which queries have lost the `LIMIT` that they were recorded with. */
import type { OutlinedQuery, Query, QueryPin } from "../model/query.js";
import { isRelated, type Outline, UNKNOWN_TABLE } from "../util/sql/outline.js";
import { outlined, outlineKey, pairByOutline } from "./query-pins.js";

function isLimited({ limit, limitSize }: OutlinedQuery): boolean {
  return limit && limitSize !== "all";
}

/** A pin that does not give its limit's size may have been recorded with any, so any will do for it. */
function carriesOn(pin: OutlinedQuery, { limit, limitSize }: OutlinedQuery): boolean {
  return limit && (pin.limitSize === undefined || limitSize === "n" || limitSize === pin.limitSize);
}

function sharedFilters(pin: Outline, now: Outline): number {
  const theirs = now.tables.flatMap(({ filters }) => filters);
  return pin.tables.flatMap(({ filters }) => filters).filter((column) => theirs.includes(column)).length;
}

/** Whether the query finds by a key of the pin's the one row that the pin did, whatever it joins to that. */
function looksUp({ lookUps = [] }: Query, pin: Outline): boolean {
  const tables = pin.tables.filter(({ name }) => name !== UNKNOWN_TABLE);
  const filters = pin.tables.flatMap((table) => table.filters);
  const own = lookUps.filter(({ table }) => tables.some(({ name }) => name === table));
  return (
    tables.every(({ name }) => own.some(({ table }) => table === name)) &&
    own.some(({ by }) => by.some((column) => filters.includes(column)))
  );
}

/** Whether the item may give any number of the rows that the pin kept to a few. Of a recording only the line is known. */
function isLoose(item: Query | QueryPin, now: OutlinedQuery, pin: OutlinedQuery): boolean {
  if (!isRelated(pin, now) || carriesOn(pin, now)) return false;
  if (!("verdict" in item)) return now.limitSize !== "1";
  return !item.isBounded && !looksUp(item, pin) && !(item.verdict === "unknown" && isLimited(now));
}

/**
 * The items that are loose where a limited pin has no heir. So a query may be split or reworded, as long as some part
 * of it keeps the limit, and no loose part has more of its filters.
 */
export function lostLimits<Item extends Query | QueryPin>(pins: QueryPin[], items: Item[]): Item[] {
  const limited = pins.map(outlined).filter(isLimited);
  if (limited.length === 0) return [];
  const { pinOf } = pairByOutline(items, pins);
  const sides = items.map((item) => {
    const own = pinOf.get(item);
    return { item, now: outlined(item), own: own && outlined(own) };
  });
  // The line of a page's total is that of the page without its limit, so it speaks for nothing.
  const isTwin = (pin: OutlinedQuery, own: OutlinedQuery): boolean =>
    pin.limitSize !== "1" && outlineKey({ ...pin, limit: false }) === outlineKey(own);
  const looseFor = (pin: OutlinedQuery): typeof sides =>
    sides.filter(({ item, now, own }) => (!own || isLimited(own) || isTwin(pin, own)) && isLoose(item, now, pin));

  const claims = limited.flatMap((pin) => {
    const least = Math.max(0, ...looseFor(pin).map(({ now }) => sharedFilters(pin, now)));
    return sides
      .filter(({ now }) => isRelated(pin, now) && carriesOn(pin, now) && sharedFilters(pin, now) >= least)
      .map(({ item, now }) => {
        const isAlike = outlineKey(pin) === outlineKey(now);
        const rank = Number(isAlike) * 1000 + sharedFilters(pin, now) * 2 + Number(pin.limitSize === now.limitSize);
        return { pin, item, rank };
      });
  });
  const heirs = new Map<OutlinedQuery, Item>();
  const isHeir = (item: Item): boolean => [...heirs.values()].includes(item);
  for (const { pin, item } of claims.sort((a, b) => b.rank - a.rank))
    if (!heirs.has(pin) && !isHeir(item)) heirs.set(pin, item);
  const loose = limited.filter((pin) => !heirs.has(pin)).flatMap(looseFor);
  return items.filter((item) => !isHeir(item) && loose.some((side) => side.item === item));
}
