import { integer, uuid } from "./input.js";

/** @param {Record<string, unknown>} query @returns {{ limit: number, after: string | null }} */
export function readPaging(query) {
  return {
    limit: integer(Number(query.limit ?? 20), "limit", 1, 100),
    after: query.after === undefined ? null : uuid(query.after, "after"),
  };
}

/**
 * @template {{ id: string }} Row
 * @param {Row[]} rows Up to `limit + 1` rows: the extra one shows that another page follows.
 * @param {number} limit
 * @returns {{ items: Row[], next: string | null }}
 */
export function toPage(rows, limit) {
  const items = rows.slice(0, limit);
  return { items, next: rows.length > limit ? (items.at(-1)?.id ?? null) : null };
}
