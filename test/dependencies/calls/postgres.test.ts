import { execFile } from "node:child_process";
import { promisify } from "node:util";
import postgres from "postgres";
import { describe, expect, it, onTestFinished } from "vitest";
import { missing, pythonWith } from "../../support/needs.js";
import { connect, outcome, session, value } from "../postgres/support.js";
import { readLog } from "../support.js";
import { callConformance, nth, type Subject } from "./conformance.js";

const ADD = "INSERT INTO items VALUES ($1)";
const CLEAR = "CREATE TABLE IF NOT EXISTS items (item text UNIQUE DEFERRABLE INITIALLY DEFERRED); DELETE FROM items";

const says = (pattern: RegExp) => (call) => pattern.test(call.asked.sql ?? "");

const common = {
  entry: { type: "postgres", provider: "local" },
  isAdd: says(/^INSERT/),
  isCommit: says(/^commit/i),
  asked: { kind: "sql", sql: ADD, values: ["a"] },
  // Node reports a reset that comes right behind data as the end of the stream.
  errors: { error: /Input\/output error/, reset: /ECONNRESET|CONNECTION_CLOSED|terminated unexpectedly/ },
  blunderCode: "22012",
} as const;

function withPg(ask: (text: string, values?: string[]) => object): Subject["connect"] {
  return async ({ url }) => {
    const client = await connect(url);
    const run = (text: string, values?: string[]) => client.query(ask(text, values));
    return {
      add: (item) => run(ADD, [item]),
      items: async () => (await run("SELECT item FROM items")).rows.map(({ item }) => item),
      clear: () => client.query(CLEAR),
      blunder: () => run("SELECT 1 / 0"),
      async transact(items) {
        await run("BEGIN");
        try {
          for (const item of items) await run(ADD, [item]);
        } catch (error) {
          await run("ROLLBACK");
          throw error;
        }
        await run("COMMIT");
      },
      close: () => client.end(),
    };
  };
}

const simple = withPg((text, [item] = []) => ({ text: text.replace("$1", `'${item}'`) }));
const extended = withPg((text, values) => ({ text, values, queryMode: "extended" }));
const named = withPg((text, values) => ({ text, values, name: text }));

describe.skipIf(missing("postgres"))("pg, simple queries", () => {
  callConformance({ ...common, connect: simple, asked: { sql: "INSERT INTO items VALUES ('a')", values: [] } });
});

describe.skipIf(missing("postgres"))("pg, named statements", () => {
  callConformance({ ...common, connect: named });
});

describe("pg, on PGlite", () => {
  callConformance({ ...common, entry: { type: "postgres", provider: "embedded" }, connect: extended });
});

describe.skipIf(missing("postgres"))("postgres.js", () => {
  const { instance, trap } = callConformance({
    ...common,
    pipelines: true,
    async connect({ url }) {
      const sql = postgres(String(url), { max: 1, fetch_types: false, onnotice: () => {} });
      const add = (item: string) => sql`INSERT INTO items VALUES (${item})`;
      return {
        add,
        items: async () => (await sql`SELECT item FROM items`).map(({ item }) => item),
        clear: () => sql.unsafe(CLEAR),
        blunder: () => sql`SELECT 1 / ${0}::int`,
        async transact(items) {
          await sql`BEGIN`;
          try {
            for (const item of items) await add(item);
          } catch (error) {
            if (error instanceof postgres.PostgresError) await sql`ROLLBACK`;
            throw error;
          }
          await sql`COMMIT`;
        },
        close: () => sql.end({ timeout: 0 }),
      };
    },
  });

  it("counts a cursor as one call, and fails a COPY without losing count", async () => {
    const sql = postgres(String(instance().fields.url), { max: 1, fetch_types: false });
    onTestFinished(() => sql.end());
    const log = readLog(instance());
    await sql`SELECT generate_series(1, 5)`.cursor(2, () => {});
    trap("error", says(/^COPY/));
    expect(await outcome(sql`COPY items FROM STDIN`.writable())).toBe("58030");
    await sql`SELECT 1`;
    expect(log.calls.map((call) => call.outcome)).toEqual([
      { kind: "ok" },
      { kind: "error", code: "58030", message: expect.any(String) },
      { kind: "ok", answer: "SELECT 1" },
    ]);
  });
});

describe.skipIf(missing("postgres"))("pg, the extended protocol", () => {
  const { instance, trap, stored } = callConformance({ ...common, connect: extended });

  it("error: aborts the transaction, back to a savepoint if there is one", async () => {
    const client = await session(instance());
    const log = readLog(instance());
    trap("error", nth(2, common.isAdd));
    const fates = [];
    for (const [sql, ...values] of [
      ["BEGIN"],
      [ADD, "a"],
      ["SAVEPOINT s"],
      [ADD, "b"],
      ["SELECT 1"],
      ["ROLLBACK TO s"],
      ["COMMIT"],
    ]) {
      fates.push(await outcome(client.query(sql, values)));
    }
    expect([fates, await stored()]).toEqual([["ok", "ok", "ok", "58030", "25P02", "ok", "ok"], ["a"]]);
    expect(new Set(log.calls.slice(0, 7).map((call) => call.transaction))).toEqual(new Set([expect.any(String)]));
  });

  it("error: a COMMIT after a swallowed error is logged as the rollback that it is", async () => {
    const client = await session(instance());
    const log = readLog(instance());
    trap("error");
    await client.query("BEGIN");
    await outcome(client.query(ADD, ["a"]));
    await client.query("COMMIT");
    expect(log.calls.at(-1)?.outcome).toEqual({ kind: "ok", answer: "ROLLBACK" });
  });

  it("error: on BEGIN opens no transaction", async () => {
    const client = await session(instance());
    const log = readLog(instance());
    trap("error", says(/BEGIN/));
    expect(await outcome(client.query("/* traced */ BEGIN"))).toBe("58030");
    await client.query(ADD, ["a"]);
    expect(log.calls.map((call) => call.transaction)).toEqual([expect.any(String), undefined]);
    expect(await stored()).toEqual(["a"]);
  });

  it("reports a write as failed when its commit fails after it", async () => {
    const client = await session(instance());
    await client.query(ADD, ["a"]);
    const log = readLog(instance());
    expect(await outcome(client.query(ADD, ["a"]))).toBe("23505");
    expect(log.calls[0].outcome).toEqual({
      kind: "error",
      code: "23505",
      message: expect.stringContaining("duplicate key"),
    });
  });

  it("hold: the call has taken no lock and no snapshot yet", async () => {
    const [client, other] = [await session(instance()), await session(instance())];
    await client.query("BEGIN ISOLATION LEVEL REPEATABLE READ");
    const { caught, release } = trap("hold", says(/count/));
    const counted = value(client, { text: "SELECT count(*) FROM items WHERE item = $1", values: ["a"] });
    await caught;
    await other.query("BEGIN; LOCK items NOWAIT; INSERT INTO items VALUES ('a'); COMMIT");
    release();
    expect(await counted).toBe("1");
  });

  it.each([
    ["error", /58030/, []],
    ["cut", common.errors.reset, []],
    ["lost", common.errors.reset, ["3000000"]],
    ["hold", /^ok$/, ["3000000"]],
  ] as const)("%s: takes a call that is too long to read", async (way, fate, items) => {
    const client = await session(instance());
    const { caught, release } = trap(way);
    const call = outcome(client.query("INSERT INTO items VALUES (length($1))", ["x".repeat(3_000_000)]));
    expect((await caught)?.asked).toMatchObject({ values: undefined });
    release();
    expect([await call, await stored()]).toEqual([expect.stringMatching(fate), items]);
  });

  it("keeps count under a fault, whose own statements are no calls", async () => {
    const client = await session(instance());
    const log = readLog(instance());
    onTestFinished(() => instance().setFault(undefined));
    await instance().setFault({ kind: "read-only" });
    await outcome(client.query(ADD, ["a"]));
    trap("error", says(/SELECT/));
    await outcome(client.query("SELECT 1"));
    await instance().setFault(undefined);
    await client.query(ADD, ["a"]);
    expect(log.calls.map((call) => call.outcome)).toMatchObject([{ code: "25006" }, { code: "58030" }, { kind: "ok" }]);
  });

  describe.skipIf(missing("psycopg"))("libpq", () => {
    async function python(body: string) {
      const script = `
import sys, psycopg
db = psycopg.connect(sys.argv[1], autocommit=True)
try:
    ${body.trim().replaceAll("\n", "\n    ")}
    print("ok")
except psycopg.Error as error: print(error.sqlstate or "reset")`;
      return (await promisify(execFile)(pythonWith("psycopg"), ["-c", script, instance().fields.url])).stdout.trim();
    }

    it.each([
      ["error", "58030", ["ok", "error", "skipped"]],
      ["cut", "reset", ["ok", "skipped"]],
      ["lost", "reset", ["ok", "ok"]],
    ] as const)("%s: in a pipeline with one Sync, undoes the batch", async (way, fate, outcomes) => {
      const log = readLog(instance());
      trap(way, nth(2, common.isAdd));
      const batch = `
db.pgconn.enter_pipeline_mode()
for item in b"a", b"b", b"c": db.pgconn.send_query_params(b"${ADD}", [item])
db.pgconn.pipeline_sync()
for _ in range(6):
    result = db.pgconn.get_result()
    if result and result.error_message: raise psycopg.errors.error_from_result(result)`;
      expect([await python(batch), await stored()]).toEqual([fate, []]);
      expect(log.calls.filter(common.isAdd).map((call) => call.outcome?.kind)).toEqual(outcomes);
    });

    it("lost: lets a COPY send its data first", async () => {
      trap("lost", says(/^COPY/));
      const copy = 'with db.cursor().copy("COPY items FROM STDIN") as copy: copy.write("a\\nb\\n")';
      expect([await python(copy), await stored()]).toEqual(["reset", ["a", "b"]]);
    });
  });
});
