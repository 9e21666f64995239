/** Whether a plan shows that each table can be reached through an index. Costs and row counts play no part. */
import { conditionsIn, unqualified } from "./conditions.js";
import { isOnUserTable, nodesOf, type PlanNode, tableOf } from "./plan.js";

export interface Index {
  /** As `tableOf` spells it. */
  table: string;
  name: string;
  /** Unset for a kind of index whose keys have no order. */
  firstKey: string | null;
  partial: boolean;
}

const SCANS = ["Seq Scan", "Index Scan", "Index Only Scan", "Bitmap Heap Scan"];

/** These hand on each row as it comes, so a LIMIT above them stops the scan below. */
const STREAMING = ["Result", "LockRows", "Subquery Scan", "Append", "Merge Append", "Incremental Sort"];

/** Most of a table may pass these, so they narrow nothing down for a filter that follows. */
const BROAD = ["is null", "boolean"];

function bare(expression: string): string {
  return expression.replace(/^ROW|[()\s]/g, "");
}

/** Postgres also shows a condition on a later key, for which it reads the whole index. */
function narrows(index: Index, condition: string | undefined, scan: PlanNode): boolean {
  if (condition === undefined) return false;
  if (index.firstKey === null) return true;
  const key = bare(index.firstKey);
  const usable = conditionsIn(condition).filter(({ operator }) => operator !== "is not null");
  const keyOf = (left: Parameters<typeof unqualified>[0]): string => bare(unqualified(left, scan.Alias));
  const leads = usable.some(
    ({ left }) => keyOf(left).startsWith(key) && /^($|::|,)/.test(keyOf(left).slice(key.length)),
  );
  return leads && (scan.Filter === undefined || usable.some(({ operator }) => !BROAD.includes(operator)));
}

/** `node` is the scan itself, or a part of its bitmap. */
function usesIndex(node: PlanNode, scan: PlanNode, indexes: Index[]): boolean {
  const parts = (node.Plans ?? []).filter((part) => part["Node Type"].startsWith("Bitmap") && !isOnUserTable(part));
  if (node["Node Type"] === "BitmapOr") return parts.every((part) => usesIndex(part, scan, indexes));
  if (parts.length > 0) return parts.some((part) => usesIndex(part, scan, indexes));
  const index = indexes.find(({ table, name }) => table === tableOf(scan) && name === node["Index Name"]);
  if (!index) return false;
  return narrows(index, node["Index Cond"], scan) || (index.partial && scan.Filter === undefined);
}

/** Whether a row from the outer side is all but sure to come out: a left join, or a look-up by a unique key. */
function keepsOuterRows(join: PlanNode): boolean {
  if (join["Join Type"] === "Left") return true;
  const inner = join.Plans?.find((child) => child["Parent Relationship"] === "Inner");
  if (!inner || join["Join Type"] !== "Inner" || !join["Inner Unique"] || join["Join Filter"]) return false;
  return nodesOf(inner).every((node) => !node.Filter && conditionsIn(node["Index Cond"]).length <= 1);
}

function stopsEarly(child: PlanNode, parent: PlanNode, parentStopsEarly: boolean): boolean {
  const relation = child["Parent Relationship"];
  if (relation === "InitPlan" || relation === "SubPlan" || child.Filter !== undefined) return false;
  if (parent["Node Type"] === "Limit") return true;
  if (parent["Node Type"] === "Nested Loop") return parentStopsEarly && relation === "Outer" && keepsOuterRows(parent);
  return parentStopsEarly && STREAMING.includes(parent["Node Type"]);
}

/** The scans that grow with their table. */
export function unboundedScans(node: PlanNode, indexes: Index[], limited = false): PlanNode[] {
  const below = (node.Plans ?? []).flatMap((child) => unboundedScans(child, indexes, stopsEarly(child, node, limited)));
  if (!SCANS.includes(node["Node Type"]) || !isOnUserTable(node) || usesIndex(node, node, indexes)) return below;
  // A condition on a later key is a filter by another name.
  const conditions = conditionsIn(node["Index Cond"] ?? node["Recheck Cond"]);
  return limited && conditions.every(({ operator }) => operator === "is not null") ? below : [node, ...below];
}
