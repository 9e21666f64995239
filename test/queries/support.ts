import type { Query } from "../../src/model/query.js";
import { queriesToPin } from "../../src/run/pin-queries.js";
import { exchange, step } from "../rules/support.js";

export const indexed = (sql: string): Query => ({ dependency: "db", sql, count: 1, verdict: "indexed", scans: [] });

export const scan = (sql: string): Query => ({
  ...indexed(sql),
  verdict: "unindexed",
  scans: [{ table: "public.orders", indexes: [] }],
});

/** What `record` pins for a step that sends these. */
export function pinned(...queries: Query[]) {
  const run = step(exchange("GET /a"), {}, { queries });
  return queriesToPin(run, run);
}

/** The same, in the form of version 1. */
export function pinnedAsSql(...queries: Query[]) {
  return queries.map(({ sql, verdict }) => ({ sql, indexed: verdict === "indexed" }));
}
