import type { Config } from "./config.js";

/** A table that a query reads without a usable index. */
export interface Scan {
  /** Schema-qualified. */
  table: string;
  /** The definitions of the indexes that it has. */
  indexes: string[];
  /** A `CREATE INDEX` that would serve, where one was found. */
  suggestion?: string;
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
}

/** One shape sent this often by one request is taken for a query in a loop. */
const REPEATS = 5;

/** Whether it looks like an N+1. */
export function isLoop({ count }: Query): boolean {
  return count >= REPEATS;
}

/** The query's scans of tables that are not under `allowScans`, which names them with or without schema and quotes. */
export function forbiddenScans({ dependency, scans }: Query, { dependencies }: Pick<Config, "dependencies">): Scan[] {
  const unquoted = (name: string): string => `.${name.replaceAll('"', "")}`;
  const allowed = dependencies.find(({ name }) => name === dependency)?.allowScans.map(unquoted) ?? [];
  return scans.filter(({ table }) => !allowed.some((name) => unquoted(table).endsWith(name)));
}
