import { quoteName } from "../sql/quote.js";

/** A node of `EXPLAIN (VERBOSE, FORMAT JSON)`, as far as it is read. */
export interface PlanNode {
  "Node Type": string;
  "Parent Relationship"?: string;
  Schema?: string;
  "Relation Name"?: string;
  Alias?: string;
  "Index Name"?: string;
  "Index Cond"?: string;
  "Recheck Cond"?: string;
  Filter?: string;
  "Join Type"?: string;
  "Join Filter"?: string;
  "Inner Unique"?: boolean;
  Strategy?: string;
  Output?: string[];
  "Sort Key"?: string[];
  Plans?: PlanNode[];
}

/** The node and all below it. */
export function nodesOf(node: PlanNode): PlanNode[] {
  return [node, ...(node.Plans ?? []).flatMap(nodesOf)];
}

export function isOnUserTable({ Schema, "Relation Name": name }: PlanNode): boolean {
  return name !== undefined && Schema !== "pg_catalog" && Schema !== "information_schema";
}

/** The node's table, ready to be put in a statement. */
export function tableOf(node: PlanNode): string {
  return `${quoteName(node.Schema)}.${quoteName(node["Relation Name"])}`;
}
