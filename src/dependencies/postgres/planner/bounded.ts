/** Whether a statement gives few rows however many its tables hold, with no `LIMIT`. */
import type { Client } from "pg";
import { conditionsIn, unqualified } from "./conditions.js";
import { isOnUserTable, type PlanNode, tableOf } from "./plan.js";

const UNIQUE_KEYS = `
  SELECT wanted AS table,
    (SELECT array_agg(pg_get_indexdef(i.indexrelid, n, true)) FROM generate_series(1, i.indnkeyatts) n) AS columns
  FROM unnest($1::text[]) wanted JOIN pg_catalog.pg_index i ON i.indrelid = wanted::regclass AND i.indisunique`;

const bare = (expression: string): string => expression.replace(/::[\w ]+|[()\s]/g, "");

/** The columns of the scan's table that it holds equal to something. */
function pinnedColumns(scan: PlanNode): string[] {
  return [scan["Index Cond"], scan["Recheck Cond"], scan.Filter]
    .filter((expression) => !/ OR /.test(expression ?? ""))
    .flatMap(conditionsIn)
    .filter(({ operator }) => operator === "=")
    .flatMap(({ left, right }) => [left, right].map((side) => bare(unqualified(side, scan.Alias))));
}

/** The scans that the rows come from. Those under a total, or in a subquery that a condition asks, add none. */
function sourcesOf(node: PlanNode): PlanNode[] {
  if (node["Node Type"] === "Limit" || (node["Node Type"] === "Aggregate" && node.Strategy === "Plain")) return [];
  const below = (node.Plans ?? []).filter((child) => !/Plan$/.test(child["Parent Relationship"] ?? ""));
  return node["Node Type"] === "CTE Scan" || (isOnUserTable(node) && node["Node Type"] !== "ModifyTable")
    ? [node]
    : below.flatMap(sourcesOf);
}

export async function isBounded(client: Client, plan: PlanNode): Promise<boolean> {
  const scans = sourcesOf(plan);
  if (plan["Node Type"] === "Limit" || !scans.every(isOnUserTable)) return false;
  if (scans.length === 0) return true;
  const { rows } = await client.query<{ table: string; columns: string[] }>(UNIQUE_KEYS, [scans.map(tableOf)]);
  return scans.every((scan) =>
    rows.some(
      ({ table, columns }) =>
        table === tableOf(scan) && columns.every((column) => pinnedColumns(scan).includes(bare(column))),
    ),
  );
}
