/** What a worker's own calls tell of its queues. */
import { describe, expect, test } from "vitest";
import { blocks, pops, Queues } from "../../../src/explore/jobs/queues.js";

const ended = (answer?: string) => (answer ? { kind: "ok", answer } : undefined);
const query = (sql?: string, answer?: string, values = []) => ({
  asked: { kind: "sql", sql, values },
  outcome: ended(answer),
});
function command(line: string, answer?: string, more = {}) {
  const [name, ...args] = line.split(" ");
  return { asked: { kind: "command", name, args, ...more }, outcome: ended(answer) };
}
const REQUEST = { asked: { kind: "http", method: "GET", path: "/" }, outcome: ended("200") };
const POLL = "SELECT * FROM jobs FOR UPDATE SKIP LOCKED";

function after(...calls: unknown[]): Queues {
  const queues = new Queues();
  for (const call of calls) queues.learn(call);
  return queues;
}
const worker = () => after(query(POLL), command("BRPOP work 5"), command("BZPOPMIN app:mail:marker 5"));

test.each([
  ["BLPOP a 0", true, true],
  ["RPOP a", true, false],
  ["XREADGROUP GROUP g c BLOCK 5 STREAMS a >", true, true],
  ["XREAD STREAMS blocked unblock 0 0", true, false],
  ["PSUBSCRIBE a", false, true],
  ["BITCOUNT block", false, false],
])("whether %s takes a job, and whether it waits for one", (line, isPop, isBlocking) => {
  expect([pops(command(line).asked), blocks(command(line).asked)]).toEqual([isPop, isBlocking]);
});

describe("a queue is learned", () => {
  test.each([
    [query(POLL), ["jobs"]],
    [query("SELECT * FROM todo FOR UPDATE SKIP\n LOCKED", "SELECT 0"), ["todo"]],
    [query("SELECT * FROM mail_queue_items WHERE state = 'new'", "SELECT 0"), ["mail_queue_items"]],
    [query("SELECT * FROM job", "SELECT 0"), ["job"]],
    [query("SELECT * FROM solid_queue_ready", "SELECT 0"), ["solid_queue_ready"]],
    [query("WITH a AS (UPDATE beats SET n = 1) UPDATE outbox SET n = 1", "UPDATE 0"), ["outbox"]],
    [query("UPDATE todo SET n = (SELECT 1 FOR UPDATE SKIP LOCKED)", "UPDATE 0"), ["todo"]],
    [query("SELECT * FROM seats FOR UPDATE SKIP LOCKED", "SELECT 1"), []],
    [query("SELECT * FROM jobs", "SELECT 10"), []],
    [query("SELECT * FROM jobs"), []],
    [query("SELECT * FROM users", "SELECT 0"), []],
    [query("SELECT * FROM jobs_done", "SELECT 0"), []],
    [query("SELECT * FROM oddjobs", "SELECT 0"), []],
    [query('SELECT * FROM jobs WHERE  jobs."id" = $1', "SELECT 0"), []],
    [query("SELECT * FROM jobs WHERE id=7", "SELECT 0"), []],
    [query(" INSERT INTO jobs VALUES (1) ON CONFLICT DO NOTHING", "INSERT 0 0"), []],
    [query("SELECT pg_sleep(1)", "SELECT 0"), []],
    [query(undefined, "SELECT 0"), []],
    [REQUEST, []],
  ])("in a database: %j", (call, tables) => {
    const queues = after(call);
    expect([[...queues.tables], queues.showsJobs, queues.isEmpty]).toEqual([
      tables,
      tables.length > 0,
      tables.length === 0,
    ]);
  });

  test.each([
    [command("BRPOP a1 1b 0.5"), ["a1", "1b"]],
    [command("BLMOVE a b LEFT RIGHT 10"), ["a", "b"]],
    [command("XREADGROUP GROUP g c BLOCK 5 STREAMS a >"), ["a"]],
    [command("RPOP a", "nil"), ["a"]],
    [command("RPOP retries", "1 item"), ["retries"]],
    [command("ZRANGEBYSCORE schedule -inf job"), ["schedule"]],
    [command("ZRANGE delayed 0 1"), ["delayed"]],
    [command("RPOP coupons", "1 item"), []],
    [command("ZRANGE scores 0 1", "nil"), []],
    [command("ZRANGESTORE jobs a 0 1"), []],
    [command("GET jobs", "nil"), []],
    [command("BRPOP a.pidbox unacked 1"), []],
  ])("in Redis: %j", (call, keys) => {
    const queues = after(call);
    expect([[...queues.keys], queues.showsJobs, queues.isEmpty]).toEqual([keys, false, keys.length === 0]);
  });

  test("by its prefix, if it is Bull's", () => {
    const queues = after(command("BZPOPMIN app:mail:marker 5"), command(`GET a:markers ${"a".repeat(200)}:marker`));
    expect([[...queues.prefixes], [...queues.keys], queues.showsJobs]).toEqual([["app:mail:"], [], true]);
  });
});

test.each([
  [query(POLL), "poll"],
  [command("RPOP other work"), "poll"],
  [command("ZRANGE app:mail:delayed 0 1"), "poll"],
  ...["BEGIN", " SET a = 1; ", "select  1 ;", "SELECT 1", "UPDATE pgboss.job SET a = 1"].map((sql) => [
    query(sql),
    "bookkeeping",
  ]),
  ...[
    "PING",
    "SUBSCRIBE a",
    "UNSUBSCRIBE",
    "BLPOP other 1",
    "HGET app:mail:1 a",
    "SADD sidekiq:a b",
    "EVALSHA abc 2 a app:mail:wait",
  ].map((line) => [command(line), "bookkeeping"]),
  [command("EVAL", undefined, { isPartial: true }), "bookkeeping"],
  ...["BEGIN; UPDATE a SET n = 1", "UPDATE a SET n = 1", "SELECT 1 FROM a", "INSERT INTO a SELECT 1", undefined].map(
    (sql) => [query(sql), "work"],
  ),
  ...["LLEN work", "RPOP other", "SET a app:mail:1", "EVAL bull:a 1 b", "EVAL a 0", "SELECTED a", "XINFO a"].map(
    (line) => [command(line), "work"],
  ),
  [command("EVAL a 1 b", undefined, { isPartial: true }), "work"],
  [command("SET", undefined, { isPartial: true }), "work"],
  [REQUEST, "work"],
])("a worker's call %j is %s", (call, kind) => {
  const queues = worker();
  expect([queues.isPoll(call), queues.isBookkeeping(call)]).toEqual([kind === "poll", kind !== "work"]);
});

test("a script that is too long to read is work where no queue is Bull's", () => {
  expect(after().isBookkeeping(command("EVAL", undefined, { isPartial: true }))).toBe(false);
});

test.each([
  [query(POLL, "SELECT 1"), true],
  [query(POLL, "SELECT 0"), false],
  [query(POLL), false],
  [query("SELECT 1", "SELECT 1"), false],
  [command("BRPOP work 5", "2 items"), true],
  [command("BRPOP work 5", "nil"), false],
  [command("RPOP other", "1 item"), false],
  [command("ZRANGE work 0 1", "1 item"), false],
  [command("BZPOPMIN app:mail:marker 5", "3 items"), false],
  [command("EVALSHA a 2 app:mail:active app:mail:completed", "1"), true],
])("whether %j shows that a job was taken", (call, expected) => {
  expect(worker().showsTake(call)).toBe(expected);
});

test.each([
  [query(POLL), "jobs"],
  [
    query("SELECT 1 FROM jobs WHERE a = 'due' AND b = 'w1'", undefined, [
      "{pdf,mail}",
      "new",
      "2031-01-01",
      "1 day",
      null,
    ]),
    "jobs (due, mail, new, pdf)",
  ],
  [command("BRPOP low high 5"), "high, low"],
  [command("BRPOP a:123 a:4567 b:deadbeef-01 c:12 0"), "a:*, b:*, c:12"],
  [command("BRPOPLPUSH work taken 5"), "work"],
  [command("BLMOVE work taken LEFT RIGHT 5"), "work"],
  [command("BZPOPMIN app:mail:marker 5"), "app:mail"],
  [command("EVALSHA a 1 app:mail:urgent:completed"), "app:mail:urgent"],
  [REQUEST, ""],
])("the queue of %j outlasts a restart under the name %s", (call, name) => {
  const queues = worker();
  queues.learn(command("BZPOPMIN app:mail:urgent:marker 5"));
  expect(queues.nameOf(call)).toBe(name);
});
