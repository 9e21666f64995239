/**
 * What a statement asks for, without how it is worded. It is read from the text and not from a plan, which drops the
 * joins, partitions and conditions that the indexes, the values or the server's version make needless.
 */
import type { TableName } from "./scope.js";
import { StatementReader, WRITES } from "./statement.js";
import { treeOf } from "./tree.js";

export const VERBS = ["select", ...WRITES] as const;

/** The name under which columns are listed whose table cannot be told. No table can have it. */
export const UNKNOWN_TABLE = "";

export interface FilteredTable extends TableName {
  /** The columns in a `WHERE`, a `HAVING` or an `ON`, other than the keys that join tables. Sorted. */
  filters: string[];
}

export interface Outline {
  verb: (typeof VERBS)[number];
  /** The one that is written, and then the others by name. */
  tables: FilteredTable[];
  /** Whether a `LIMIT` or `FETCH` bounds the statement's rows. One that bounds a look-up for each row does not. */
  limit: boolean;
}

export interface TableColumns extends TableName {
  columns: string[];
}

export function isSameTable(a: TableName, b: TableName): boolean {
  return a.name === b.name && a.schema === b.schema;
}

/** Whether the two do the same kind of thing to some table, so that one may have become the other. */
export function isRelated(a: Outline, b: Outline): boolean {
  return a.verb === b.verb && a.tables.some((table) => b.tables.some((other) => isSameTable(table, other)));
}

function byName(a: TableName, b: TableName): number {
  return `${a.name}\0${a.schema ?? ""}` < `${b.name}\0${b.schema ?? ""}` ? -1 : 1;
}

/** `known` settles whose a column is, where the statement names several tables and does not say. */
export function outlineOf(sql: string, known: TableColumns[] = []): Outline {
  const reader = new StatementReader((table) => known.find((other) => isSameTable(table, other))?.columns);
  const { limit } = reader.read(treeOf(sql));
  const { write } = reader;
  const filtersOf = (table?: TableName): string[] =>
    [...new Set([...reader.filters].filter((column) => column.table === table).map(({ name }) => name))].sort();
  const others = reader.tables.filter((table) => table !== write?.table).sort(byName);
  const tables = [...(write ? [write.table] : []), ...others].map((table) => ({ ...table, filters: filtersOf(table) }));
  const unplaced = filtersOf(undefined);
  if (unplaced.length > 0) tables.push({ name: UNKNOWN_TABLE, filters: unplaced });
  return { verb: write?.verb ?? "select", tables, limit };
}
