/** Which statements of a migration keep writes waiting. */
import { expect, test } from "vitest";
import { blocksIn } from "../../../src/upgrade/locks.js";
import { statement } from "./support.js";

const context = { dependency: "db", isLedger: (table) => table === "ledger", isRoutine: (sql) => sql.includes("seed") };

function locking(sql: string | undefined, tables: string, more = {}) {
  return statement(sql, { locks: Object.fromEntries(tables.split(" ").map((table) => [table, "SHARE"])), ...more });
}
const scans = (...scanned: string[]) => ({ scanned });
const TIMED = { hasTimeout: true };

test.each([
  ["a lock with no timeout", [locking("ALTER", "a")], ["ALTER: a waits"]],
  ["a lock with one", [locking("ALTER", "a", TIMED)], []],
  ["a lock that is held already", [locking("ALTER", "a", TIMED), locking("DROP", "a")], []],
  [
    "a lock that is taken anew",
    [locking("ALTER", "a", TIMED), locking("DROP", "a", { transaction: "2" })],
    ["DROP: a waits"],
  ],
  ["two locks on one table", [locking("ALTER", "a"), locking("DROP", "a", { transaction: "2" })], ["ALTER: a waits"]],
  ["a lock of every deploy's", [locking("ALTER seed", "a")], []],
  ["the tool's own table", [locking("ALTER", "ledger", scans("ledger"))], []],
  ["a scan with no lock", [statement("SELECT", scans("a"))], []],
  ["a scan under a lock, timeout or not", [locking("ALTER", "a", { ...scans("a"), ...TIMED })], ["ALTER: a scans a"]],
  ["an index", [locking("CREATE", "a", { ...scans("a"), indexed: ["a"] })], ["CREATE: a indexes a"]],
  ["a rewrite", [locking("ALTER", "a", { indexed: ["a"], rewritten: ["a"] })], ["ALTER: a rewrites a"]],
  [
    "a scan under an earlier lock",
    [locking("ALTER", "a"), locking("UPDATE", "a", scans("a"))],
    ["UPDATE: a scans a since ALTER"],
  ],
  ["a scan of another table", [locking("ALTER", "a", scans("ledger", "b"))], ["ALTER: a scans b"]],
  ["a scan of the tool's table", [locking("ALTER", "a", scans("ledger"))], ["ALTER: a waits"]],
  ["a second table that waits for the first", [locking("ALTER", "a b", scans("c", "b"))], ["ALTER: b scans b"]],
  ["a scan of each of two", [locking("ALTER", "a b", scans("a", "b"))], ["ALTER: a scans a", "ALTER: b scans b"]],
  ["a seed's scan", [locking("INSERT seed", "a", scans("a"))], []],
  ["a routine definition's scan", [locking("ALTER seed", "a", scans("a"))], ["ALTER seed: a scans a"]],
  ["a query with no name", [locking(undefined, "a", scans("a"))], ["undefined: a scans a"]],
  [
    "one that leads up to a statement",
    [locking(undefined, "a", scans("a")), locking("UPDATE", "a", scans("a"))],
    ["UPDATE: a scans a"],
  ],
  [
    "slow work before brief locks",
    [locking("DROP", "b"), locking("ALTER", "a", scans("a"))],
    ["ALTER: a scans a", "DROP: b waits"],
  ],
])("%s", (_, steps, expected) => {
  const told = blocksIn(steps, context).map(
    ({ sql, table, work, lockedBy }) =>
      `${sql}: ${table} ${work ? `${work.kind} ${work.table}` : "waits"}${lockedBy ? ` since ${lockedBy}` : ""}`,
  );
  expect(told).toEqual(expected);
});
