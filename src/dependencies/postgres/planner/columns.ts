import type { Client } from "pg";
import { outlineOf, type TableColumns, UNKNOWN_TABLE } from "../../../util/sql/outline.js";

/** A name with no schema is looked for as the statement's own would be, on the `search_path`. */
const COLUMNS = `
  SELECT (
    SELECT json_agg(a.attname) FROM pg_catalog.pg_attribute a
    JOIN pg_catalog.pg_class c ON c.oid = a.attrelid JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relname = wanted.name AND NOT a.attisdropped
      AND coalesce(n.nspname = wanted.schema, pg_table_is_visible(c.oid))
  ) AS columns
  FROM unnest($1::text[], $2::text[]) WITH ORDINALITY wanted (schema, name, position) ORDER BY position`;

/** The columns of each table that the statement names. With one table there is no doubt whose a column is. */
export async function columnsOfTables(client: Client, sql: string): Promise<TableColumns[] | undefined> {
  const tables = outlineOf(sql).tables.filter(({ name }) => name !== UNKNOWN_TABLE);
  if (tables.length < 2) return undefined;
  const wanted = [tables.map(({ schema }) => schema ?? null), tables.map(({ name }) => name)];
  const { rows } = await client.query<{ columns: string[] | null }>(COLUMNS, wanted);
  return tables.flatMap(({ schema, name }, index) => {
    const columns = rows[index]?.columns;
    return columns ? { schema, name, columns } : [];
  });
}
