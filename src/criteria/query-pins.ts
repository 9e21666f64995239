/** Which query answers to which pin. Several statements can have one outline, so each outline answers for only one. */
import { createHash } from "node:crypto";
import type { OutlinedQuery, Query, QueryPin } from "../model/query.js";
import { type Outline, outlineOf, UNKNOWN_TABLE } from "../util/sql/outline.js";
import { writeTable } from "../util/sql/outline-text.js";

export const FINGERPRINT_LENGTH = 8;

/** A query that was sent, or a pin in either form, as an outline. */
export function outlined(item: Query | QueryPin): OutlinedQuery {
  if (!("sql" in item)) return item;
  const fingerprint = createHash("sha256").update(item.sql).digest("hex").slice(0, FINGERPRINT_LENGTH);
  if ("indexed" in item) return { ...outlineOf(item.sql), indexed: item.indexed, fingerprint };
  const outline = outlineOf(item.sql, item.tables);
  const size = outline.limit && { limitSize: item.limitSize ?? "n" };
  return { ...outline, ...size, indexed: item.verdict === "indexed", fingerprint };
}

/** Equal for outlines that are alike. It leaves out whose each column is, which a pin of SQL alone cannot always tell. */
export function outlineKey({ verb, tables, limit }: Outline): string {
  const names = tables.filter(({ name }) => name !== UNKNOWN_TABLE).map(writeTable);
  return JSON.stringify([verb, names.sort(), [...new Set(tables.flatMap(({ filters }) => filters))].sort(), limit]);
}

interface Side<Item> extends OutlinedQuery {
  item: Item;
  key: string;
}

type Test = (pin: Side<QueryPin>, other: Side<unknown>) => boolean;

const isSameSql: Test = (pin, other) => pin.fingerprint !== undefined && pin.fingerprint === other.fingerprint;

/** Surest first. An indexed pin chooses before a scan does, so that a doubt is never settled in favour of a scan. */
const ROUNDS: Test[] = [
  (pin, other) => isSameSql(pin, other) && pin.indexed === other.indexed,
  isSameSql,
  (pin, other) => pin.key === other.key && pin.indexed && other.indexed,
  (pin, other) => pin.key === other.key && pin.indexed,
  (pin, other) => pin.key === other.key && !other.indexed,
];

function sideOf<Item extends Query | QueryPin>(item: Item): Side<Item> {
  const outline = outlined(item);
  return { ...outline, item, key: outlineKey(outline) };
}

export interface Pairing<Item> {
  pinOf: Map<Item, QueryPin>;
  /** The pins that nothing answers to. */
  missing: QueryPin[];
}

/** One to one, by outline, whichever form the pins have. */
export function pairByOutline<Item extends Query | QueryPin>(items: Item[], pins: QueryPin[]): Pairing<Item> {
  const pinOf = new Map<Item, QueryPin>();
  const waiting = new Set(pins.map(sideOf));
  const others = pins.length > 0 ? items.map(sideOf) : [];
  for (const fits of ROUNDS) {
    for (const pin of waiting) {
      const match = others.find((other) => !pinOf.has(other.item) && fits(pin, other));
      if (!match) continue;
      pinOf.set(match.item, pin.item);
      waiting.delete(pin);
    }
  }
  return { pinOf, missing: [...waiting].map(({ item }) => item) };
}

/** As `pairByOutline`, but a pin of SQL answers only for that very SQL. */
export function pairWithPins(queries: Query[], pins: QueryPin[]): Pairing<Query> {
  const texts = pins.filter((pin) => "sql" in pin);
  const { pinOf, missing } = pairByOutline(
    queries.filter((query) => !texts.some(({ sql }) => sql === query.sql)),
    pins.filter((pin) => !("sql" in pin)),
  );
  for (const query of queries) {
    const pin = texts.find(({ sql }) => sql === query.sql);
    if (pin) pinOf.set(query, pin);
  }
  return { pinOf, missing: [...missing, ...texts.filter((pin) => !queries.some(({ sql }) => sql === pin.sql))] };
}
