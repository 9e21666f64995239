/** Where a race is held, and whose each of its calls is. */
import { describe, expect, test } from "vitest";
import { checksFirst, planHolds, realEffects, tablesWritten } from "../../../src/explore/race/holds.js";
import { longestGap, sortCalls } from "../../../src/explore/race/whose.js";
import { added, called, changed, fromNow, request, run, sql, times } from "../support.js";
import { inTurn, oracleOf } from "./race-support.js";

const read = (table: string, more = {}) => sql(`SELECT * FROM ${table}`, more);
const write = (table: string, more = {}) => sql(`UPDATE ${table} SET n = 1`, more);

function holds(calls: unknown[][], statuses = [200, 200]): string[] {
  const steps = [request("POST /a"), request("POST /b")].slice(0, calls.length);
  const runs = steps.map((_, first) => inTurn(first, [], [[], ...statuses], [calls[0], calls[1] ?? []]));
  return planHolds(oracleOf(runs, steps)).map(({ side, call, nth }) => `${side} ${call}${nth > 1 ? ` #${nth}` : ""}`);
}

describe("a request is held", () => {
  test("before each of its own calls, but not right after one that does nothing", () => {
    const calls = [sql("BEGIN; SET a = 1"), read("a"), write("a"), sql("COMMIT"), write("b", { isBackground: true })];
    expect(holds([calls])).toEqual(["0 BEGIN; SET", "0 UPDATE a", "0 COMMIT"]);
  });

  test.each(["BEGIN; SELECT 1", "SELECT 1; BEGIN"])("right after %s", (text) => {
    expect(holds([[sql(text), write("a")]])).toContain("0 UPDATE a");
  });

  test("before the first three and the last of a loop", () => {
    const loop = times(6, (index) => write("a", { nth: index + 1 }));
    expect(holds([loop])).toEqual(["0 UPDATE a", "0 UPDATE a #2", "0 UPDATE a #3", "0 UPDATE a #6"]);
  });

  test("beside another, from after its first dealing with the other's tables to its last write", () => {
    const one = [read("users"), read("a"), read("prices"), write("b"), write("log"), read("menu")];
    expect(holds([one, [read("b"), write("a"), read("b"), read("menu")]])).toEqual([
      ...["0 SELECT FROM prices", "0 UPDATE b", "0 UPDATE log"],
      ...["1 UPDATE a", "1 SELECT FROM b"],
    ]);
  });

  test.each([
    ["shares no table", [read("b"), write("b")], [200, 200]],
    ["only reads", [read("a"), read("a")], [200, 200]],
    ["is always refused", [read("a"), write("a")], [200, 409]],
  ])("not beside one that %s", (_, other, statuses) => {
    expect(holds([[read("a"), write("a")], other], statuses)).toEqual([]);
  });
});

test.each([
  ["a read and then a write", [read("b"), read("Seats"), write("seats")], true],
  ["a write and then a read", [write("a"), read("a")], false],
  ["two writes", [write("a"), write("a")], false],
  ["a read of another table", [read("a_log"), write("a")], false],
])("whether a request checks first: %s", (_, calls, expected) => {
  expect(checksFirst(calls)).toBe(expected);
});

test("the tables that a request writes are those of its rows and of its statements", () => {
  expect(tablesWritten(run([added("shop.a"), called("POST /a")]), [write("a"), write("b"), read("c")])).toEqual([
    "a",
    "b",
  ]);
});

test("a session that was only touched is no real effect", () => {
  const touched = changed("sessions", { seen: fromNow(-5000) }, { seen: fromNow(0) });
  expect(realEffects(run([touched, added("a")]))).toEqual([added("a")]);
});

describe("whose a call is", () => {
  const at = (afterReplyMs: number, table = "a", tookMs = 1) => write(table, { afterReplyMs, tookMs });
  const timeline = { held: 0, heldFrom: 10, heldUntil: 20, repliedAt: [50, 60], usual: [[write("a"), write("b")], []] };
  const sides = (seen: unknown[], raw: unknown[] = [], more = {}) =>
    sortCalls(seen, raw, { ...timeline, ...more }).calls.map(({ side }) => side);
  const inTransaction = (transaction: string, dependency = "db") => ({ dependency, transaction });

  test.each([
    ["before the hold and during it", [at(9), at(10), at(19)], [], {}, [0, 1, 1]],
    ["by its transaction", [at(1, "c"), at(11), at(21)], ["x", "y", "y"].map((id) => inTransaction(id)), {}, [0, 1, 1]],
    ["not by another store's", [at(11), at(21)], [inTransaction("y"), inTransaction("y", "b")], {}, [1, 0]],
    ["once the held one is answered", [at(50)], [], {}, [1]],
    ["once the other is", [at(30, "c")], [], { repliedAt: [50, 15] }, [0]],
    ["while the other waits for a call", [at(11), at(13, "a", 30), at(21, "c")], [], {}, [1, 1, 0]],
    ["once that call has ended", [at(11, "a", 10), at(21, "c")], [], {}, [1, 1]],
    ["by who usually makes it, and how often", [at(20), at(23), at(25, "b")], [], {}, [0, 1, 0]],
  ])("%s", (_, seen, raw, more, expected) => {
    expect(sides(seen, raw, more)).toEqual(expected);
  });

  test("the held call goes when it is let go, and each side counts its own", () => {
    const seen = [at(1), at(3, "b"), { ...at(5), dependency: "other" }, at(8), at(10), at(14)];
    const { calls, heldBetween } = sortCalls(seen, [{}, {}, {}, { intervention: "hold" }], timeline);
    expect(calls.map(({ side, nth, afterReplyMs }) => [side, nth, afterReplyMs])).toEqual([
      ...[
        [0, 1, -49],
        [0, 1, -47],
        [0, 1, -45],
      ],
      ...[
        [1, 1, -50],
        [1, 2, -46],
        [0, 2, -42],
      ],
    ]);
    expect(heldBetween).toEqual([3, 5]);
  });

  test.each([
    ["with no call", [], 100],
    ["before the first", [at(-30)], 70],
    ["between two", [at(-90, "a", 5), at(-10)], 75],
    ["after the last that it waits for", [at(-90, "a", 5), at(200)], 85],
  ])("the longest silence may be %s", (_, calls, ms) => {
    expect(longestGap(calls, 100)).toBe(ms);
  });
});

test("a request is held between two writes that another reads", () => {
  expect(
    holds([
      [write("a"), write("b")],
      [read("a"), write("c")],
    ]),
  ).toEqual(["0 UPDATE b", "1 UPDATE c"]);
});

const edit = (id: number, table = "a") => changed(table, { n: 0 }, { id, n: 1 });

test.each([
  ["change one row", [edit(2), edit(1)], [called("POST /a"), edit(3), edit(1)], [200, 200], true],
  ["change two rows", [edit(1)], [edit(2)], [200, 200], false],
  ["change two tables", [edit(1)], [edit(1, "b")], [200, 200], false],
  ["each add a row", [added("a", { id: 1 })], [added("a", { id: 1 })], [200, 200], false],
  ["get in each other's way", [edit(1)], [edit(2)], [200, 409], true],
  ["do so, and one does nothing", [edit(1)], [], [200, 409], false],
  ["change one row, and one is always refused", [edit(1)], [edit(1)], [409, 409], false],
])("whether two requests meet on a row if they %s", (_, one, other, [first, second], expected) => {
  const runs = [inTurn(0, one, [[], 200, second]), inTurn(1, other, [[], 200, first])];
  expect(oracleOf(runs, [request("POST /a"), request("POST /b")]).meetOnARow).toBe(expected);
});
