/** Reads the columns that are named as secrets, on a connection of firedrill's own. */
import type { Client, ClientConfig } from "pg";
import { codeOf, messageOf } from "../../core/errors.js";
import type { ColumnTest, StoredSecret, StoredSecrets } from "../../model/exposure.js";
import { describeDuration } from "../../util/duration.js";
import { disconnect } from "./client.js";

/** On PGlite an open transaction of the service's holds the only backend, and no setting ends that wait. */
const DEADLINE_MS = 3000;
const VALUES_PER_COLUMN = 10_000;
const VALUE_BYTES = 8192;

/** With `row_security` off, a policy that would hide rows gives an error, and so is not mistaken for an empty table. */
const BEGIN = `BEGIN READ ONLY; SET LOCAL lock_timeout = 500; SET LOCAL statement_timeout = ${DEADLINE_MS};
  SET LOCAL row_security = off; SET LOCAL search_path = pg_catalog`;

/** Views and foreign tables are left out: to read one is to run the user's code, or to call another server. */
const COLUMNS = `
  SELECT n.nspname AS schema, c.relname AS table, a.attname AS name, format('%I.%I', n.nspname, c.relname) AS from,
    quote_ident(a.attname) AS quoted, e.typname = 'bytea' AS "isBinary", t.typcategory = 'A' AS "isList"
  FROM pg_attribute a
  JOIN pg_class c ON c.oid = a.attrelid
  JOIN pg_namespace n ON n.oid = c.relnamespace
  JOIN pg_type t ON t.oid = a.atttypid
  JOIN pg_type e ON e.oid = CASE t.typcategory WHEN 'A' THEN t.typelem ELSE t.oid END
  WHERE c.relkind = 'r' AND a.attnum > 0 AND NOT a.attisdropped AND n.nspname !~ '^(pg_|information_schema$)'
    AND (e.typcategory = 'S' OR e.typname IN ('bytea', 'uuid'))
  ORDER BY 1, 2, a.attnum`;

interface Column {
  schema: string;
  table: string;
  name: string;
  from: string;
  quoted: string;
  isBinary: boolean;
  isList: boolean;
}

/** Each in a transaction of its own, so that no lock is kept while another is waited for. */
async function select<Row extends object>(client: Client, sql: string): Promise<Row[]> {
  try {
    await client.query(BEGIN);
    return (await client.query<Row>(sql)).rows;
  } finally {
    await client.query("ROLLBACK");
  }
}

function valuesOf({ from, quoted, isBinary, isList }: Column): string {
  const value = isBinary ? "encode(v, 'hex')" : "v::text";
  return `SELECT ${value} AS value FROM (SELECT ${isList ? `unnest(${quoted})` : quoted} AS v FROM ONLY ${from}) AS stored
    WHERE octet_length(${value}) BETWEEN 1 AND ${VALUE_BYTES} LIMIT ${VALUES_PER_COLUMN + 1}`;
}

/** How a response may spell the value. Go and Java send bytes as base64. */
function spellings(value: string, { isBinary }: Column): string[] {
  if (!isBinary) return [value];
  const bytes = Buffer.from(value, "hex");
  return [value, bytes.toString("base64"), bytes.toString("base64url"), bytes.toString()];
}

async function readColumns(
  client: Client,
  isSecret: ColumnTest,
  values: StoredSecret[],
  gaps: string[],
): Promise<void> {
  const columns = await select<Column>(client, COLUMNS);
  for (const one of columns.filter(({ table, name }) => isSecret(table, name))) {
    const column = [...(one.schema === "public" ? [] : [one.schema]), one.table, one.name].join(".");
    try {
      const rows = await select<{ value: string }>(client, valuesOf(one));
      if (rows.length > VALUES_PER_COLUMN) gaps.push(`${column} has more than ${VALUES_PER_COLUMN} values`);
      for (const row of rows) for (const value of spellings(row.value, one)) values.push({ column, value });
    } catch (error) {
      // Only the server's own errors have a code, and leave the connection of use.
      if (codeOf(error) === undefined) throw error;
      gaps.push(`${column} could not be read (${messageOf(error)})`);
    }
  }
}

/** What could be read by the deadline, and why that is not all. */
export async function readSecrets(
  isSecret: ColumnTest,
  connect: (limits: ClientConfig) => Promise<Client>,
): Promise<StoredSecrets> {
  const values: StoredSecret[] = [];
  const gaps: string[] = [];
  const deadline = AbortSignal.timeout(DEADLINE_MS);
  try {
    const client = await connect({ connectionTimeoutMillis: DEADLINE_MS });
    const close = (): void => disconnect(client);
    deadline.addEventListener("abort", close);
    try {
      deadline.throwIfAborted();
      await readColumns(client, isSecret, values, gaps);
    } finally {
      deadline.removeEventListener("abort", close);
      close();
    }
  } catch (error) {
    const late = `it did not answer in ${describeDuration(DEADLINE_MS)}, as when the service keeps a transaction open`;
    gaps.unshift(deadline.aborted ? late : messageOf(error));
  }
  return { values, gap: gaps[0] };
}
