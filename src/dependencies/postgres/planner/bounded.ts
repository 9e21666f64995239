/** Whether a statement gives few rows however many its tables hold. */
import type { Client } from "pg";
import type { LookUp, Query } from "../../../model/query.js";
import { hasVoidLimit, limitSizeOf } from "../../../util/sql/limits.js";
import { meaningOf, tokenize } from "../../../util/sql/tokens.js";
import type { Execution } from "./explain.js";
import { isOnUserTable, nodesOf, type PlanNode, tableOf } from "./plan.js";
import { keysOf, type UniqueIndex, uniqueIndexesOf } from "./unique-keys.js";

/** `json_agg`, `array_agg`, `string_agg`, `xmlagg` and their kin: one row that holds them all. */
const GATHERS = /agg(?:_\w+)?\(/i;

const isSubquery = (node: PlanNode): boolean => /Plan$/.test(node["Parent Relationship"] ?? "");

const isTotal = (node: PlanNode): boolean => node["Node Type"] === "Aggregate" && node.Strategy === "Plain";

/** What the plan does not show. */
interface Wording {
  stops(limit: PlanNode): boolean;
  /** `ARRAY(SELECT …)` looks like any other subquery. */
  hasArrayOfRows: boolean;
}

/**
 * The scans whose rows reach the caller. `flows` is false under a limit or a total and in a subquery, from where rows
 * come out only if something gathers them.
 */
function sourcesOf(node: PlanNode, wording: Wording, flows: boolean): PlanNode[] {
  const type = node["Node Type"];
  const gathers = type === "Aggregate" && !!node.Output?.some((output) => GATHERS.test(output));
  const passesOn = gathers || (flows && !isTotal(node) && !(type === "Limit" && wording.stops(node)));
  const below = (node.Plans ?? []).flatMap((child) =>
    sourcesOf(child, wording, isSubquery(child) ? wording.hasArrayOfRows : passesOn),
  );
  const isScan = type === "CTE Scan" || (isOnUserTable(node) && type !== "ModifyTable");
  return isScan && flows ? [node, ...below] : below;
}

/** The tables that are read only by a unique key, whose value is given or comes from another such table. */
function lookUpsIn(scans: PlanNode[], indexes: UniqueIndex[]): LookUp[] {
  const single = new Set<string | undefined>();
  for (let count = -1; count < single.size; ) {
    count = single.size;
    for (const scan of scans)
      if (keysOf(scan, indexes, (alias) => single.has(alias)).length > 0) single.add(scan.Alias);
  }
  const namesIn = (expression: string): string[] => tokenize(expression).map(meaningOf);
  return scans
    .filter((scan) => scans.every((other) => tableOf(other) !== tableOf(scan) || single.has(other.Alias)))
    .map((scan) => ({
      table: scan["Relation Name"] ?? "",
      by: keysOf(scan, indexes, () => false).flatMap(({ columns }) => columns.flatMap(namesIn)),
    }));
}

export async function boundsOf(
  client: Client,
  plan: PlanNode,
  { sql, values }: Execution,
): Promise<Pick<Query, "isBounded" | "lookUps" | "limitSize">> {
  const isVoid = hasVoidLimit(sql, values);
  // An `OFFSET` alone makes such a node too.
  const isLimited = (limitSizeOf(sql, values) ?? "all") !== "all";
  const wording: Wording = {
    stops: (limit) => (limit === plan ? isLimited : isLimited || !isVoid),
    hasArrayOfRows: /\barray\s*\(\s*(?:select|with)\b/i.test(sql),
  };
  const sources = sourcesOf(plan, wording, true);
  if (sources.length === 0) return { isBounded: true };
  const scans = nodesOf(plan).filter((node) => isOnUserTable(node) && node["Node Type"] !== "ModifyTable");
  const indexes = await uniqueIndexesOf(client, scans);
  if (sources.every((scan) => keysOf(scan, indexes, () => true).length > 0)) return { isBounded: true };
  const lookUps = lookUpsIn(scans, indexes);
  // A limit on a total counts its one row, and not those that went into it.
  const isOnTotal =
    isLimited && plan["Node Type"] === "Limit" && plan.Plans?.some((one) => !isSubquery(one) && isTotal(one));
  return { ...(lookUps.length > 0 && { lookUps }), ...(isOnTotal && { limitSize: "1" }) };
}
