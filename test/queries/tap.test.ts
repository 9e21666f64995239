import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { promisify } from "node:util";
import postgres from "postgres";
import { describe, expect, it, onTestFinished } from "vitest";
import { session, sharedInstance, value } from "../dependencies/postgres/support.js";
import { missing, pythonWith } from "../support/needs.js";

const SCHEMA = `
  CREATE TABLE parts (id bigserial PRIMARY KEY, code text, weight int);
  CREATE INDEX ON parts (code text_pattern_ops);
  CREATE SCHEMA old;
  CREATE TABLE old.parts (id bigint, code text, weight int);
  CREATE TABLE secrets (id int, tenant int);
  CREATE INDEX ON secrets (tenant);
  ALTER TABLE secrets ENABLE ROW LEVEL SECURITY;
  CREATE POLICY own ON secrets USING (tenant = current_setting('app.tenant')::int);
  CREATE ROLE tenant;
  GRANT SELECT ON secrets TO tenant;`;

const BY_ID = "SELECT * FROM parts WHERE id = $1";
const BY_WEIGHT = "SELECT * FROM parts WHERE weight = $1";

describe.skipIf(missing("postgres"))("the tap", () => {
  const db = sharedInstance({ provider: "local" }, SCHEMA);

  async function watch(work: () => unknown) {
    const stop = db().queries.watch();
    await work();
    return stop();
  }
  const summary = async (work: () => unknown) =>
    (await watch(work)).map(({ sql, count, verdict }) => [sql, count, verdict]);
  const verdicts = async (work: () => unknown) => (await watch(work)).map(({ verdict }) => verdict);

  it("reads pg: simple, extended, and prepared before the watch", async () => {
    const client = await session(db());
    const prepared = { name: "one", text: BY_WEIGHT, values: [1] };
    await client.query(prepared);
    const seen = await summary(async () => {
      await client.query("SELECT * FROM parts WHERE id = 1; SELECT ';'; SELECT * FROM parts WHERE id = 22");
      await client.query(BY_ID, [3]);
      await client.query(prepared);
    });
    expect(seen).toEqual([
      [BY_ID, 3, "indexed"],
      [BY_WEIGHT, 1, "unindexed"],
    ]);
  });

  it("reads postgres.js: pipelines, lists of any length, and cursors", async () => {
    const sql = postgres(String(db().fields.url), { max: 1 });
    onTestFinished(() => sql.end());
    const seen = await summary(async () => {
      await Promise.all([[1], [1, 2], [1, 2, 3]].map((ids) => sql`SELECT * FROM parts WHERE id IN ${sql(ids)}`));
      await sql`SELECT * FROM parts WHERE weight = ${1}`.cursor(() => {});
    });
    expect(seen).toEqual([
      ["SELECT * FROM parts WHERE id IN ($1)", 3, "indexed"],
      [BY_WEIGHT, 1, "unindexed"],
    ]);
  });

  it.skipIf(missing("psycopg"))("reads psycopg: binary values with their types, and a declared cursor", async () => {
    const script = `
import sys, decimal, psycopg
with psycopg.connect(sys.argv[1]) as db:
    for id in range(10): db.execute("SELECT * FROM parts WHERE id = %b", [id * 2**33])
    db.execute("SELECT code FROM parts WHERE id = %b", [decimal.Decimal(1)])
    with db.cursor("named") as cursor: cursor.execute("SELECT * FROM parts WHERE weight = %s", [1])`;
    expect(await summary(() => promisify(execFile)(pythonWith("psycopg"), ["-c", script, db().fields.url]))).toEqual([
      [BY_ID, 10, "indexed"],
      ["SELECT code FROM parts WHERE id = $1", 1, "unindexed"],
      [BY_WEIGHT, 1, "unindexed"],
    ]);
  });

  it("leaves out what touches no table of the user's", async () => {
    const client = await session(db());
    const sql = "BEGIN; SELECT 1; SHOW timezone; SELECT * FROM pg_class; SELECT * FROM generate_series(1, 2); COMMIT";
    expect(await watch(() => client.query(sql))).toEqual([]);
  });

  it("runs nothing twice, leaves nothing behind, and is not counted as the service", async () => {
    const client = await session(db());
    const relations = () => value(client, "SELECT count(*) FROM pg_class");
    const before = { relations: await relations(), connections: db().usage().connections };
    await watch(() => client.query("INSERT INTO parts (weight) SELECT count(*) + 70 FROM parts WHERE weight > 0"));
    expect((await client.query("SELECT id, (SELECT last_value FROM parts_id_seq) FROM parts")).rows).toEqual([
      { id: "1", last_value: "1" },
    ]);
    expect({ relations: await relations(), connections: db().usage().connections }).toEqual(before);
  });

  it("does not let one value's verdict stand for another kind of value", async () => {
    const client = await session(db());
    const like = (...patterns: (string | null)[]) =>
      verdicts(async () => {
        for (const pattern of patterns) await client.query("SELECT * FROM parts WHERE code LIKE $1", [pattern]);
      });
    expect(await like("a1%")).toEqual(["indexed"]);
    expect(await like(null, "b2%", "%3", "c4%")).toEqual(["unindexed"]);
    expect(await like("d5%")).toEqual(["indexed"]);
  });

  it("reuses a verdict until the schema changes", async () => {
    const [client, locker] = [await session(db()), await session(db())];
    const ask = (weight: number) =>
      verdicts(() => client.query("SELECT id FROM old.parts WHERE weight = $1", [weight]));
    expect(await ask(100)).toEqual(["unindexed"]);
    const stop = db().queries.watch();
    await client.query("SELECT id FROM old.parts WHERE weight = $1", [200]);
    await client.query("SELECT code FROM old.parts");
    // Under this lock nothing can be planned.
    await locker.query("BEGIN; LOCK old.parts");
    expect(await stop()).toMatchObject([
      { verdict: "unindexed" },
      { verdict: "unknown", reason: expect.stringContaining("lock timeout") },
    ]);
    await locker.query("CREATE INDEX ON old.parts (weight); COMMIT");
    expect(await ask(100)).toEqual(["indexed"]);
  });

  it.each([
    ["SET search_path = old, public", "RESET search_path"],
    ["SET SESSION search_path TO 'old'", "RESET ALL"],
    ["SET SCHEMA 'old'", "DISCARD ALL"],
    ["BEGIN; SET LOCAL search_path = old", "COMMIT"],
    ["SELECT pg_catalog.set_config('search_path', 'old', false)", "SET search_path = DEFAULT"],
  ])("follows %s and %s", async (set, unset) => {
    const client = await session(db());
    await client.query(set);
    expect(await watch(() => client.query(BY_ID, [1]))).toMatchObject([{ scans: [{ table: "old.parts" }] }]);
    await client.query(unset);
    expect(await verdicts(() => client.query(BY_ID, [1]))).toEqual(["indexed"]);
  });

  it("follows the search_path of the URL", async () => {
    const client = await session(db(), "&options=-c%20search_path%3Dold");
    expect(await verdicts(() => client.query(BY_ID, [1]))).toEqual(["unindexed"]);
  });

  it("plans under the session's role, so a row security policy counts", async () => {
    const client = await session(db());
    expect(await verdicts(() => client.query("SELECT * FROM secrets"))).toEqual(["unindexed"]);
    await client.query("SET ROLE tenant");
    await client.query("SELECT set_config($1, $2, false)", ["app.tenant", "7"]);
    expect(await verdicts(() => client.query("SELECT * FROM secrets"))).toEqual(["indexed"]);
  });

  it("gives the verdicts that the manual lists", async () => {
    const client = await session(db());
    await client.query("CREATE TABLE users (id int PRIMARY KEY, email text UNIQUE, name text, deleted_at date)");
    const listed = [...readFileSync("docs/queries.md", "utf8").matchAll(/^\| `(WHERE .*)` \| (\w+)/gm)];
    expect(listed.length).toBeGreaterThan(0);
    for (const [, clause, verdict] of listed) {
      const sql = `SELECT * FROM users ${clause.replace(/\$\d/g, "'a'")}`;
      expect(await verdicts(() => client.query(sql)), sql).toEqual([verdict === "scan" ? "unindexed" : verdict]);
    }
  });

  it("says why it cannot tell", async () => {
    const client = await session(db());
    const seen = await watch(async () => {
      await client.query("CREATE TEMP TABLE mine (id int); SELECT * FROM mine");
      await client.query("SELECT * FROM parts WHERE code = $1", ["x".repeat(2_000_000)]);
    });
    expect(seen.map(({ verdict, reason }) => [verdict, reason])).toEqual([
      ["unknown", 'relation "mine" does not exist'],
      ["unknown", "it is longer than 1 MiB"],
    ]);
  });
});
