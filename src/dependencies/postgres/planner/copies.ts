/**
 * Empty temporary copies of a query's tables, inside a transaction that is rolled back. They have no statistics, which
 * on a near-empty table make every plan cost the same, and indexes can be tried on them without locking anyone out.
 */

import type { Client } from "pg";
import { applyEdits, meaningOf, tokenize } from "../../../util/sql/tokens.js";
import { quoteName } from "../sql/quote.js";
import { type Execution, explain, explainBoth, type Reading } from "./explain.js";
import { nodesOf, type PlanNode, tableOf } from "./plan.js";

export interface Relation {
  schema: string;
  name: string;
  /** Set for a view. */
  definition: string | null;
}

/** How often an index that led the planner astray is taken away. */
const RETRIES = 3;

/** Planning locks every table and view that the query uses. A copy would lose the policies of a table that has any. */
const LOCKED = `
  SELECT n.nspname AS schema, c.relname AS name, CASE WHEN c.relkind = 'v' THEN pg_get_viewdef(c.oid) END AS definition
  FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
  WHERE c.oid IN (SELECT relation FROM pg_catalog.pg_locks WHERE pid = pg_backend_pid())
    AND c.relkind IN ('r', 'p', 'm', 'v') AND n.nspname NOT IN ('pg_catalog', 'information_schema')
    AND NOT row_security_active(c.oid)
  ORDER BY c.relkind = 'v', c.oid`;

/** The relations that this transaction has planned a query on. Copies share one schema, so namesakes are left out. */
export async function plannedRelations(client: Client): Promise<Relation[]> {
  const { rows } = await client.query<Relation>(LOCKED);
  return rows.filter(({ name }) => rows.filter((other) => other.name === name).length === 1);
}

/** A copy hides its original from an unqualified name. A qualified one has to be changed. */
export function onCopies(sql: string, relations: Relation[]): string {
  const tokens = tokenize(sql);
  const edits = tokens.flatMap((token, index) => {
    const next = tokens[index + 2];
    if (tokens[index + 1]?.code !== "." || !next) return [];
    const copied = relations.some(({ schema, name }) => schema === meaningOf(token) && name === meaningOf(next));
    return copied ? { ...token, text: "pg_temp" } : [];
  });
  return applyEdits(sql, edits);
}

/** Makes an empty temporary twin of each table, with its indexes, and of each view. */
export async function makeCopies(client: Client, relations: Relation[]): Promise<void> {
  const statements = relations.map(({ schema, name, definition }) =>
    definition === null
      ? `CREATE TEMP TABLE ${quoteName(name)} (LIKE ${quoteName(schema)}.${quoteName(name)} INCLUDING DEFAULTS INCLUDING GENERATED INCLUDING INDEXES);`
      : `CREATE TEMP VIEW ${quoteName(name)} AS ${onCopies(definition, relations)}`,
  );
  await client.query(statements.join("\n"));
}

/** Whether the node reads a temporary table, as those of `makeCopies` are. */
export function isOnCopy(node: PlanNode): boolean {
  return node.Schema?.startsWith("pg_temp") ?? false;
}

/** Runs `attempt` and takes back what it did. An error in it gives `undefined`. */
export async function tentatively<T>(client: Client, attempt: () => Promise<T>): Promise<T | undefined> {
  await client.query("SAVEPOINT attempt");
  const result = await attempt().catch(() => undefined);
  await client.query("ROLLBACK TO attempt; RELEASE attempt");
  return result;
}

/** The planner may prefer an index that does not serve to one that does. So it is asked again without the former. */
export async function explainOnCopies(client: Client, execution: Execution): Promise<Reading> {
  const first = await explainBoth(client, execution);
  if (first.scans.length === 0) return first;
  const retried = await tentatively(client, async () => {
    let reading = await explain(client, execution, "filter");
    for (let retry = 0; retry < RETRIES; retry++) {
      const drops = reading.scans.filter(isOnCopy).flatMap(dropIndexesOf);
      if (drops.length === 0) break;
      await client.query(drops.join(""));
      reading = await explain(client, execution, "filter");
    }
    return reading;
  });
  return retried && retried.scans.length < first.scans.length ? retried : first;
}

function dropIndexesOf(scan: PlanNode): string[] {
  const names = nodesOf(scan).flatMap((node) =>
    node["Node Type"] === "Bitmap Index Scan" ? quoteName(node["Index Name"]) : [],
  );
  return names.map(
    (name) => `ALTER TABLE ${tableOf(scan)} DROP CONSTRAINT IF EXISTS ${name}; DROP INDEX IF EXISTS pg_temp.${name};`,
  );
}
