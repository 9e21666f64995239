/** A call was failed, and the caller was told that all went well. */
import { describe, expect, test } from "vitest";
import { added, answer, called, callTo, changed, inBucket, mailed, NOW, removed, sql } from "../support.js";
import { CHARGE, debit, judged, LEDGER, ORDER, type Story, verdict } from "./trial-support.js";

type Case = [string, Story, string];
const holds = (_: string, story: Story, expected: string) => expect(verdict(story)).toBe(expected);

const MAIL = mailed("Welcome");
const failing = (dependency: string, call: string, way = "error") => ({ calls: [callTo(dependency, call, { way })] });

describe("a success has to have done the work", () => {
  const price = (total: number) => added("orders", { total });
  const [EARLIER, seen] = [NOW - 5000, NOW].map((ms) => new Date(ms).toISOString());
  const renamed = (more: object) => changed("users", { name: "Ada", ...more }, { name: "Grace", seen });
  const [file, oldFile] = [inBucket(added("objects")), inBucket(removed("objects"))];

  test.each<Case>([
    ["all is there", {}, "passes"],
    ["a row is missing", { leaves: [ORDER] }, "lost-write: db.ledger"],
    ["all is missing", { leaves: [] }, "lost-write: db.ledger, db.orders"],
    ["a row has another amount", { leaves: [price(0), LEDGER] }, "lost-write: db.orders"],
    ["the error is logged besides", { leaves: [ORDER, LEDGER, added("errors")] }, "passes"],
    ["what is missing comes only sometimes", { onceMore: [ORDER], leaves: [ORDER] }, "passes"],
    ["a 202 promises it for later", { gets: answer(202), leaves: [] }, "passes"],
    [
      "the answer owns up",
      { usually: answer(201, { mailed: true }), gets: answer(201, { mailed: false }), leaves: [ORDER] },
      "mild lost-write: db.ledger",
    ],
    ["an object is only left over", { once: [ORDER, oldFile], leaves: [ORDER] }, "mild lost-write: db.objects"],
    ["an object is not stored", { once: [ORDER, file], leaves: [ORDER] }, "lost-write: db.objects"],
    ["only a last visit is not noted", { once: [renamed({ seen: EARLIER })], leaves: [renamed({})] }, "passes"],
    [
      "only a last sign-in is not noted",
      {
        once: [changed("users", { name: "Ada", last_sign_in_at: EARLIER }, { name: "Grace", last_sign_in_at: seen })],
        leaves: [renamed({})],
      },
      "passes",
    ],
    ["a first visit is not", { once: [renamed({ seen: null })], leaves: [renamed({})] }, "lost-write: db.users"],
    [
      "another time is not moved on",
      {
        once: [changed("users", { name: "Ada", valid_after: EARLIER }, { name: "Grace", valid_after: seen })],
        leaves: [renamed({})],
      },
      "lost-write: db.users",
    ],
    ["a row is not removed", { once: [removed("carts")], leaves: [] }, "lost-write: db.carts"],
    [
      "a row is left over beside an object",
      { once: [oldFile, removed("carts")], leaves: [] },
      "lost-write: db.carts, db.objects",
    ],
  ])("%s", holds);

  test.each<[string, ReturnType<typeof callTo>[], unknown[], string]>([
    ["an optional lookup falls back to a default", [callTo("rates", "GET /usd", { way: "cut" })], [price(9)], "passes"],
    ["a critical one does", [callTo("payments", "GET /usd", { way: "cut" })], [price(9)], "mild lost-write: db.orders"],
    ["the database's does", [sql("SELECT 1 FROM prices", { way: "cut" })], [price(9)], "lost-write: db.orders"],
    ["the row goes with the lookup", [callTo("rates", "GET /usd", { way: "cut" })], [], "lost-write: db.orders"],
    [
      "what failed was a write",
      [callTo("rates", "GET /usd"), callTo("rates", "POST /lock", { way: "cut" })],
      [price(9)],
      "lost-write: db.orders",
    ],
    [
      "another call went before the lookup",
      [sql("BEGIN"), callTo("rates", "GET /usd", { way: "cut" })],
      [price(9)],
      "passes",
    ],
  ])("%s", (_, calls, leaves, expected) => {
    expect(verdict({ once: [ORDER], calls, leaves })).toBe(expected);
  });

  test("a default in one row excuses no other that is missing", () => {
    expect(verdict({ ...failing("rates", "GET /usd"), leaves: [price(9)] })).toBe("lost-write: db.ledger, db.orders");
  });

  test("the symptom names its cause and the column that differs", () => {
    expect(judged({ once: [ORDER], leaves: [price(0)] })).toMatchObject({
      cause: "db",
      missing: [ORDER],
      extra: [price(0)],
      differing: { "db.orders added": ["total"] },
    });
  });

  const second = (json: object) => called("POST /pay", json, "rates");
  test.each([
    ["a second provider got the same", [ORDER, second({ amount: 10, key: "a" })], true],
    ["it got something else", [ORDER, second({ amount: 11 })], false],
    ["it got a report of the error", [ORDER, second({ amount: 10, error: "down" })], false],
    ["a row is missing too", [second({ amount: 10 })], false],
  ])("a missing call is the lesser case only with a fallback: %s", (_, leaves, isMild) => {
    expect(judged({ once: [ORDER, CHARGE], leaves })).toMatchObject({ rule: "lost-write", isMild });
  });
});

describe("a success has done it only once", () => {
  const count = (n: number) => changed("cache/hits", { value: 0 }, { value: n });
  const incr = (way: string, sent = 2, dependency = "cache") => ({
    usualCalls: [callTo(dependency, "INCR")],
    calls: [callTo(dependency, "INCR", { way }), callTo(dependency, "INCR", { nth: 2 })].slice(0, sent),
  });
  const counted = { once: [count(1)], twice: [count(2)], leaves: [count(2)] };

  test.each<Case>([
    ["a row comes twice", { leaves: [ORDER, LEDGER, LEDGER] }, "duplicate-effect: db.ledger"],
    ["a charge comes twice", { once: [CHARGE], leaves: [CHARGE, CHARGE] }, "duplicate-effect: payments.POST /charges"],
    ["a mail comes twice", { once: [MAIL], leaves: [MAIL, MAIL] }, "mild duplicate-effect: mail.messages"],
    [
      "a mail and a row come twice",
      { once: [MAIL, ORDER], leaves: [MAIL, MAIL, ORDER, ORDER] },
      "duplicate-effect: db.orders, mail.messages",
    ],
    ["another kind of row comes besides", { leaves: [ORDER, LEDGER, added("ledger", { note: "retried" })] }, "passes"],
    [
      "a debit is made twice",
      { once: [debit(90)], twice: [debit(80)], leaves: [debit(80)] },
      "duplicate-effect: db.users",
    ],
    [
      "a row comes twice in place of another",
      { once: [ORDER, added("orders")], leaves: [ORDER, ORDER] },
      "lost-write: db.orders",
    ],
    ["a debit is wrong", { once: [debit(90)], twice: [debit(80)], leaves: [debit(95)] }, "lost-write: db.users"],
    ["Redis's client resends a lost command", { ...counted, ...incr("lost") }, "mild duplicate-effect: cache.hits"],
    ["the command was cut, and not lost", { ...counted, ...incr("cut") }, "duplicate-effect: cache.hits"],
    ["the command was not resent", { ...counted, ...incr("lost", 1) }, "duplicate-effect: cache.hits"],
    [
      "what was resent is no command of Redis",
      { ...incr("lost", 2, "db"), leaves: [ORDER, LEDGER, LEDGER] },
      "duplicate-effect: db.ledger",
    ],
    [
      "a row is doubled beside the counter",
      { ...incr("lost"), once: [count(1), ORDER], twice: [count(2), ORDER, ORDER], leaves: [count(2), ORDER, ORDER] },
      "duplicate-effect: cache.hits, db.orders",
    ],
  ])("%s", holds);

  test.each([
    ["POST /oauth/grant", true],
    ["POST /v1/token", true],
    ["POST /quote", true],
    ["POST /tokens/charge", false],
  ])("a second %s is harmless: %s", (line, isMild) => {
    expect(judged({ once: [called(line)], leaves: [called(line), called(line)] })).toMatchObject({ isMild });
  });
});

describe("a request that is usually refused", () => {
  const refused = { once: [], usually: answer(409), leaves: [ORDER] };

  test.each<Case>([
    ["is refused as ever", refused, "passes"],
    ["gets through when a critical check fails", { ...refused, gets: answer(201) }, "partial-write: db.orders"],
    ["gets through and does nothing", { ...refused, gets: answer(201), leaves: [] }, "passes"],
    ["gets through an optional check", { ...refused, gets: answer(201), ...failing("cache", "GET") }, "passes"],
  ])("%s", holds);

  test("may still lack its usual record of that", () => {
    expect(verdict({ ...refused, once: [added("audit")], leaves: [] })).toBe("passes");
  });
});

describe("work that is kept for later leaves the trial undecided", () => {
  const keptIn = (table: string, more: Story = {}) =>
    verdict({ once: [ORDER, CHARGE], leaves: [ORDER, added(table)], ...more }).startsWith(
      `undecided: the work waits in db.${table},`,
    );
  const delivery = failing("payments", "POST /charges");
  const [put, take] = [sql("INSERT INTO todo VALUES (1)"), sql("DELETE FROM todo")];

  test.each<[string, string, Story, boolean]>([
    ["an outbox", "outbox", {}, true],
    ["a queue, once a delivery failed", "retries", delivery, true],
    ["a queue, once the store failed", "retries", {}, false],
    [
      "a queue, once a write after the reply failed",
      "jobs",
      { calls: [sql("COMMIT", { way: "cut", afterReplyMs: 3 })] },
      true,
    ],
    ["any other table", "problems", delivery, false],
    ["a table that is polled", "todo", { ...delivery, habits: { "db: select * from todo": 60_000 } }, true],
    [
      "a table that a gauge counts",
      "todo",
      { ...delivery, habits: { "db: select count(*) from todo": 60_000 } },
      false,
    ],
    ["a table that a clean send fills and empties", "todo", { usualCalls: [put, take] }, true],
    ["a table that it empties and fills", "todo", { usualCalls: [take, put] }, false],
    ["a table that it only empties", "todo", { usualCalls: [take] }, false],
  ])("in %s", (_, table, story, isKept) => {
    expect(keptIn(table, story)).toBe(isKept);
  });

  test("a row that leaves the outbox keeps nothing", () => {
    expect(verdict({ once: [CHARGE], leaves: [removed("outbox")] })).toBe("lost-write: payments.POST /charges");
  });

  const job = { place: "db.jobs", dueInMs: 0, isTaken: false };
  const lost = "lost-write: db.ledger";
  const waits = "undecided: the job was still waiting in db.jobs when firedrill stopped waiting";

  test.each<Case>([
    ["a job still waits", { leaves: [ORDER], waiting: [job] }, waits],
    ["as one does after any send", { leaves: [ORDER], waiting: [job], usuallyWaiting: [job] }, lost],
    ["beside another queue's", { leaves: [ORDER], waiting: [job], usuallyWaiting: [{ ...job, place: "db.b" }] }, waits],
    ["nobody would take it again", { leaves: [ORDER], waiting: [{ ...job, hasNoLease: true }] }, lost],
    ["no job undoes a duplicate", { leaves: [ORDER, LEDGER, LEDGER], waiting: [job] }, "duplicate-effect: db.ledger"],
    [
      "the queue is hidden",
      { leaves: [ORDER], isQueueHidden: true },
      "undecided: the job was not done again in time, and its queue cannot be looked into",
    ],
    [
      "which hides no duplicate",
      { leaves: [ORDER, LEDGER, LEDGER], isQueueHidden: true },
      "duplicate-effect: db.ledger",
    ],
  ])("%s", holds);
});
