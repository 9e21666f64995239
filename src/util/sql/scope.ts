/** Traces a name in a statement, through aliases, subqueries and CTEs, to the columns of tables that it stands for. */

export interface TableName {
  /** As the statement gives it. `public` is left out. */
  schema?: string;
  name: string;
}

export interface Column {
  /** Unset if it may be that of several tables. */
  table?: TableName;
  name: string;
}

/** The columns that a table has, if they are known. */
export type Catalog = (table: TableName) => string[] | undefined;

/** What a subquery gives. */
export interface Rows {
  outputs: { name?: string; columns: Column[] }[];
  /** What it passes on whole, by a `*`. */
  starred: Source[];
  limit: boolean;
}

export type Source = { alias?: string } & ({ table: TableName } | { rows: Rows });

export interface Scope {
  sources: Source[];
  ctes: Map<string, Rows>;
  outer?: Scope;
}

export function cteNamed(name: string, scope: Scope | undefined): Rows | undefined {
  return scope && (scope.ctes.get(name) ?? cteNamed(name, scope.outer));
}

/** The source that qualifies a column: by its alias, or by a table's name with or without its schema. */
export function sourceNamed(qualifier: string[], scope: Scope | undefined): Source | undefined {
  if (!scope) return undefined;
  const named = scope.sources.filter(({ alias }) => alias === qualifier.at(-1));
  const inSchema = named.find((source) => "table" in source && (source.table.schema ?? "public") === qualifier.at(-2));
  return inSchema ?? named[0] ?? sourceNamed(qualifier, scope.outer);
}

/** The sources and all that they pass on whole, each once. */
function unfold(sources: Source[]): Source[] {
  const all = new Set(sources);
  for (const source of all) for (const inner of "rows" in source ? source.rows.starred : []) all.add(inner);
  return [...all];
}

/** `undefined` if none of the sources has the column. */
function columnsAmong(sources: Source[], name: string, catalog: Catalog): Column[] | undefined {
  const all = unfold(sources);
  const outputs = all.flatMap((source) => ("rows" in source ? source.rows.outputs : []));
  const named = outputs.filter((output) => output.name === name);
  if (named.length > 0) return named.flatMap(({ columns }) => columns);
  const tables = [...new Set(all.flatMap((source) => ("table" in source ? source.table : [])))];
  const owners = tables.filter((table) => catalog(table)?.includes(name) ?? true);
  if (owners.length > 1 && !owners.every(catalog)) return [{ name }];
  return owners.length > 0 ? owners.map((table) => ({ table, name })) : undefined;
}

export function columnsNamed(path: string[], scope: Scope | undefined, catalog: Catalog): Column[] {
  const name = path.at(-1) ?? "";
  if (path.length === 1) {
    return scope ? (columnsAmong(scope.sources, name, catalog) ?? columnsNamed(path, scope.outer, catalog)) : [];
  }
  const source = sourceNamed(path.slice(0, -1), scope);
  if (source && "table" in source) return [{ table: source.table, name }];
  return (source && columnsAmong([source], name, catalog)) ?? [];
}
