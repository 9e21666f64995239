import type { LimitSize } from "../util/sql/limits.js";
import type { Outline, TableColumns } from "../util/sql/outline.js";

/** A table that a query reads without a usable index. */
export interface Scan {
  /** Schema-qualified. */
  table: string;
  /** The definitions of the indexes that it has. */
  indexes: string[];
  /** A `CREATE INDEX` that would serve, where one was found. */
  suggestion?: string;
}

/** A table of which a query reads one row. */
export interface LookUp {
  table: string;
  /** The names in the unique keys that are given a value. Empty if the value comes from a join. */
  by: string[];
}

/** One shape of statement that the service sent during a step. */
export interface Query {
  dependency: string;
  /** The shape: every value is a `$n`, and the same whatever the values were. */
  sql: string;
  /** How often it was sent. */
  count: number;
  verdict: "indexed" | "unindexed" | "unknown";
  /** Not empty when the verdict is `unindexed`. */
  scans: Scan[];
  /** Why the verdict is `unknown`. */
  reason?: string;
  /** The widest that its limit was sent with, if it has one. */
  limitSize?: LimitSize;
  /** Set if it gives few rows: a limit stops them, it gives one total, or it looks each up by a unique key. */
  isBounded?: true;
  /** Of a query that is not bounded as a whole. */
  lookUps?: LookUp[];
  /** For a statement with several tables, the columns of each. They tell whose an unqualified column is. */
  tables?: TableColumns[];
}

/** A query that is pinned by its whole text. `record` writes an `OutlinedQuery` in its place. */
export interface RecordedQuery {
  /** The statement's shape: every value is a `$n`. */
  sql: string;
  indexed: boolean;
}

/** A query that is pinned by its tables, filter columns and limit. */
export interface OutlinedQuery extends Outline {
  indexed: boolean;
  /** Unset for a limit that may have had any value. */
  limitSize?: LimitSize;
  /** A digest of the shape, so that no statement passes for a recorded scan only by having its outline. */
  fingerprint?: string;
}

/** An item of `recorded.queries`. */
export type QueryPin = OutlinedQuery | RecordedQuery;
