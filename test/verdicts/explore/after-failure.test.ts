/** A call was failed, the caller was told so, and sent the request again. */
import { describe, expect, test } from "vitest";
import { explains } from "../../../src/explore/judge.js";
import { added, answer, called, callTo, changed, RESET, sql, TIMEOUT } from "../support.js";
import { CHARGE, debit, judged, LEDGER, ORDER, type Story, verdict } from "./trial-support.js";

type Case = [string, Story, string];
const RETRIED = { gets: answer(500), again: answer(201) };
const holds = (_: string, story: Story, expected: string) => expect(verdict({ ...RETRIED, ...story })).toBe(expected);

const CUT = sql("INSERT INTO ledger VALUES (1)", { way: "cut", outcome: { kind: "skipped" } });
const TWICE = "duplicate-effect: payments.POST /charges";

describe("both attempts together leave what one send does, or two", () => {
  test.each<Case>([
    ["as one", {}, "passes"],
    ["as two", { leaves: [ORDER, LEDGER, ORDER, LEDGER] }, "passes"],
    ["as one, with a record of the failure", { leaves: [ORDER, LEDGER, added("errors")] }, "passes"],
    ["one and a half", { leaves: [ORDER, ORDER, LEDGER] }, "partial-write: db.orders"],
    ["a half", { leaves: [ORDER] }, "partial-write: db.ledger"],
    ["one order and two charges", { once: [ORDER, CHARGE], leaves: [ORDER, CHARGE, CHARGE] }, TWICE],
    [
      "the same, though a clean second send charges again too",
      { once: [ORDER, CHARGE], twice: [ORDER, CHARGE, CHARGE], leaves: [ORDER, CHARGE, CHARGE] },
      TWICE,
    ],
    ["two charges, from a service that stores nothing", { once: [CHARGE], leaves: [CHARGE, CHARGE] }, "passes"],
    [
      "two charges, from one that stores only sometimes",
      { once: [CHARGE, LEDGER], onceMore: [CHARGE], leaves: [CHARGE, CHARGE] },
      "passes",
    ],
    ["two charges, where two sends make one", { once: [CHARGE], twice: [CHARGE], leaves: [CHARGE, CHARGE] }, TWICE],
    [
      "a row and a charge too many",
      { once: [ORDER, LEDGER, CHARGE], leaves: [ORDER, ORDER, LEDGER, CHARGE, CHARGE] },
      "partial-write: db.orders, payments.POST /charges",
    ],
    ["nothing, under a success", { leaves: [] }, "lost-write: db.ledger, db.orders"],
    ["nothing, under a promise", { leaves: [], again: answer(202) }, "passes"],
    [
      "nothing, under a refusal",
      { leaves: [], again: answer(409) },
      "undecided: the request was refused when it was sent again, and nothing was written",
    ],
  ])("%s", holds);
});

describe("a debit that never got to its ledger is half done, though a repeat that is turned away does the same", () => {
  const story = (before: (to: number) => unknown, calls = [sql("UPDATE users SET a = 1"), CUT]) => ({
    once: [before(90), LEDGER],
    twice: [before(80), LEDGER],
    leaves: [before(80), LEDGER],
    calls,
  });
  const visits = (to: number) => changed("users", { visits: 100 }, { visits: to });
  const withNote = (to: number) => changed("users", { credit: 100, note: "a" }, { credit: to, note: "b" });

  test.each<Case>([
    ["an amount", story(debit), "partial-write: db.users"],
    ["an amount and another column", story(withNote), "partial-write: db.users"],
    [
      "an amount and another row",
      { ...story(debit), twice: [debit(80), visits(1), LEDGER], leaves: [debit(80), visits(1), LEDGER] },
      "partial-write: db.users",
    ],
    ["no amount", story(visits), "passes"],
    ["the ledger was written", story(debit, [{ ...CUT, way: "lost", outcome: { kind: "ok" } }]), "passes"],
    ["there is no ledger", { once: [debit(90)], twice: [debit(80)], leaves: [debit(80)] }, "passes"],
    [
      "each attempt has its row",
      { ...story(debit), twice: [debit(80), LEDGER, LEDGER], leaves: [debit(80), LEDGER, LEDGER] },
      "passes",
    ],
  ])("%s", holds);
});

describe("what a failed attempt leaves on purpose", () => {
  const failed = added("orders", { total: 10, state: "failed" });
  const mark = (more = {}) => sql("UPDATE orders SET state = 'failed'", more);
  const item = (references: string) => added("items", { parent: 1, n: 1 }, { parent: { references } });
  const marked = { leaves: [ORDER, LEDGER, failed] };
  const half = "partial-write: db.orders";

  test.each<Case>([
    ["a row that it marked", { ...marked, calls: [CUT, mark(), sql("UPDATE users SET a = 1")] }, "passes"],
    ["a row that it wrote before it knew", { ...marked, calls: [mark(), CUT] }, half],
    ["a row whose marking failed", { ...marked, calls: [CUT, mark({ outcome: { kind: "error" } })] }, half],
    ["a row whose marking was skipped", { ...marked, calls: [CUT, mark({ outcome: { kind: "skipped" } })] }, half],
    ["a row, and it marked another table", { ...marked, calls: [CUT, sql("UPDATE users SET a = 1")] }, half],
    ["a row, and it marked another store", { ...marked, calls: [CUT, mark({ dependency: "other" })] }, half],
    ["a row whose marking has not ended", { ...marked, calls: [CUT, mark({ outcome: undefined })] }, "passes"],
    [
      "a change to a marked row's child",
      {
        once: [ORDER, item("orders")],
        leaves: [
          ORDER,
          item("orders"),
          failed,
          changed("items", { parent: 0 }, { parent: 1 }, { parent: { references: "orders" } }),
        ],
        calls: [CUT, mark()],
      },
      "partial-write: db.items",
    ],
    [
      "a child of a row that was there before",
      {
        once: [ORDER, item("orders")],
        leaves: [ORDER, item("orders"), changed("orders", { n: 0 }, { n: 1 }), item("orders")],
        calls: [CUT, mark()],
      },
      "partial-write: db.items",
    ],
    ["a row like any other", { leaves: [ORDER, LEDGER, ORDER], calls: [CUT, mark()] }, half],
    [
      "a marked row's children",
      { once: [ORDER, item("orders")], leaves: [ORDER, item("orders"), failed, item("orders")], calls: [CUT, mark()] },
      "passes",
    ],
    [
      "another row's children",
      { once: [ORDER, item("users")], leaves: [ORDER, item("users"), failed, item("users")], calls: [CUT, mark()] },
      "partial-write: db.items",
    ],
  ])("%s", holds);

  const log = (afterReplyMs: number) => sql("INSERT INTO log VALUES (1)", { afterReplyMs });
  test.each([
    ["after the reply, as ever", log(2), [sql("BEGIN"), log(2)], "passes"],
    ["after the reply, for once", log(2), [log(-2)], "partial-write: db.log"],
    ["before the reply", log(-2), [log(2)], "partial-write: db.log"],
    ["when only another write usually comes", log(2), [mark({ afterReplyMs: 2 })], "partial-write: db.log"],
  ])("a line of a log that is written %s", (_, write, usualCalls, expected) => {
    const line = added("log");
    holds(_, { once: [ORDER, line], leaves: [ORDER, line, line], calls: [CUT, write], usualCalls }, expected);
  });

  const refund = callTo("payments", "POST /refunds");
  test.each<[string, Story, string]>([
    ["it is refunded", { calls: [CUT, refund, mark()], usualCalls: [callTo("payments", "POST /charges")] }, "passes"],
    ["it is deleted", { calls: [CUT, callTo("payments", "DELETE /charges/*")] }, "passes"],
    ["it is rolled back", { calls: [CUT, callTo("payments", "POST /rollback")] }, "passes"],
    ["its refund is only read", { calls: [CUT, callTo("payments", "GET /refunds")] }, TWICE],
    ["something else is sent", { calls: [CUT, callTo("payments", "POST /notes")] }, TWICE],
    ["another provider refunds", { calls: [CUT, callTo("rates", "POST /refunds")] }, TWICE],
    ["every send refunds", { calls: [CUT, refund], usualCalls: [sql("BEGIN"), refund] }, TWICE],
  ])("a first charge, if %s", (_, story, expected) => {
    holds(_, { once: [ORDER, CHARGE], leaves: [ORDER, CHARGE, CHARGE, called("POST /refunds")], ...story }, expected);
  });
});

describe("the service lives on", () => {
  const upstream = (way: string) => ({ calls: [callTo("payments", "POST /charges", { way })] });
  const repeated = (stranded: number, count = 26) => ({ repeats: { count, stranded } });
  const down = { again: answer(503) };

  test.each<Case>([
    ["a crash", { crash: {} }, "crash: db"],
    ["a trial that could not be made", { crash: {}, obstacle: "no restore" }, "undecided: no restore"],
    ["no answer after a cut", { gets: TIMEOUT }, "no-deadline: db"],
    [
      "no answer while a store hangs",
      { gets: TIMEOUT, calls: [sql("COMMIT", { way: "hang" })] },
      "mild no-deadline: db",
    ],
    ["no answer while an upstream hangs", { gets: TIMEOUT, ...upstream("hang") }, "no-deadline: payments"],
    ["an open transaction", { leftOpen: { dependency: "db", ms: 1 } }, "no-recovery: db"],
    ["it goes on failing", { ...down, leaves: [] }, "no-recovery: db"],
    ["it goes on failing, and nothing was read", { again: RESET, reading: undefined }, "no-recovery: db"],
    ["it fails over what it half wrote", { ...down, leaves: [ORDER] }, "partial-write: db.ledger"],
    ["it bears many failures", repeated(0), "passes"],
    ["a store's pool is used up", { ...repeated(0), ...down }, "no-recovery: db"],
    ["a breaker shuts an upstream out", { ...repeated(12), ...down, ...upstream("cut") }, "passes"],
    [
      "half of the failures keep a connection",
      { ...repeated(13), ...down, ...upstream("cut") },
      "no-recovery: payments",
    ],
    ["an upstream's pool is used up", { ...repeated(0), again: TIMEOUT, ...upstream("cut") }, "no-recovery: payments"],
    ["each failure strands a connection", repeated(25), "no-recovery: db"],
    ["not each does", repeated(24), "passes"],
    ["a pool grows a little", repeated(3, 3), "passes"],
  ])("%s", holds);

  test("such a symptom is about no effect", () => {
    expect(judged({ crash: {} })).toMatchObject({ cause: "db", missing: [], extra: [] });
  });
});

const KNOWN = { rule: "lost-write", cause: "db", isMild: false, atStake: ["db.a", "db.b"] };

test.each([
  ["a part of it", {}, { atStake: ["db.a"] }, true],
  ["its lesser case", {}, { isMild: true }, true],
  ["another lesser case", { isMild: true }, { isMild: true }, true],
  ["its graver case", { isMild: true }, {}, false],
  ["more at stake", {}, { atStake: ["db.a", "db.c"] }, false],
  ["another rule", {}, { rule: "partial-write" }, false],
  ["another cause", {}, { cause: "cache" }, false],
])("a known symptom speaks only for what it shows too: %s", (_, known, symptom, expected) => {
  expect(explains({ ...KNOWN, ...known }, { ...KNOWN, ...symptom })).toBe(expected);
});

describe("a failure that is reported for an optional store, once all the work is done", () => {
  const write = (more = {}) => sql("INSERT INTO orders VALUES (1)", more);
  const drop = (dependency = "cache") => callTo(dependency, "DEL", { way: "error" });
  const done = (calls: unknown[], more = {}) => ({
    once: [ORDER],
    leaves: [ORDER, ORDER],
    usualCalls: [sql("SELECT 1"), write(), callTo("cache", "DEL"), write({ isBackground: true })],
    calls,
    ...more,
  });
  const [needless, key, audit] = ["partial-write: db.orders", added("cache/cart"), added("audit_events")];

  test.each<Case>([
    ["has it done twice", done([write(), drop()]), needless],
    ["has the retry refused", done([write(), drop()], { leaves: [ORDER], again: answer(409) }), needless],
    ["is harmless if the retry is taken as the same", done([write(), drop()], { leaves: [ORDER] }), "passes"],
    [
      "is harmless if the work is only a record that it was asked",
      done([write(), drop()], { once: [audit], leaves: [audit, audit] }),
      "passes",
    ],
    ["is harmless in a read that counts its visits", done([write(), drop()], { line: "GET /orders" }), "passes"],
    [
      "has a link used up",
      done([write(), drop()], { line: "GET /confirm", leaves: [ORDER], again: answer(410) }),
      needless,
    ],
    ["is right before the write", done([drop(), write()]), "passes"],
    ["is right before the last write", done([write(), drop()], { usualCalls: [write(), write()] }), "passes"],
    [
      "is right if the write failed",
      done([write({ outcome: { kind: "error" } }), drop()], { usualCalls: [] }),
      "passes",
    ],
    ["is right for a critical one", done([write(), drop("payments")]), "passes"],
    [
      "is right for one that holds data",
      done([write(), drop()], { once: [ORDER, key], leaves: [ORDER, key, ORDER, key], usualCalls: [write()] }),
      "passes",
    ],
  ])("%s", holds);
});
