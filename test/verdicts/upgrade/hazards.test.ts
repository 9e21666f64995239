/** What a migration would do to rows that it did not meet. */
import { describe, expect, test } from "vitest";
import { driftBetween } from "../../../src/upgrade/drift.js";
import { hazardsIn, tablesThatMatter } from "../../../src/upgrade/hazards.js";
import { statement } from "./support.js";

const USERS = { name: "users", rows: 0, isEmpty: true, isReplaced: false };
const migration = (steps: unknown[], users = {}) => ({
  steps,
  tables: [
    { ...USERS, name: "other", rows: 2, isEmpty: false },
    { ...USERS, ...users },
  ],
});
const hazards = (steps: unknown[], users = {}) =>
  hazardsIn(migration(steps, users), "db", (sql) => sql === "TRUNCATE seeds").map(({ kind }) => kind);

const COLUMN = {
  table: "users",
  name: "age",
  isRequired: false,
  filling: "none",
  isUnique: false,
  isReplacement: false,
};
const alter = (column = {}, more = {}) =>
  statement("ALTER TABLE users", { newColumns: [{ ...COLUMN, ...column }], ...more });
const write = (verb: string, sql = `${verb} users`, table = "users", scanned = []) =>
  statement(sql, { writes: { table, verb }, scanned });
const read = (sql?: string, table = "users") => statement(sql, { scanned: [table] });

describe("a new column", () => {
  const [required, unique] = [alter({ isRequired: true }), alter({ isUnique: true, filling: "constant" })];
  const replaced = alter({ isReplacement: true });

  test.each([
    ["may be null", [alter()], 0, []],
    ["is required and has no default", [required], 0, ["null"]],
    ["is required and has one", [alter({ isRequired: true, filling: "constant" })], 0, []],
    ["is required, and real rows bore it", [required], 1, []],
    ["is required later", [alter(), required], 0, ["null"]],
    ["had a default when it was added", [alter({ filling: "constant" }), required], 0, []],
    ["is filled before that", [alter(), write("UPDATE"), required], 0, []],
    ["may be filled by a loop", [alter(), read(), required], 0, []],
    ["is filled too late", [required, write("UPDATE")], 0, ["null"]],
    ["is not filled by an insert", [alter(), write("INSERT"), required], 0, ["null"]],
    ["nor by another table's update", [alter(), write("UPDATE", "UPDATE other", "other"), required], 0, ["null"]],
    ["nor by the scan that checks it", [alter(), alter({ isRequired: true }, { scanned: ["users"] })], 0, ["null"]],
    ["is unique with one value for all", [unique], 1, ["duplicate"]],
    ["is so, and two rows bore it", [unique], 2, []],
    ["is unique and null", [alter({ isUnique: true })], 0, []],
    ["is unique once it is filled", [alter({ filling: "constant" }), write("UPDATE"), unique], 0, []],
    ["replaces one that was dropped", [replaced], 2, ["loss"]],
    [
      "replaces one that was copied",
      [read("SELECT 1", "other"), read("UPDATE users SET years = age"), replaced],
      2,
      [],
    ],
    ["replaces one that may have been", [read(), replaced], 2, []],
    ["replaces one, and another was copied", [read("UPDATE users SET a = b"), replaced], 2, ["loss"]],
    ["replaces one that is read too late", [replaced, read("SELECT age FROM users")], 2, ["loss"]],
    ["replaces one, and is required later", [replaced, alter({ isReplacement: true, isRequired: true })], 0, ["loss"]],
    [
      "replaces one that an update copied",
      [write("UPDATE", "UPDATE users SET years = age", "users", ["users"]), replaced],
      2,
      [],
    ],
    ["is one of two", [required, alter({ name: "city", isRequired: true })], 0, ["null", "null"]],
  ])("that %s", (_, steps, rows, expected) => {
    expect(hazards(steps, { rows })).toEqual(expected);
  });

  test("is named with the statement that would fail", () => {
    expect(hazardsIn(migration([required]), "db", () => false)).toEqual([
      { kind: "null", dependency: "db", table: "users", column: "age", sql: "ALTER TABLE users" },
    ]);
  });
});

describe("a table", () => {
  const [truncate, some] = [write("TRUNCATE"), write("DELETE", "DELETE FROM users WHERE old")];

  test.each([
    ["is truncated", [truncate], {}, ["emptied"]],
    ["loses all rows", [write("DELETE")], {}, ["emptied"]],
    ["loses some, and had none", [some], {}, []],
    ["loses some, which were all", [some], { rows: 1 }, ["emptied"]],
    ["is updated", [write("UPDATE")], {}, []],
    ["is filled again", [truncate], { isEmpty: false }, []],
    ["is not an old one", [write("TRUNCATE", "TRUNCATE new", "new")], {}, []],
    ["is emptied at every deploy", [write("TRUNCATE", "TRUNCATE seeds")], {}, []],
    ["is copied first", [write("INSERT", "INSERT INTO other", "other", ["users"]), truncate], {}, []],
    ["is moved by a delete elsewhere", [write("DELETE", "DELETE other WHERE a", "other", ["users"]), truncate], {}, []],
    ["is copied too late", [truncate, read("SELECT 1")], {}, ["emptied"]],
    [
      "is only read by a delete",
      [write("DELETE", "DELETE users WHERE old", "users", ["users"]), truncate],
      {},
      ["emptied"],
    ],
    ["is only read by an ORM", [statement("ALTER TABLE a -- create table"), read(), truncate], {}, ["emptied"]],
    ["is read into a new table", [statement("CREATE  TABLE people ()"), read(), truncate], {}, []],
    ["is dropped and made again", [], { isReplaced: true }, ["loss"]],
    ["is rebuilt from a copy", [read("INSERT INTO copy SELECT")], { isReplaced: true }, []],
  ])("that %s", (_, steps, users, expected) => {
    expect(hazards(steps, users)).toEqual(expected);
  });
});

test("the tables that matter are all that a migration reads, changes or rebuilds", () => {
  const steps = [statement("ALTER", { scanned: ["a"], rewritten: ["b"], indexed: ["c", "a"] }), write("UPDATE")];
  expect(tablesThatMatter(migration(steps))).toEqual(["a", "b", "c", "users"]);
});

describe("drift", () => {
  const part = (kind: string, name: string, definition = "", table = "users") => ({ kind, name, definition, table });
  const [table, age, index] = [part("table", "users"), part("column", "age", "int"), part("index", "age")];
  const text = part("column", "age", "text");

  test.each([
    ["none, in any order", [table, age], [age, table], []],
    ["another type", [table, age], [table, text], [{ fresh: age, migrated: text }]],
    ["a part on either side, sorted", [table, index], [table, age], [{ migrated: age }, { fresh: index }]],
    ["a missing table, which stands for its parts", [table, age, index], [], [{ fresh: table }]],
    ["a table that is left over", [], [table, age], [{ migrated: table }]],
    [
      "a table that differs, and its column",
      [table, age],
      [part("table", "users", "unlogged")],
      [{ fresh: age }, { fresh: table, migrated: part("table", "users", "unlogged") }],
    ],
    [
      "a function with a table's name",
      [part("function", "users"), age],
      [],
      [{ fresh: age }, { fresh: part("function", "users") }],
    ],
  ])("%s", (_, fresh, migrated, expected) => {
    expect(driftBetween(fresh, migrated, "db")).toEqual(expected.map((drift) => ({ dependency: "db", ...drift })));
  });
});
