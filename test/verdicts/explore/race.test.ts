/** Two requests at once have to end as they could have in turn. */
import { describe, expect, test } from "vitest";
import { judgeRace } from "../../../src/explore/race/judge.js";
import {
  added,
  answer,
  called,
  changed,
  inBucket,
  mailed,
  RESET,
  redirect,
  removed,
  request,
  sql,
  TIMEOUT,
} from "../support.js";
import { atOnce, type Ending, inTurn, oracleOf, outcome, raced } from "./race-support.js";

const SEAT = added("bookings", { state: "booked" });
const CHARGE = called("POST /charges", { amount: 5 });
const stock = (left: number) => changed("stock", { left: 10 }, { left });
const BOTH_WON = "both-won: two successes";
const LOSER_FAILS = "mild loser-fails: a server error";

/** In turn, the first gets it and the second is refused. */
const onlyOne = (effects: unknown[] = [SEAT], won: unknown = 201, lost: unknown = 409) =>
  oracleOf([inTurn(0, effects, [effects, won, lost])]);

describe("where only one may win", () => {
  test.each<[string, Ending, string]>([
    ["the held one wins", [[SEAT], 201, 409], "passes"],
    ["the other wins", [[SEAT], 409, 201], "passes"],
    ["both are refused", [[], 409, 409], "passes"],
    ["the loser is asked to come back", [[SEAT], 201, answer(503, "", [["retry-after", "1"]])], "passes"],
    ["the loser is told that it is under way", [[SEAT], 201, answer(202, { state: "pending" })], "passes"],
    ["the loser is told of an error under a 200", [[SEAT], 201, answer(200, { error: "taken" })], "passes"],
    ["the clash is logged", [[SEAT, added("clashes")], 201, 409], "passes"],
    ["both get a seat", [[SEAT, SEAT], 201, 201], "effects: db.bookings"],
    ["both are told so, and one has it", [[SEAT], 201, 201], BOTH_WON],
    ["the same, under a 200", [[SEAT], 201, 200], BOTH_WON],
    ["the loser has a seat too", [[SEAT, SEAT], 201, 409], "effects: db.bookings"],
    ["the winner has none", [[], 201, 409], "effects: db.bookings"],
    ["the held one fails", [[SEAT], 500, 201], LOSER_FAILS],
    ["the other is reset", [[SEAT], 201, RESET], LOSER_FAILS],
    ["one never answers", [[SEAT], 201, TIMEOUT], "no-answer: no answer"],
  ])("%s", (_, ending, expected) => {
    expect(raced(onlyOne(), ending)).toBe(expected);
  });

  test("a crash comes before all else", () => {
    expect(raced(onlyOne(), [[SEAT], 201, TIMEOUT], { crash: {} })).toBe("crash: a crash");
  });

  test("a loser that fails in turn too is no finding", () => {
    expect(raced(onlyOne([SEAT], 201, 500), [[SEAT], 500, 201])).toBe("passes");
  });

  const file = inBucket(added("objects"));
  test.each([
    ["a second charge", CHARGE, 409, "effects: payments.POST /charges"],
    ["a second mail", mailed("Booked"), 409, "mild effects: mail.messages"],
    ["a second object", file, 409, "mild effects: db.objects"],
    ["a second mail to a second winner", mailed("Booked"), 201, "effects: mail.messages"],
  ])("%s", (_, effect, status, expected) => {
    expect(raced(onlyOne([SEAT, effect]), [[SEAT, effect, effect], 201, status])).toBe(expected);
  });

  test("a second mail lessens nothing else", () => {
    const mail = mailed("Booked");
    const both = "effects: db.bookings, mail.messages";
    expect(raced(onlyOne([SEAT, mail]), [[SEAT, SEAT, mail, mail], 201, 409])).toBe(both);
    expect(raced(onlyOne([SEAT, mail, CHARGE]), [[CHARGE, mail, mail], 201, 409])).toBe(both);
  });

  test.each([
    ["a status", answer(200), answer(202), BOTH_WON],
    ["a state", answer(200, { status: "won" }), answer(200, { status: "lost" }), BOTH_WON],
    ["a place", redirect("/ticket"), redirect("/full"), BOTH_WON],
    ["a cookie", redirect("/", "sid=1"), redirect("/", "sid=; Max-Age=0"), BOTH_WON],
    ["who did the work", answer(201, { wasCreated: true }), answer(200, { wasCreated: false }), "passes"],
    ["a flag that only begins like that", answer(200, { newest: true }), answer(200, { newest: false }), BOTH_WON],
    ["a flag that only ends like that", answer(200, { renew: true }), answer(200, { renew: false }), BOTH_WON],
  ])("both get the winner's answer, which differs from the loser's in %s", (_, won, lost, expected) => {
    expect(raced(onlyOne([SEAT], won, lost), [[SEAT], won, won])).toBe(expected);
    expect(raced(onlyOne([SEAT], won, lost), [[SEAT], won, lost])).toBe("passes");
  });
});

describe("what a loser may leave", () => {
  const booking = (state: string) => added("bookings", { state, by: "ada" });
  const item = (references: string) => added("items", { parent: 1, n: 1 }, { parent: { references } });
  const TOO_MANY = "effects: payments.POST /charges";

  test.each([
    ["a row that it gave up", [SEAT], [booking("cancelled")], "passes"],
    [
      "a row whose long text has such a word",
      [SEAT],
      [booking("free cancellation until the day before it")],
      "effects: db.bookings",
    ],
    [
      "a row with the winner's own word",
      [booking("refund"), CHARGE, added("log")],
      [booking("refund")],
      "effects: db.bookings",
    ],
    ["a row with another table's word", [SEAT, added("log", { state: "void" })], [booking("void")], "passes"],
    [
      "a change with such a word",
      [stock(9)],
      [changed("stock", { state: "a" }, { state: "failed" })],
      "effects: db.stock",
    ],
    [
      "the children of a row that it gave up",
      [SEAT, item("bookings")],
      [booking("failed"), item("bookings")],
      "passes",
    ],
    ["another row's children", [SEAT, item("users")], [booking("failed"), item("users")], "effects: db.items"],
    ["a charge that it took back", [CHARGE], [CHARGE, called("POST /refunds")], "passes"],
    ["a charge that it deleted", [CHARGE], [CHARGE, called("DELETE /charges/1")], "passes"],
    ["a charge that it spoke of", [CHARGE], [CHARGE, called("POST /notes")], TOO_MANY],
    ["a charge, and a refund elsewhere", [CHARGE], [CHARGE, called("POST /refunds", {}, "rates")], TOO_MANY],
    [
      "a second refund, where one is the work",
      [called("POST /refunds")],
      [called("POST /refunds")],
      "effects: payments.POST /refunds",
    ],
  ])("%s", (_, usual, more, expected) => {
    expect(raced(onlyOne(usual), [[...usual, ...more], 201, 409])).toBe(expected);
  });

  test("with no loser there is no such excuse", () => {
    const oracle = oracleOf([inTurn(0, [SEAT], [[SEAT, SEAT], 201, 201])]);
    expect(raced(oracle, [[SEAT, SEAT, booking("failed")], 201, 201])).toBe("effects: db.bookings");
  });
});

describe("where both may win", () => {
  const counting = () => oracleOf([inTurn(0, [stock(9)], [[stock(8)], 200, 200])]);

  test("both count", () => {
    expect(raced(counting(), [[stock(8)], 200, 200])).toBe("passes");
  });

  test("an update that is lost is shown against the outcome whose answers fit", () => {
    expect(judgeRace(atOnce([[stock(9)], 200, 200]), counting())).toEqual({
      ...{ kind: "effects", isMild: false, atStake: ["db.stock"], missing: [stock(8)], extra: [stock(9)] },
      differing: { "db.stock changed": ["left"] },
    });
  });

  test("what is known to come only sometimes is left out", () => {
    const runs = [inTurn(0, [SEAT], [[SEAT, SEAT, stock(8)], 200, 200])];
    expect(raced(oracleOf(runs, undefined, ["db.stock changed"]), [[SEAT, SEAT, stock(9)], 200, 200])).toBe("passes");
    const again = inTurn(0, [SEAT], [[SEAT, SEAT], 200, 200]);
    expect(raced(oracleOf([...runs, again]), [[SEAT, SEAT, stock(9)], 200, 200])).toBe("passes");
  });

  const ticket = (number: number | null, name = "number") => added("tickets", { [name]: number, shop_id: 1, n: 1 });
  const sent = (number: number) => called("POST /invoices", { number });
  const moved = (seat: number) => changed("fans", { seat: null }, { seat, no: seat });
  const SAME = "same-value: db.tickets.number";

  test.each([
    ["each its own number", [ticket(1), ticket(2)], [ticket(2), ticket(1)], "passes"],
    ["one number twice", [ticket(1), ticket(2)], [ticket(1), ticket(1)], SAME],
    ["the same, in rows that stand as one", [ticket(1), ticket(2)], [{ ...ticket(1), count: 2 }], SAME],
    ["one number in two calls", [sent(1), sent(2)], [sent(1), sent(1)], "same-value: payments.POST /invoices.number"],
    ["one time, which is no number", [ticket(1, "at"), ticket(2, "at")], [ticket(1, "at"), ticket(1, "at")], "passes"],
    ["a number that both have in turn too", [ticket(1), ticket(1)], [ticket(1), ticket(1)], "passes"],
    [
      "only the column that changed",
      [moved(1), moved(2)],
      [moved(1), { ...moved(2), row: { seat: 2, no: 1 } }],
      "passes",
    ],
  ])("they are given %s", (_, serial, got, expected) => {
    expect(raced(oracleOf([inTurn(0, serial.slice(0, 1), [serial, 201, 201])]), [got, 201, 201])).toBe(expected);
  });

  test.each([
    ["an id", (id) => ({ order: { id } }), "same-value: $.order.id"],
    ["a list of ids", (id) => ({ orders: [{ id }] }), "passes"],
    ["an amount", (paid) => ({ paid, notes: paid }), "passes"],
    ["no id", (id) => ({ id: id === 1 ? null : id }), "passes"],
    ["an id that they share in turn too", () => ({ id: 1 }), "passes"],
  ])("both are told %s", (_, body, expected) => {
    const [one, two] = [1, 2].map((n) => answer(201, body(n)));
    const oracle = () => oracleOf([inTurn(0, [], [[], one, two])]);
    expect([raced(oracle(), [[], one, one]), raced(oracle(), [[], two, one])]).toEqual([expected, "passes"]);
  });
});

describe("both may be told that it is so, whoever made it so", () => {
  const upsert = sql("INSERT INTO likes VALUES (1) ON CONFLICT (a) DO NOTHING");
  const token = answer(200, { accessToken: "a", user: "b" });

  test.each([
    ["a removal", "DELETE /a/1", 204, 404, [], "passes"],
    ["what is not modified", "PUT /a", 200, 304, [], "passes"],
    ["an insert that ignores a clash", "POST /a", 201, 409, [sql("SELECT 1"), upsert], "passes"],
    ["but not beside another write", "POST /a", 201, 409, [upsert, sql("UPDATE a SET n = 1")], BOTH_WON],
    ["nor with a token to show for it", "POST /a", token, 409, [upsert], BOTH_WON],
    ["nor with a cookie", "POST /a", answer(200, "", [["set-cookie", "sid=1"]]), 409, [upsert], BOTH_WON],
  ])("%s", (_, line, won, lost, calls, expected) => {
    const oracle = oracleOf([inTurn(0, [SEAT], [[SEAT], won, lost], [calls, []])], [request(line)]);
    expect(raced(oracle, [[SEAT], won, won])).toBe(expected);
  });
});

describe("two different requests", () => {
  const [paid, gone] = [changed("orders", { state: "open" }, { state: "paid" }), removed("orders")];
  const payOrRemove = (refusal: number) =>
    oracleOf(
      [inTurn(0, [paid], [[paid], 200, refusal]), inTurn(1, [gone], [[gone], 404, 204])],
      [request("POST /pay"), request("DELETE /orders/1")],
    );

  test.each<[string, number, Ending, string]>([
    ["end in one order", 409, [[paid], 200, 409], "passes"],
    ["end in the other", 409, [[gone], 404, 204], "passes"],
    ["both succeed", 409, [[gone], 200, 204], BOTH_WON],
    ["are told the other order's outcome", 409, [[paid], 404, 204], "effects: db.orders"],
    ["a removal succeeds of what is gone", 410, [[paid], 200, 204], "passes"],
    ["a removal succeeds that is forbidden", 409, [[paid], 200, 204], BOTH_WON],
  ])("%s", (_, refusal, ending, expected) => {
    expect(raced(payOrRemove(refusal), ending)).toBe(expected);
  });

  test.each<[string, Ending, boolean]>([
    ["as when it comes first", [[paid], 200], true],
    ["with another status", [[paid], 201], false],
    ["with nothing done", [[], 200], false],
  ])("one that is held alone ends %s", (_, ending, expected) => {
    expect(payOrRemove(409).isAsAlone(0, outcome(ending))).toBe(expected);
  });
});

describe("waiting for a lock", () => {
  const error = (code: string, side = 1, text = "UPDATE a SET n = 1") => ({
    ...sql(text, { outcome: { kind: "error", code } }),
    side,
  });
  const slow = (ms: number) => ({ ...answer(500), ms });

  test.each<[string, Ending, object, string]>([
    ["a deadlock", [[SEAT], 201, 500], { calls: [error("40P01")] }, "deadlock: a deadlock on db"],
    ["MySQL's, with the data wrong too", [[], 201, 500], { calls: [error("1213")] }, "deadlock: a deadlock on db"],
    [
      "the other gives up waiting",
      [[SEAT], 201, 500],
      { calls: [error("55P03"), error("23505", 0), { ...sql("ROLLBACK"), side: 1 }] },
      "passes",
    ],
    ["the held one does", [[SEAT], 500, 201], { calls: [error("55P03", 0)] }, LOSER_FAILS],
    [
      "it would not wait at all",
      [[SEAT], 201, 500],
      { calls: [error("55P03", 1, "SELECT 1 FOR UPDATE NOWAIT")] },
      LOSER_FAILS,
    ],
    ["it meets a clash besides", [[SEAT], 201, 500], { calls: [error("57014"), error("23505")] }, LOSER_FAILS],
    ["it waited within the service", [[SEAT], 201, 500], { progress: "service" }, "passes"],
    ["it failed late", [[SEAT], 201, slow(13)], {}, "passes"],
    ["it failed at once", [[SEAT], 201, slow(12)], {}, LOSER_FAILS],
  ])("%s", (_, ending, more, expected) => {
    expect(raced(onlyOne(), ending, more)).toBe(expected);
  });

  test.each([
    [8, "mild deadlock: a deadlock on db"],
    [9, "effects: db.stock"],
  ])("a deadlock that is tried again is the lesser case, and hides no other: %i left", (left, expected) => {
    const oracle = oracleOf([inTurn(0, [stock(9)], [[stock(8)], 200, 200])]);
    expect(raced(oracle, [[stock(left)], 200, 200], { calls: [error("40P01")] })).toBe(expected);
  });
});

test("a winner's usual talk of errors is no refusal", () => {
  const won = answer(201, { errors: ["no coupon"] });
  expect(raced(onlyOne([SEAT], won), [[SEAT], won, won])).toBe(BOTH_WON);
});

test("the order of flags and cookies tells no winner from another", () => {
  const won = (...names: string[]) =>
    answer(
      201,
      Object.fromEntries(names.map((name) => [name, true])),
      names.map((name) => ["set-cookie", `${name}=1`]),
    );
  expect(raced(onlyOne([SEAT], won("a", "b")), [[SEAT], won("a", "b"), won("b", "a")])).toBe(BOTH_WON);
});

test("one that fails may have done its work", () => {
  const oracle = oracleOf([inTurn(0, [stock(9)], [[stock(8)], 200, 200])]);
  expect(raced(oracle, [[stock(8)], 200, 500])).toBe(LOSER_FAILS);
});

test("one that is refused may not have", () => {
  const oracle = oracleOf([inTurn(0, [stock(9)], [[stock(8)], 200, 200])]);
  expect(raced(oracle, [[stock(8)], 200, 409])).toBe("effects: db.stock");
});

test("what is wrong is shown against the nearest outcome that fits", () => {
  const found = judgeRace(atOnce([[SEAT, CHARGE, CHARGE], 500, 500]), onlyOne([SEAT, CHARGE]));
  expect(found).toMatchObject({ missing: [], extra: [CHARGE] });
});

test("a request that is held alone may not do one thing in place of another", () => {
  expect(onlyOne([stock(9)]).isAsAlone(0, outcome([[stock(7)], 201]))).toBe(false);
});

test.each([
  ["succeeds in any order", 200, 0, "23514", "saved-by-check: a CHECK constraint"],
  ["is refused when it comes second", 409, 0, "23514", LOSER_FAILS],
  ["was not the one to meet it", 200, 1, "23514", LOSER_FAILS],
  ["met another error", 200, 0, "23505", LOSER_FAILS],
])("a CHECK that stops a request which %s", (_, second, side, code, expected) => {
  const calls = [{ ...sql("UPDATE a SET n = 1", { outcome: { kind: "error", code } }), side }];
  expect(raced(onlyOne([SEAT], 200, second), [[SEAT], 500, 200], { calls })).toBe(expected);
});
