/** One suite for the state of every server that firedrill starts. */

import { execFileSync } from "node:child_process";
import { dirname, join, resolve } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { CallLog } from "../../../src/dependencies/calls/log.js";
import type { Instance } from "../../../src/dependencies/dependency.js";
import { OwnConnection } from "../../../src/dependencies/postgres/own-connection.js";
import { PostgresState } from "../../../src/dependencies/postgres/state/state.js";
import { Child } from "../../../src/process/child.js";
import { freePort } from "../../../src/process/ports.js";
import { stringifyJson } from "../../../src/util/json.js";
import { folderWith } from "../../support/folder.js";
import { missing, which } from "../../support/needs.js";
import { eventually, open, provide } from "../support.js";
import { connect, session, sharedInstance, value } from "./support.js";

// Here a relay stands for a server that keeps its data between starts. One that really ran before is in elsewhere.test.ts.
vi.mock("../../../src/dependencies/postgres/age.js", async (original) => ({
  ...(await original<object>()),
  isOlderThan: async () => false,
}));

const SCHEMA = `
  CREATE SCHEMA "Odd ' schema";
  CREATE TABLE "Odd ' schema"."My ""T""" ("Key" text PRIMARY KEY, t integer, r integer);
  CREATE TABLE parents (id serial PRIMARY KEY, name text DEFAULT 'none', price numeric(6, 2) DEFAULT 1, made date DEFAULT now());
  CREATE TABLE children (id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY, parent integer REFERENCES parents ON DELETE CASCADE);
  CREATE TABLE keyless (a integer, b text);
  CREATE TABLE parted (id integer, region text, n integer, PRIMARY KEY (id, region)) PARTITION BY LIST (region);
  CREATE TABLE parted_eu PARTITION OF parted FOR VALUES IN ('eu');
  CREATE TABLE parted_us (n integer, region text NOT NULL, id integer NOT NULL);
  ALTER TABLE parted ATTACH PARTITION parted_us FOR VALUES IN ('us');
  CREATE TYPE mood AS ENUM ('calm');
  CREATE TABLE typed (id bigint PRIMARY KEY, doc jsonb, raw json, list integer[], bytes bytea, exact numeric, at timestamptz, mood mood);
  CREATE UNLOGGED TABLE counted (id integer PRIMARY KEY, n integer);
  CREATE FUNCTION count_up() RETURNS trigger LANGUAGE plpgsql AS
    'BEGIN UPDATE counted SET n = n + 1 WHERE id = NEW.id; RETURN NULL; END';
  CREATE TRIGGER "A first" AFTER INSERT ON counted FOR EACH ROW EXECUTE FUNCTION count_up();
  CREATE TABLE private (owner text, n integer);
  ALTER TABLE private ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
  CREATE POLICY own ON private USING (owner = current_user);
  CREATE ROLE tenant; GRANT ALL ON private TO tenant;
  CREATE TABLE wide (id integer PRIMARY KEY, n integer, note text);`;

async function rowsOf(instance: Instance, before: string, during: string | string[]) {
  const client = await session(instance);
  await client.query(before);
  const mark = await instance.state?.mark();
  for (const sql of [during].flat()) await client.query(sql).catch(() => client.query("ROLLBACK"));
  return mark ? ((await instance.state?.changesSince(mark))?.rows ?? []) : [];
}

async function linesOf(instance: Instance, before: string, during: string | string[]) {
  return (await rowsOf(instance, before, during)).map(({ table, kind, count, row, before: was }) =>
    [table.name, kind, count > 1 && `×${count}`, stringifyJson(row), kind === "changed" && stringifyJson(was)]
      .filter(Boolean)
      .join(" "),
  );
}

describe.each(["embedded", "local"] as const)("the state of %s Postgres", (provider) => {
  if (provider === "local" && missing("postgres")) return it.skip("needs a server", () => {});
  const instance = sharedInstance({ provider }, SCHEMA);

  it("puts back every kind of row, with no trigger firing, and the counters when asked", async () => {
    const own = await open({ type: "postgres", provider });
    const client = await session(own);
    await client.query(`${SCHEMA.replace(/CREATE ROLE.*/, "")}
      CREATE TABLE computed (id integer PRIMARY KEY, name text UNIQUE, size integer GENERATED ALWAYS AS (length(name)) STORED);
      INSERT INTO computed VALUES (1, 'a'), (2, 'bb'); INSERT INTO counted VALUES (1, 0);
      INSERT INTO parents (name) VALUES ('a'), ('b'); INSERT INTO children (parent) VALUES (1), (2);
      INSERT INTO keyless VALUES (1, 'x'), (1, 'x'), (2, NULL); INSERT INTO parted VALUES (1, 'eu', 1), (2, 'us', 2);
      INSERT INTO "Odd ' schema"."My ""T""" VALUES ('k', 1, 2);
      INSERT INTO typed VALUES (9007199254740993, '{"a":1.10}', '{ "b": 1 }', '{1,NULL}', '\\x00ff', 1.500, now(), 'calm')`);
    const tables = await own.state.tables();
    const dump = async () => {
      const rowsIn = (name: string) =>
        value(
          client,
          `SELECT array_agg(x::text ORDER BY x::text) FROM ${name.includes(".") ? `"Odd ' schema"."My ""T"""` : name} x`,
        );
      const all = [];
      for (const name of tables) all.push(await rowsIn(name));
      return all;
    };
    const [before, rewind] = [await dump(), await own.state.saveCounters()];
    let mark = await own.state.mark();
    for (const _ of [1, 2]) {
      await client.query(`
        DELETE FROM parents WHERE id = 1; INSERT INTO parents (name) VALUES ('c'); DELETE FROM counted; TRUNCATE typed;
        UPDATE computed SET name = 'ccc' WHERE id = 1; UPDATE computed SET name = 'a' WHERE id = 2;
        INSERT INTO keyless VALUES (1, 'x'); DELETE FROM keyless WHERE a = 2; UPDATE parted SET region = 'us', n = 5;
        UPDATE "Odd ' schema"."My ""T""" SET "Key" = 'l'`);
      expect(await dump()).not.toEqual(before);
      mark = await own.state.restore(mark);
      expect(await dump()).toEqual(before);
      expect((await own.state.changesSince(mark)).rows).toEqual([]);
    }
    await rewind();
    expect(await value(client, "INSERT INTO parents DEFAULT VALUES RETURNING id")).toBe(3);

    await client.query(`ALTER TABLE counted ENABLE ALWAYS TRIGGER "A first"; DELETE FROM counted`);
    await expect(own.state.restore(mark)).rejects.toThrow("could not be put back");
  });

  it.each([
    [
      "odd names",
      `INSERT INTO "Odd ' schema"."My ""T""" VALUES ('k', 1, 2)`,
      [`UPDATE "Odd ' schema"."My ""T""" SET t = 5`],
      [`Odd ' schema.My "T" changed {"Key":"k","t":5,"r":2} {"t":1}`],
    ],
    [
      "a cascade",
      "INSERT INTO parents VALUES (1, 'a', 2, '2001-01-01'); INSERT INTO children (parent) VALUES (1)",
      ["DELETE FROM parents"],
      ['children removed {"id":1,"parent":1}', 'parents removed {"id":1,"name":"a","price":2,"made":"2001-01-01"}'],
    ],
    [
      "what is undone",
      "",
      [
        "BEGIN; INSERT INTO keyless VALUES (1); ROLLBACK",
        "BEGIN; SAVEPOINT s; INSERT INTO keyless VALUES (2); ROLLBACK TO s; COMMIT",
        "INSERT INTO keyless VALUES (3)",
        "UPDATE keyless SET a = 4",
        "DELETE FROM keyless",
      ],
      [],
    ],
    [
      "equal rows with no key",
      "",
      ["INSERT INTO keyless VALUES (1, 'x'), (1, 'x')"],
      ['keyless added ×2 {"a":1,"b":"x"}'],
    ],
    [
      "one row with no key",
      "INSERT INTO keyless VALUES (9, 'y')",
      ["UPDATE keyless SET b = 'z' WHERE a = 9"],
      ['keyless changed {"a":9,"b":"z"} {"b":"y"}'],
    ],
    [
      "partitions",
      "INSERT INTO parted VALUES (1, 'eu', 0), (2, 'us', 0)",
      ["UPDATE parted SET n = id"],
      ['parted changed {"id":1,"region":"eu","n":1} {"n":0}', 'parted changed {"n":2,"region":"us","id":2} {"n":0}'],
    ],
    [
      "TRUNCATE",
      "",
      ["TRUNCATE parted"],
      ['parted removed {"id":1,"region":"eu","n":1}', 'parted removed {"n":2,"region":"us","id":2}'],
    ],
    [
      "every kind of value, whatever the session's settings",
      "SET timezone = 'Asia/Tokyo'; SET datestyle = 'SQL, DMY'; SET bytea_output = escape",
      [
        `INSERT INTO typed VALUES (9007199254740993, '{"a":[1]}', '"\\u0000"', '{1,NULL}', '\\x00ff', 0.10000000000000000001, '2001-02-03 09:00', 'calm')`,
      ],
      [
        'typed added {"id":9007199254740993,"doc":{"a":[1]},"raw":"\\u0000","list":[1,null],"bytes":"\\\\x00ff","exact":0.10000000000000000001,"at":"2001-02-03T00:00:00+00:00","mood":"calm"}',
      ],
    ],
    ["a trigger that changes its own row", "", ["INSERT INTO counted VALUES (1, 0)"], ['counted added {"id":1,"n":1}']],
    [
      "a replica's session",
      "SET session_replication_role = replica",
      ["INSERT INTO counted VALUES (2, 0)"],
      ['counted added {"id":2,"n":0}'],
    ],
    [
      "row-level security",
      "SET ROLE tenant",
      ["INSERT INTO private VALUES ('tenant', 1)"],
      ['private added {"owner":"tenant","n":1}'],
    ],
    [
      "a table that is made meanwhile",
      "",
      [
        "CREATE TABLE late (a integer); INSERT INTO late VALUES (1)",
        "ALTER TABLE late ADD b text; UPDATE late SET b = 'x'",
      ],
      ['late added {"a":1,"b":"x"}'],
    ],
    [
      "a table that is altered first",
      "",
      ["ALTER TABLE late RENAME a TO c; ALTER TABLE late DROP b; UPDATE late SET c = 2"],
      ['late changed {"c":2} {"c":1}'],
    ],
  ])("reads %s", async (_, before, during, lines) => {
    expect(await linesOf(instance(), before, during)).toEqual(lines);
  });

  it("knows keys, defaults and what the server makes up", async () => {
    const rows = await rowsOf(
      instance(),
      "",
      "INSERT INTO parents (id) VALUES (7); INSERT INTO children (parent) VALUES (7)",
    );
    expect(rows.flatMap(({ table }) => table.columns.map((column) => Object.values(column)))).toEqual([
      ["id", true, true, null],
      ["parent", false, false, null, "parents"],
      ["id", true, true, null],
      ["name", false, false, "none"],
      ["price", false, false, 1],
      ["made", false, false, null],
    ]);
  });

  it("counts every row of a large change, and keeps few", async () => {
    const rows = await rowsOf(
      instance(),
      "INSERT INTO wide SELECT generate_series(1, 3000), 0",
      "UPDATE wide SET n = 1, note = CASE WHEN id = 2999 THEN repeat('x', 100000) END",
    );
    expect(rows.reduce((sum, { count }) => sum + count, 0)).toBe(3000);
    expect(rows.length).toBeLessThan(110);
    expect(rows.at(-1)?.row.note).toMatch(/^\(100000 bytes, sha256 /);
  });

  it("says so when the triggers were turned off, and then reads again", async () => {
    const muted = "ALTER TABLE wide DISABLE TRIGGER ALL; DELETE FROM wide; ALTER TABLE wide ENABLE TRIGGER ALL";
    await expect(rowsOf(instance(), "", muted)).rejects.toThrow("the triggers of public.wide were turned off");
    expect(await linesOf(instance(), "", "INSERT INTO wide VALUES (1)")).toHaveLength(1);
  });

  it("names a table whose columns changed after a write, and not its rows", async () => {
    await expect(
      rowsOf(instance(), "", ["INSERT INTO keyless VALUES (1, 'secret')", "ALTER TABLE keyless ADD c text"]),
    ).rejects.toThrow(/^the columns of keyless changed after rows had been written to it$/);
  });

  it("shows nothing of itself where tools look", async () => {
    await instance().state?.mark();
    const client = await session(instance());
    const seen = await value(
      client,
      `SELECT array_agg(name) FROM (
        SELECT tgname::text FROM pg_trigger WHERE NOT tgisinternal UNION SELECT trigger_name::text FROM information_schema.triggers
        UNION SELECT relname::text FROM pg_stat_user_tables WHERE relname LIKE '%log%' UNION SELECT evtname::text FROM pg_event_trigger
      ) found (name)`,
    );
    expect(seen).toEqual(["A first"]);
  });
});

describe.skipIf(missing("postgres"))("on a real server", () => {
  const bin = () => dirname(execFileSync("realpath", [which("initdb") ?? ""], { encoding: "utf8" }).trim());

  it("gives a transaction to the reading in which it commits", async () => {
    const instance = await open({ type: "postgres", provider: "local" });
    const [client, state] = [await session(instance), instance.state];
    await client.query("CREATE TABLE t (n integer)");
    const mark = await state.mark();
    await client.query("BEGIN; INSERT INTO t VALUES (1)");
    const first = await state.changesSince(mark);
    await client.query("COMMIT");
    expect([first.rows.length, (await state.changesSince(first.until)).rows.length]).toEqual([0, 1]);
  });

  it("leaves a dump as it was", async () => {
    const instance = await open({ type: "postgres", provider: "local" });
    await (await session(instance)).query(SCHEMA);
    const url = new URL(String(instance.fields.url));
    url.port = String(instance.upstream?.port);
    const dump = () =>
      execFileSync(join(bin(), "pg_dump"), [url.href], { encoding: "utf8" }).replace(/^\\(un)?restrict.*/gm, "");
    const before = dump();
    await instance.state?.mark();
    expect(dump()).toBe(before);
  });

  /** A `start` command that leads to a server whose data outlasts it. */
  async function lasting(login = "") {
    const real = await open({ type: "postgres", provider: "local" });
    const admin = await session(real);
    await admin.query("CREATE TABLE t (n integer); CREATE ROLE plain LOGIN PASSWORD 'pw'");
    const relay = `const net = require("net"); net.createServer((a) => {
      const b = net.connect(${real.upstream?.port}, "127.0.0.1"); a.on("error", () => {}).pipe(b).on("error", () => {}).pipe(a);
    }).listen(process.env.PORT, "127.0.0.1")`;
    const url = login ? String(real.fields.url).replace(/\/\/.*@/, `//${login}@`) : String(real.fields.url);
    const provider = await provide(
      { type: "postgres", start: "exec node relay.cjs", url },
      { root: folderWith({ "relay.cjs": relay }) },
    );
    return { admin, instance: await provider.open() };
  }

  it("reads a started server, and leaves nothing in it", async () => {
    const { admin, instance } = await lasting();
    const lines = await linesOf(instance, "", "INSERT INTO t VALUES (1)").finally(() => instance.close());
    expect(lines).toEqual(['t added {"n":1}']);
    const leftovers =
      "SELECT (SELECT count(*) FROM pg_trigger) + (SELECT count(*) FROM pg_class WHERE relname LIKE '%row_log%')";
    expect(await value(admin, leftovers)).toBe("0");
  });

  it("takes a restart of the server for no reading, and reads again after it", async () => {
    const folder = folderWith();
    const serve = () =>
      new Child([process.execPath, "--liftoff-only", resolve("dist/dependencies/postgres/embedded/server.main.js")], {
        cwd: folder,
        env: { PORT: String(port), PASSWORD: "pw" },
      });
    const port = await freePort();
    let server = serve();
    onTestFinished(() => server.stop(0));
    const url = `postgres://postgres:pw@127.0.0.1:${port}/postgres`;
    const run = (sql: string) =>
      eventually(() => connect(url)).then((client) => client.query(sql).finally(() => client.end()));
    await run("CREATE TABLE t (n integer)");
    const connection = new OwnConnection((settings) => connect({ connectionString: url, ...settings }));
    onTestFinished(() => connection.close());
    const state = new PostgresState("db", connection, new CallLog("db", []), async () => false);
    const before = await state.mark();
    await server.stop(30_000);
    server = serve();
    await run("INSERT INTO t VALUES (1)");
    await expect(state.changesSince(before)).rejects.toThrow("the server was restarted");
    const after = await state.mark();
    await run("INSERT INTO t VALUES (2)");
    expect((await state.changesSince(after)).rows.map(({ row }) => row)).toEqual([{ n: 2 }]);
  });

  it("does not read as a login that is no superuser, or another database than the url's", async () => {
    const plain = await lasting("plain:pw");
    await expect(plain.instance.state?.mark().finally(() => plain.instance.close())).rejects.toThrow(
      "not a superuser's",
    );

    const instance = await open({ type: "postgres", provider: "local" });
    const mark = await instance.state.mark();
    const other = await connect(String(instance.fields.url).replace(/app_\d+/, "postgres"));
    await other.query("SELECT 1").finally(() => other.end());
    expect((await instance.state.changesSince(mark)).unseen).toContain('the service uses the database "postgres"');
  });
});
