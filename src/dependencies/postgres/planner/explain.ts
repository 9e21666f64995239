import type { Client, QueryConfig } from "pg";
import type { SqlValue } from "../../../model/call.js";
import type { Statement } from "../wire/requests.js";
import { isOnUserTable, nodesOf, type PlanNode, tableOf } from "./plan.js";
import { type Index, unboundedScans } from "./unbounded-scans.js";

export interface Execution extends Statement {
  values: SqlValue[];
}

export interface Reading {
  plan: PlanNode;
  /** Empty if the plan shows the query to be indexed. */
  scans: PlanNode[];
}

/** With these off, the planner takes an index wherever one can be used, however small the table. */
export const PREFER_INDEXES = [
  ...["jit", "enable_seqscan", "enable_hashjoin", "enable_mergejoin", "enable_material"].map((name) => `${name} = off`),
  "max_parallel_workers_per_gather = 0",
]
  .map((setting) => `SET LOCAL ${setting};`)
  .join(" ");

/**
 * For `filter` only bitmap scans are left, so no index is taken just for its order. For `order` sorting is off, which
 * finds ORDER BY … LIMIT, min and max.
 */
export type Pass = "filter" | "order";

const INDEXES = `
  SELECT wanted AS table, c.relname AS name, i.indpred IS NOT NULL AS partial,
    CASE WHEN am.amname = 'btree' THEN pg_get_indexdef(c.oid, 1, true) END AS "firstKey"
  FROM unnest($1::text[]) wanted
  JOIN pg_catalog.pg_index i ON i.indrelid = wanted::regclass
  JOIN pg_catalog.pg_class c ON c.oid = i.indexrelid
  JOIN pg_catalog.pg_am am ON am.oid = c.relam`;

/** Plans the statement, in a transaction that has `PREFER_INDEXES`. */
export async function explain(client: Client, { sql, types, values }: Execution, pass: Pass): Promise<Reading> {
  const [ordered, sorting] = pass === "order" ? ["on", "off"] : ["off", "on"];
  await client.query(
    `SET LOCAL enable_indexscan = ${ordered}; SET LOCAL enable_indexonlyscan = ${ordered}; SET LOCAL enable_sort = ${sorting}`,
  );
  const query: QueryConfig & { queryMode: "extended" } = {
    text: `EXPLAIN (VERBOSE, FORMAT JSON) ${sql}`,
    values,
    // The extended protocol refuses a second statement, which a simple query would run.
    queryMode: "extended",
    // The driver takes both the parameters' OIDs and the parser of results from this one field.
    types: Object.assign([...types], { getTypeParser: () => JSON.parse }),
  };
  const { rows } = await client.query<{ "QUERY PLAN": [{ Plan?: PlanNode }] }>(query);
  const plan = rows[0]?.["QUERY PLAN"][0]?.Plan ?? { "Node Type": "Result" };
  const tables = [...new Set(nodesOf(plan).filter(isOnUserTable).map(tableOf))];
  const indexes = tables.length > 0 ? (await client.query<Index>(INDEXES, [tables])).rows : [];
  return { plan, scans: unboundedScans(plan, indexes) };
}

/** The better of the two passes. */
export async function explainBoth(client: Client, execution: Execution): Promise<Reading> {
  const byFilter = await explain(client, execution, "filter");
  if (byFilter.scans.length === 0) return byFilter;
  const byOrder = await explain(client, execution, "order");
  return byOrder.scans.length < byFilter.scans.length ? byOrder : byFilter;
}
