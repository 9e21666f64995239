/** A database's schema, and what a migration did to it, as its server tells. Nothing here is redacted yet. */

/** A table, a column, an index and so on. */
export interface SchemaPart {
  /** `column`, `index`, `function`. */
  kind: string;
  /** The table that it is, or belongs to. With its schema, unless that is `public`. */
  table?: string;
  /** Tells it from others of its kind. An index or a constraint goes by what it is, since tools make up their names. */
  name: string;
  definition: string;
}

/** A column that the migration added to a table which existed. */
export interface NewColumn {
  table: string;
  name: string;
  isRequired: boolean;
  /** What the server gives the rows that are there: nothing, one value for all, or a value of its own to each. */
  filling: "none" | "constant" | "own";
  /** Whether a unique index covers it alone. */
  isUnique: boolean;
  /** Whether the table had a column of this name, which has been dropped. */
  isReplacement: boolean;
}

/** One statement of a migration. It tells only of tables that existed before. */
export interface MigrationStep {
  /** Unset for queries between two other steps, of which the server tells only what they read. */
  sql?: string;
  transaction: string;
  isDefinition: boolean;
  /** The table whose rows it adds, changes or removes. */
  writes?: { table: string; verb: "INSERT" | "UPDATE" | "DELETE" | "TRUNCATE" };
  /** The strongest lock that its transaction held on each table by its end, among those that stop writes. */
  locks: Record<string, BlockingLock>;
  /** Whether it would have stopped waiting for a lock. */
  hasTimeout: boolean;
  scanned: string[];
  rewritten: string[];
  indexed: string[];
  /** Those of the tables that it alters, as they are at its end. */
  newColumns: NewColumn[];
}

export type BlockingLock = "SHARE" | "SHARE ROW EXCLUSIVE" | "EXCLUSIVE" | "ACCESS EXCLUSIVE";

export interface OldTable {
  name: string;
  /** How many it held before, counted up to two. */
  rows: number;
  /** Whether it holds none now. */
  isEmpty: boolean;
  /** Whether it was dropped, and an empty one now has its name. */
  isReplaced: boolean;
}

export interface Migration {
  tables: OldTable[];
  /** Those that were committed, in order. */
  steps: MigrationStep[];
}
