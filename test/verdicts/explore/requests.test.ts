/** What a request or a call is there for. */
import { describe, expect, test } from "vitest";
import { changesSchema, nameOfCall } from "../../../src/explore/call-name.js";
import { grownCalls } from "../../../src/explore/growth.js";
import { isHarmless } from "../../../src/explore/harmless.js";
import { canBeSentAt } from "../../../src/explore/names-used.js";
import { asksForRemoval, isRead, operationOf, stakeWithin } from "../../../src/explore/operation.js";
import { variationsOf } from "../../../src/explore/variations.js";
import { answer, callTo, request, run, sql, times } from "../support.js";

const statement = (text?: string) => ({ kind: "sql", sql: text, values: [] });
const command = (name: string, more = {}) => ({ kind: "command", name, args: [], ...more });

describe("what may reach a server that firedrill did not start", () => {
  const READS =
    "GET MGET HGET HGETALL TTL PTTL SMEMBERS LRANGE ZRANGE ZRANGEBYSCORE ZREVRANGE ZREVRANGEBYLEX SCAN HSCAN find";
  const WRITES = "SET GETDEL GETSET HSET DEL FLUSHALL EVAL insert findAndModify FORGET";

  test.each([
    ...READS.split(" ").map((name) => command(name)),
    command("GetObject", { isWrite: false }),
    { kind: "http", method: "GET", path: "/a" },
    statement("SELECT count(*), current_setting('a'), json_agg(b), to_json(c), to_jsonb(c) FROM a WHERE id IN (1)"),
    statement("SELECT json_build_object(1), jsonb_each(a), pg_is_in_recovery(), (1 + (2))"),
    statement("BEGIN; SHOW a; COMMIT"),
    statement("/* a */ SELECT 1 FROM a /* b */ FOR UPDATE"),
    statement("SET search_path TO global; SELECT jsonb_pretty(a #> '{b}')"),
    statement("SET NAMES utf8mb4; SET search_path = a; START TRANSACTION; RESET ALL; SELECT pg_catalog.version()"),
    command("CLIENT", { args: ["SETINFO", "LIB-NAME", "a"] }),
  ])("%j may", (asked) => {
    expect(isHarmless(asked)).toBe(true);
  });

  test.each([
    ...WRITES.split(" ").map((name) => command(name)),
    command("GET", { isWrite: true }),
    command("CLIENT", { args: ["KILL", "TYPE", "normal"] }),
    command("CLIENT", { args: ["PAUSE", "9000"] }),
    { kind: "http", method: "POST", path: "/a" },
    { kind: "mail" },
    statement(undefined),
    ...[
      "SELECT 1; UPDATE a SET n = 1",
      "SELECT 1; SELECT 1; SELECT 1; DROP TABLE a",
      "WITH a AS (DELETE FROM b RETURNING 1) SELECT 1",
      "SELECT * INTO b FROM a",
      "SELECT nextval('a')",
      'SELECT "charge"(1)',
      "SELECT count_visit(1)",
      "SELECT discount(1)",
      "TRUNCATE a",
      "CALL a",
      "SETUP a",
      "APPEND a",
      "SET PASSWORD = 'a'",
      "SET GLOBAL read_only = 1",
      "SET a = 1, @@global.read_only = 1",
      "SET STATEMENT a = 1 FOR DROP TABLE b",
      "RESET MASTER",
      "START REPLICA",
      "BEGIN NOT ATOMIC DROP TABLE a; END",
      "COMMIT PREPARED 'a'",
      "SELECT json_save(1)",
      "SELECT `purge_old`()",
      "SELECT 'it\\'s', purge_old()",
      "SELECT 1 # it's\n; DELETE FROM t",
      "SELECT NEXT VALUE FOR s",
      "SELECT current_bump(1)",
      "SELECT app.count(1)",
      "SELECT 1 /*!; DELETE FROM a */",
      "/* route: /files/* */ DELETE FROM a",
      "WITH a AS (SELECT 1) UPDATE `2fa_codes` SET n = 1",
    ].map(statement),
    ...["DELETE FROM a", "UPDATE a SET n = 1", "DROP TABLE a"].map((write) =>
      statement(`SELECT '${"a".repeat(20_000)}'; ${write}`),
    ),
  ])("call %# may not", (asked) => {
    expect(isHarmless(asked)).toBe(false);
  });
});

test.each([
  [{ kind: "http", method: "POST", path: "/a/17?b=1" }, false, "POST /a/*", true],
  [{ kind: "mail" }, false, "MAIL", true],
  [command("find"), true, "find", true],
  [statement(undefined), false, "a long statement", true],
  [statement("BEGIN; SET a = 1; SELECT 1; COMMIT"), false, "BEGIN; SET; SELECT", false],
  [statement("(SELECT 1 FROM a) UNION SELECT 1 FROM b"), false, "SELECT FROM a", false],
  [statement("WITH a AS (SELECT 1) SELECT 1 FROM a"), false, "SELECT FROM a", false],
  [statement("ROLLBACK"), false, "ROLLBACK", false],
  [statement("SET a TO 1"), false, "SET", false],
  [statement("RESTART a"), false, "RESTART", true],
  [statement("GRANT UPDATE ON a TO b"), false, "GRANT", true],
  [statement("SELECT insert(a, 1, 2, b) FROM c"), false, "SELECT FROM c", false],
])("the name of %j", (asked, isProgram, call, isWrite) => {
  expect(nameOfCall(asked, isProgram)).toEqual({ call, isWrite, tables: [] });
});

test.each([
  ["CREATE TABLE a ()", true],
  ["BEGIN; DROP TABLE a", true],
  ['INSERT INTO "CREATE" VALUES (1)', false],
])("whether %s changes a schema", (text, expected) => {
  expect(changesSchema(sql(text))).toBe(expected);
});

describe("one route that serves many things", () => {
  const post = (json: object) => request("POST /api", { json });

  test.each([
    [{ query: 'mutation { a(id: 12, t: "one") }' }, { query: 'mutation {\n a(id: 3, t: "two")}' }, true],
    [{ query: "{ a }" }, { query: "{ b }" }, false],
    [{ _action: "a" }, { _action: "b" }, false],
    [
      { stop: "a", options: "a", query: "red {a}", text: "{ a }" },
      { stop: "b", options: "b", query: "red {b}", text: "{ b }" },
      true,
    ],
    [{ op: 1 }, { op: 2 }, true],
  ])("whether %j and %j go to one handler", (one, other, expected) => {
    expect(operationOf(post(one)) === operationOf(post(other))).toBe(expected);
  });

  test.each([
    [request("DELETE /a/1"), true],
    [request("POST /a/remove/1/"), true],
    [post({ query: "mutation { deletePost }" }), true],
    [request("POST /delete/restore"), false],
    [request("POST /a/undelete"), false],
    [request("POST /a/deleted"), false],
  ])("whether %j asks for a removal", (step, expected) => {
    expect(asksForRemoval(step)).toBe(expected);
  });

  test.each([
    [request("GET /a"), true],
    [request("POST /a/search"), true],
    [request("POST /search/save"), false],
    [post({ operationName: "A", query: " query A { a }" }), true],
    [post({ query: "mutation { a }" }), false],
    [post({ action: "save" }), false],
  ])("whether %j is there to read, though it writes a row", (step, expected) => {
    expect(isRead({ step, clean: run([], answer(200), [sql("SELECT 1"), sql("UPDATE a SET n = 1")]) })).toBe(expected);
  });
});

test.each([
  ["after the capture", 1, 2, true],
  ["before it", 0, 2, false],
  ["in another scenario, which has its own", 4, 2, false],
  ["anywhere, if its value is from `before`", 0, 5, true],
])("a request that uses a capture can be sent %s: %s", (_, position, other, expected) => {
  const [make, use] = [request("POST /a", { capture: { id: "$.id" } }), request("PUT /a/${{ vars.id }}/${{ uuid }}")];
  const scenarios = [[make, { kind: "wait" }, use], [make, request("GET /")], [use]];
  const steps = scenarios.flatMap((scenario) => scenario.map((step) => ({ step, scenario })));
  expect(canBeSentAt({ steps }, position, other, use)).toBe(expected);
});

describe("a read whose calls grow with the rows", () => {
  const ITEM = "SELECT 1 FROM items WHERE id = $1";
  const sends = (counts: number[], call = () => sql(ITEM)) =>
    counts.map((count) => [sql("SELECT 1"), ...times(count, call)]);

  test.each([
    [[1, 4, 7], true],
    [[0, 2, 4], true],
    [[2, 5, 5], true],
    [[1, 1, 1], false],
    [[1, 2, 3], false],
    [[0, 3, 3], false],
    [[1, 3, 3], false],
    [[1, 4, 1], false],
    [[1, 1, 4], false],
  ])("%j", (counts, grows) => {
    const call = { dependency: "db", call: "SELECT FROM items", gist: "SELECT 1 FROM items WHERE id = ?", counts };
    expect(grownCalls(sends(counts))).toEqual(grows ? [call] : []);
  });

  test("counts calls that differ only in their ids or in the length of a list", () => {
    const lists = (index: number) =>
      sql(`SELECT 1 FROM a WHERE id IN (${times(index + 1, (n) => `$${n + 9}`).join(index % 2 ? "," : " , ")})`);
    const lookUps = (index: number) => callTo("rates", "GET /a/*", { gist: `GET /a/${index}` });
    expect(grownCalls(sends([1, 4, 7], lists))).toMatchObject([{ counts: [1, 4, 7] }]);
    expect(grownCalls(sends([1, 4, 7], lookUps))).toMatchObject([{ gist: "rates: GET /a/*" }]);
  });

  test("counts none of a worker's", () => {
    expect(grownCalls(sends([1, 4, 7], () => sql(ITEM, { isBackground: true })))).toEqual([]);
  });

  const varied = (body: object) => variationsOf(request("POST /a", body)).map((vary) => vary(27).json ?? vary(27).form);

  test("moves a date on, and keeps its time of day", () => {
    expect(varied({ json: { at: "2099-12-01T09:00:00+02:00" } }).at(-1)).toEqual({ at: "2100-02-01T09:00:00+02:00" });
  });

  test("gets more rows from a write as it is, with each text changed, and with all", () => {
    const fixed = { n: 1, ok: true, id: "${{ vars.id }}" };
    expect(varied({ json: { a: "xx", b: "yy", ...fixed } })).toEqual(
      [
        ["xx", "yy"],
        ["xbx", "yy"],
        ["xx", "yby"],
        ["xbx", "yby"],
      ].map(([a, b]) => ({ a, b, ...fixed })),
    );
    expect(variationsOf(request("POST /a", { form: { a: "x" } })).map((vary) => vary(0).form)).toEqual([
      { a: "x" },
      { a: "xa" },
    ]);
    expect(varied({ json: times(9, () => "x") })).toHaveLength(6);
  });
});

test("what is at stake in one operation is not so in another on its route", () => {
  const stake = (action: string) => stakeWithin(request("POST /api", { json: { action } }), "db.posts");
  expect([stake("save"), stake("save the draft"), stake("a".repeat(41))]).toEqual([
    "db.posts in save",
    "db.posts",
    "db.posts",
  ]);
});
