import type { Client } from "pg";
import type { Scan } from "../../../model/query.js";
import { quoteName } from "../sql/quote.js";
import { candidatesFor } from "./candidates.js";
import { explainOnCopies, isOnCopy, type Relation, tentatively } from "./copies.js";
import { type Execution, explain, type Reading } from "./explain.js";
import { type PlanNode, tableOf } from "./plan.js";

const DESCRIBE = `
  SELECT format('%I.%I', n.nspname, c.relname) AS table,
    ARRAY(SELECT pg_get_indexdef(indexrelid) FROM pg_catalog.pg_index WHERE indrelid = c.oid AND indisvalid ORDER BY 1) AS indexes
  FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
  WHERE n.nspname = $1 AND c.relname = $2`;

/** The real table behind a scan, with its indexes. */
export async function describeScan(client: Client, scan: PlanNode, relations: Relation[] = []): Promise<Scan> {
  const name = scan["Relation Name"];
  const schema = isOnCopy(scan) ? relations.find((relation) => relation.name === name)?.schema : scan.Schema;
  const { rows } = await client.query<Scan>(DESCRIBE, [schema, name]);
  return rows[0] ?? { table: `${quoteName(schema)}.${quoteName(name)}`, indexes: [] };
}

/** One scan for each table. */
export function byTable(scans: PlanNode[]): PlanNode[] {
  return scans.filter((scan, index) => scans.findIndex((other) => tableOf(other) === tableOf(scan)) === index);
}

function create(table: string, indexes: string[]): string {
  return indexes.map((index) => `CREATE INDEX ON ${table} ${index};`).join(" ");
}

/** Describes each scan, with the first index that is seen to remove it when made on the table's copy. */
export async function advise(
  client: Client,
  execution: Execution,
  reading: Reading,
  relations: Relation[],
): Promise<Scan[]> {
  const advice: Scan[] = [];
  const sorted = await tentatively(client, async () => {
    await client.query("SET LOCAL enable_seqscan = on");
    return (await explain(client, execution, "filter")).plan;
  });
  let left = reading.scans.length;
  for (const node of byTable(reading.scans)) {
    const scan = await describeScan(client, node, relations);
    advice.push(scan);
    for (const indexes of isOnCopy(node) ? candidatesFor(node, reading.plan, sorted ?? reading.plan) : []) {
      const after = await tentatively(client, async () => {
        await client.query(create(tableOf(node), indexes));
        return (await explainOnCopies(client, execution)).scans;
      });
      if (!after || after.length >= left || after.some((other) => tableOf(other) === tableOf(node))) continue;
      // It stays, because the next table's index may serve only beside it.
      await client.query(create(tableOf(node), indexes));
      left = after.length;
      scan.suggestion = create(scan.table, indexes);
      break;
    }
  }
  return advice;
}
