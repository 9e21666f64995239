/** Each kind of change on a real server, with rows and without. The manual's table of verdicts is these. */
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import type { Provider } from "../../src/dependencies/dependency.js";
import { adviceOn } from "../../src/rules/migration-advice.js";
import { hazardsIn } from "../../src/upgrade/hazards.js";
import { blocksIn } from "../../src/upgrade/locks.js";
import { connect } from "../dependencies/postgres/support.js";
import { provide } from "../dependencies/support.js";
import { missing } from "../support/needs.js";

const SCHEMA = `
  CREATE TYPE mood AS ENUM ('good');
  CREATE TABLE users (id serial PRIMARY KEY, name varchar(50), age integer, mood mood);
  CREATE TABLE orders (id serial PRIMARY KEY, user_id integer, total integer);
  CREATE INDEX by_name ON users (name);
  CREATE TABLE events (at integer, note text) PARTITION BY RANGE (at);
  CREATE TABLE events_1 PARTITION OF events FOR VALUES FROM (0) TO (10);
  CREATE MATERIALIZED VIEW totals AS SELECT user_id, sum(total) FROM orders GROUP BY 1`;
const ROWS = `
  INSERT INTO users (name, age) VALUES ('a', 1), ('b', 2); INSERT INTO orders (user_id, total) VALUES (1, 5), (2, 6);
  INSERT INTO events VALUES (1, 'x'); ANALYZE`;

const AE = "ACCESS EXCLUSIVE";
const BRIEF = `waits for users ${AE}`;

/** The queries of a migration, and its verdicts. */
const CHANGES: [string | string[], string[]][] = [
  ["ALTER TABLE users ADD bio text", [BRIEF]],
  ["SET lock_timeout = '2s'; ALTER TABLE users ADD bio text", []],
  ["ALTER TABLE users ADD plan text NOT NULL DEFAULT 'free'", [BRIEF]],
  ["ALTER TABLE users ADD seen timestamptz DEFAULT now()", [BRIEF]],
  ["ALTER TABLE users ADD plan text NOT NULL DEFAULT 'free'; ALTER TABLE users ALTER plan DROP DEFAULT", [BRIEF]],
  ["ALTER TABLE users ADD token uuid DEFAULT gen_random_uuid()", [`rewrites users ${AE}`]],
  ["ALTER TABLE users ADD n serial", [`rewrites users ${AE}`]],
  ["ALTER TABLE users ADD twice integer GENERATED ALWAYS AS (age * 2) STORED", [`rewrites users ${AE}`]],
  ["ALTER TABLE users ALTER age TYPE bigint", [`rewrites users ${AE}`]],
  ["ALTER TABLE users ALTER name TYPE varchar(80)", [BRIEF]],
  ["ALTER TABLE users ALTER name TYPE text", [BRIEF]],
  ["ALTER TABLE users ALTER age SET NOT NULL", [`scans users ${AE}`]],
  ["ALTER TABLE users ADD CHECK (age > 0)", [`scans users ${AE}`]],
  [
    [
      "ALTER TABLE users ADD CONSTRAINT c CHECK (age IS NOT NULL) NOT VALID",
      "ALTER TABLE users VALIDATE CONSTRAINT c",
      "ALTER TABLE users ALTER age SET NOT NULL",
    ],
    [BRIEF],
  ],
  [
    "ALTER TABLE users ADD CONSTRAINT c CHECK (age > 0) NOT VALID; ALTER TABLE users VALIDATE CONSTRAINT c",
    [`scans users ${AE}`],
  ],
  ["ALTER TABLE orders ADD FOREIGN KEY (user_id) REFERENCES users", ["scans orders SHARE ROW EXCLUSIVE"]],
  [
    [
      "SET lock_timeout = 2000; ALTER TABLE orders ADD CONSTRAINT f FOREIGN KEY (user_id) REFERENCES users NOT VALID",
      "ALTER TABLE orders VALIDATE CONSTRAINT f",
    ],
    [],
  ],
  ["ALTER TABLE users ADD UNIQUE (age)", [`indexes users ${AE}`]],
  ["ALTER TABLE users ADD EXCLUDE (age WITH =)", [`indexes users ${AE}`]],
  [["CREATE UNIQUE INDEX CONCURRENTLY u ON users (age)", "ALTER TABLE users ADD UNIQUE USING INDEX u"], [BRIEF]],
  ["CREATE INDEX ON users (age)", ["indexes users SHARE"]],
  ["CREATE INDEX ON events (note)", ["indexes events SHARE"]],
  ["CREATE INDEX CONCURRENTLY ON users (age)", []],
  ["DROP INDEX by_name", [BRIEF]],
  ["DROP INDEX CONCURRENTLY by_name", []],
  ["REINDEX TABLE users", ["indexes users SHARE"]],
  ["REINDEX TABLE CONCURRENTLY users", []],
  ["VACUUM FULL users", [`rewrites users ${AE}`]],
  ["REFRESH MATERIALIZED VIEW totals", [`rewrites totals ${AE}`]],
  ["CREATE TABLE tags (id serial PRIMARY KEY, name text NOT NULL); CREATE UNIQUE INDEX ON tags (name)", []],
  [
    "CREATE TABLE tags (user_id integer); ALTER TABLE tags ADD FOREIGN KEY (user_id) REFERENCES users",
    ["waits for users SHARE ROW EXCLUSIVE"],
  ],
  ["ALTER TYPE mood ADD VALUE 'bad'", []],
  ["ALTER TABLE users ADD bio text; UPDATE users SET bio = name", [`scans users ${AE}`]],
  ["ALTER TABLE users ADD bio text; UPDATE orders SET total = total + 1", [`scans orders ${AE}`]],
  [
    "ALTER TABLE users ADD bio text; CREATE TABLE t (n integer); INSERT INTO t SELECT age FROM users",
    [`scans users ${AE}`],
  ],
  ["ALTER TABLE users ADD bio text; UPDATE users SET bio = 'x' WHERE id = 1", [BRIEF]],
  [["ALTER TABLE users ADD bio text", "UPDATE users SET bio = name"], [BRIEF]],
  ["SELECT count(*) FROM users; ALTER TABLE users ADD bio text", [BRIEF]],
  ["LOCK TABLE users IN EXCLUSIVE MODE; UPDATE users SET age = age + 1", ["scans users EXCLUSIVE"]],
  ["TRUNCATE orders", [`waits for orders ${AE}`, "emptied orders"]],
  ["DELETE FROM orders", ["emptied orders"]],
  ["DELETE FROM orders WHERE total > 5", []],
  ["CREATE TABLE old (LIKE orders); INSERT INTO old SELECT * FROM orders; DELETE FROM orders", []],
  ["DELETE FROM orders; INSERT INTO orders (total) VALUES (1)", []],
  ["ALTER TABLE users ADD bio text; UPDATE users SET bio = name WHERE id > 0 AND id <= 1000", [`scans users ${AE}`]],
  [
    "INSERT INTO users (age) VALUES (9); INSERT INTO orders (user_id) SELECT 1 / (currval('users_id_seq') = lastval())::int",
    [],
  ],
  [
    ["UPDATE users SET name = 'c'", "ALTER TABLE users DROP age, ADD age text"],
    [BRIEF, "loss users.age"],
  ],
  ["DROP TABLE events", []],
  ["ALTER TABLE users RENAME TO people; CREATE INDEX ON people (age)", [`indexes users ${AE}`]],
  ["SET session_replication_role = replica; CREATE INDEX ON users (age)", ["indexes users SHARE"]],
  ["ALTER TABLE users DROP age; ALTER TABLE users ADD age bigint", [BRIEF, "loss users.age"]],
  ["DROP TABLE users; CREATE TABLE users (id integer)", ["loss users"]],
  [
    [
      "ALTER TABLE users ADD big bigint",
      "UPDATE users SET big = age",
      "ALTER TABLE users DROP age; ALTER TABLE users RENAME big TO age",
    ],
    [BRIEF],
  ],
];

/** With rows, these fail outright. */
const ON_NO_ROWS: [string, string[]][] = [
  ["ALTER TABLE users ADD plan text NOT NULL", ["null users.plan"]],
  [
    "ALTER TABLE users ADD plan text; ALTER TABLE users ALTER plan SET DEFAULT '', ALTER plan SET NOT NULL",
    ["null users.plan"],
  ],
  ["ALTER TABLE users ADD plan text; UPDATE users SET plan = ''; ALTER TABLE users ALTER plan SET NOT NULL", []],
  ["ALTER TABLE users ADD code text DEFAULT 'x' UNIQUE", ["duplicate users.code"]],
  ["ALTER TABLE users ADD code text UNIQUE", []],
];

function using(entry: object, schema: string) {
  let provider: Provider;
  beforeAll(async () => {
    provider = await provide({ type: "postgres", ...entry });
    await provider.seed(async ({ fields }) => {
      const client = await connect(fields.url);
      await client.query(schema).finally(() => client.end());
    });
  });
  afterAll(() => provider?.close());
  return async (queries: string | string[]) => {
    const instance = await provider.open();
    try {
      const end = await instance.schema.watch();
      if (typeof end === "string") throw new Error(end);
      const client = await connect(instance.fields.url);
      for (const query of [queries].flat()) await client.query(query);
      await client.end();
      const migration = await end();
      if (typeof migration === "string") throw new Error(migration);
      const blocks = blocksIn(migration.steps, { dependency: "db", isLedger: () => false, isRoutine: () => false });
      return {
        blocks,
        locks: blocks.map(({ work, table, lock }) =>
          work ? `${work.kind} ${work.table} ${lock}` : `waits for ${table} ${lock}`,
        ),
        hazards: hazardsIn(migration, "db", () => false).map(
          ({ kind, table, column }) => `${kind} ${[table, column ?? []].flat().join(".")}`,
        ),
      };
    } finally {
      await instance.close();
    }
  };
}

describe.skipIf(missing("postgres")).each([
  ["a few rows", `${SCHEMA}; ${ROWS}`],
  ["no rows", SCHEMA],
])("on %s", (rows, schema) => {
  const migrate = using({ provider: "local" }, schema);

  test.each(CHANGES)("%s", async (queries, verdicts) => {
    const { locks, hazards } = await migrate(queries);
    expect([...locks, ...hazards]).toEqual(verdicts);
  });

  test("a DELETE that takes every row there is empties the table", async () => {
    const { hazards } = await migrate(["SELECT * FROM orders", "DELETE FROM orders WHERE id IN (1, 2)"]);
    expect(hazards).toEqual(rows === "no rows" ? [] : ["emptied orders"]);
  });

  if (rows === "no rows") {
    test.each(ON_NO_ROWS)("the catalog judges %s", async (query, hazards) => {
      expect((await migrate(query)).hazards).toEqual(hazards);
    });
  }

  test("the statement is picked out of a file, a block or a rebuild, with the one that took the lock", async () => {
    const { blocks } = await migrate([
      `-- not; this
       CREATE TABLE t (n integer); CREATE INDEX ON t (n); CREATE INDEX ON orders (total); COMMIT;
       ALTER TABLE users ADD bio text; UPDATE users SET bio = ';'`,
      `DO $$ BEGIN IF true THEN ALTER TABLE "events" ALTER note SET NOT NULL; END IF; END $$`,
      "CLUSTER orders USING orders_pkey",
    ]);
    expect(blocks.map(({ sql, lockedBy }) => [sql, lockedBy])).toEqual([
      ["CREATE INDEX ON orders (total)", undefined],
      ["UPDATE users SET bio = ';'", "ALTER TABLE users ADD bio text"],
      ['ALTER TABLE "events" ALTER note SET NOT NULL', undefined],
      ["CLUSTER orders USING orders_pkey", undefined],
    ]);
    expect(blocks.map(adviceOn)).toEqual(
      ["CONCURRENTLY", "Commit the statement", "NOT VALID", "pg_repack"].map((words) => expect.stringContaining(words)),
    );
  });
});

describe("on PGlite", () => {
  const migrate = using({ provider: "embedded" }, SCHEMA);

  test("locks are read as on a server", async () => {
    expect((await migrate("CREATE INDEX ON users (age); ALTER TABLE orders ADD CHECK (total > 0)")).locks).toEqual([
      "indexes users SHARE",
      `scans orders ${AE}`,
    ]);
  });
});
