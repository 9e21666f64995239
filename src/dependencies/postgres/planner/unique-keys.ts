/** Which unique keys a scan finds its rows by. */
import type { Client } from "pg";
import { type Token, tokenize } from "../../../util/sql/tokens.js";
import { aliasesIn, conditionsIn, unqualified } from "./conditions.js";
import { nodesOf, type PlanNode, tableOf } from "./plan.js";

const UNIQUE_INDEXES = `
  SELECT wanted AS table, c.relname AS name, pg_get_expr(i.indpred, i.indrelid) AS predicate,
    (SELECT array_agg(pg_get_indexdef(i.indexrelid, n, true)) FROM generate_series(1, i.indnkeyatts) n) AS columns
  FROM unnest($1::text[]) wanted
  JOIN pg_catalog.pg_index i ON i.indrelid = wanted::regclass AND i.indisunique AND i.indisvalid
  JOIN pg_catalog.pg_class c ON c.oid = i.indexrelid`;

export interface UniqueIndex {
  table: string;
  name: string;
  /** Of a partial index. */
  predicate: string | null;
  columns: string[];
}

export async function uniqueIndexesOf(client: Client, scans: PlanNode[]): Promise<UniqueIndex[]> {
  const tables = [...new Set(scans.map(tableOf))];
  return (await client.query<UniqueIndex>(UNIQUE_INDEXES, [tables])).rows;
}

const bare = (expression: string): string => expression.replace(/::[\w ]+|[()\s]/g, "");

/** The expressions that hold for each row of the scan, as far as no `OR` makes that hard to tell. */
function certainIn(scan: PlanNode): string[] {
  return [scan["Index Cond"], scan["Recheck Cond"], scan.Filter].flatMap((expression) =>
    expression === undefined || / OR /.test(expression) ? [] : expression,
  );
}

/** The conditions of an expression with no `OR`, in one spelling for a plan and for an index. */
function partsOf(expression: string, alias?: string): string[] {
  return expression.split(" AND ").map((part) =>
    bare(unqualified(tokenize(part), alias))
      .replace(/^(.*)=false$/, "NOT$1")
      .replace(/=true$/, ""),
  );
}

/** A partial index keeps only its own rows apart, so the scan has to stay within those. */
function covers({ name, predicate, columns }: UniqueIndex, scan: PlanNode): boolean {
  if (predicate === null) return true;
  const [only, ...others] = nodesOf(scan).flatMap((node) => node["Index Name"] ?? []);
  if (only === name && others.length === 0) return true;
  const known = [
    ...certainIn(scan).flatMap((expression) => partsOf(expression, scan.Alias)),
    ...columns.map((column) => `${bare(column)}ISNOTNULL`),
  ];
  return partsOf(predicate).every((part) => known.includes(part));
}

/** The indexes whose every column the scan holds equal to a value that takes only from the aliases that `isKnown`. */
export function keysOf(scan: PlanNode, indexes: UniqueIndex[], isKnown: (alias: string) => boolean): UniqueIndex[] {
  const fixed = (column: Token[], value: Token[]): string[] =>
    aliasesIn(value).every(isKnown) ? [bare(unqualified(column, scan.Alias))] : [];
  const pinned = certainIn(scan)
    .flatMap(conditionsIn)
    .filter(({ operator }) => operator === "=")
    .flatMap(({ left, right }) => [...fixed(left, right), ...fixed(right, left)]);
  return indexes.filter(
    (index) =>
      index.table === tableOf(scan) &&
      index.columns.every((column) => pinned.includes(bare(column))) &&
      covers(index, scan),
  );
}
