import type { SchemaPart } from "../../model/migration.js";
import type { Schema } from "../schema.js";
import { readAsRoot } from "./admin.js";

/** Each gives a table, a name and a definition. Indexes and keys go by their columns, since tools make up their names. */
function partsOf(database: string): Record<string, string> {
  const from = (view: string): string => `FROM information_schema.${view} WHERE table_schema = '${database}'`;
  return {
    table: `table_name AS a, table_name AS b, table_type AS c ${from("tables")}`,
    column: `table_name AS a, concat(table_name, '.', column_name) AS b, concat_ws(' ', column_type, collation_name,
      if(is_nullable = 'NO', 'NOT NULL', NULL), concat('DEFAULT ', column_default), nullif(extra, '')) AS c ${from("columns")}`,
    index: `table_name AS a, concat(if(non_unique, '', 'UNIQUE '), 'ON ', table_name, ' (',
      group_concat(coalesce(column_name, '…') ORDER BY seq_in_index), ')') AS b, '' AS c
      ${from("statistics")} GROUP BY table_name, index_name, non_unique`,
    constraint: `table_name AS a, concat('FOREIGN KEY (', column_name, ') REFERENCES ', referenced_table_name, ' ON ', table_name) AS b,
      '' AS c ${from("key_column_usage")} AND referenced_table_name IS NOT NULL`,
  };
}

/** Of the provided server whose socket file is in `folder`. */
export function schemaOf(folder: string, database: string): Schema {
  const read = async ([kind, query]: [string, string]): Promise<SchemaPart[]> => {
    const rows = await readAsRoot(
      folder,
      `SELECT json_object('table', a, 'name', b, 'definition', c) FROM (SELECT ${query}) part`,
    );
    return rows.map((row): SchemaPart => ({ kind, ...JSON.parse(row) }));
  };
  return { describe: async () => (await Promise.all(Object.entries(partsOf(database)).map(read))).flat() };
}
