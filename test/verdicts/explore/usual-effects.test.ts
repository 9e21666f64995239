import { describe, expect, test } from "vitest";
import { traitsOf, traitsWithMoves } from "../../../src/explore/traits.js";
import { UsualEffects } from "../../../src/explore/usual-effects.js";
import { isUsual, showsMemory } from "../../../src/explore/wear.js";
import { added, answer, called, changed, DAY, fromNow, mailed, NOW, run, times } from "../support.js";

const row = (values: object, columns = {}) => added("t", values, columns);
const many = (count: number, values: object = { n: 1 }) => ({ ...row(values), count });

/** How many are missing, and how many are extra. */
function gap([clean, ...others]: unknown[][], got: unknown[], twice: unknown[][] = []): number[] {
  const once = [clean, ...others].map((effects) => run(effects));
  const { missing, extra } = new UsualEffects({ once, twice: twice.map((all) => run(all)) }).gap(run(got), once[0]);
  return [missing, extra].map((effects) => effects.reduce((sum, { count = 1 }) => sum + count, 0));
}

describe("a second attempt may differ", () => {
  test.each([
    ["a generated value", row({ n: 1 }, { n: { isGenerated: true } }), row({ n: 2 }, { n: { isGenerated: true } })],
    [
      "a foreign key",
      row({ owner: 1 }, { owner: { references: "u" } }),
      row({ owner: 2 }, { owner: { references: "u" } }),
    ],
    ["a list of ids", row({ doc: { ids: [1] } }), row({ doc: { ids: [2] } })],
    ["a time as a number", row({ seen: NOW }), row({ seen: NOW + 5 })],
    ["the spelling of a number", row({ total: "10.50" }), row({ total: 10.5 })],
    ["its last error", row({ last_error: null }), row({ last_error: "reset" })],
    ["its version", row({ version: 1 }), row({ version: 2 })],
    ["the order of columns", row({ a: 1, b: 2 }), row({ b: 2, a: 1 })],
    ["a column that it did not change", changed("t", { a: 1 }, { a: 2, b: 1 }), changed("t", { a: 1 }, { a: 2, b: 2 })],
    ["a long number in a text", row({ card: "1234567890123456" }), row({ card: "2234567890123456" })],
    ["a text around a price", row({ note: "a $1", tail: "$1 a" }), row({ note: "a $2", tail: "$2 a" })],
    ["a reference", row({ note: "17 a" }), row({ note: "18 a" })],
  ])("in %s", (_, clean, got) => {
    expect(gap([[clean]], [got])).toEqual([0, 0]);
  });
});

describe("it may not differ", () => {
  const until = (days: number) => changed("t", { until: fromNow(DAY) }, { until: fromNow(days * DAY) });

  test.each([
    ["a word", row({ state: "paid" }), row({ state: "open" })],
    ["whether an id is set", row({ charge_id: 1 }), row({ charge_id: null })],
    ["a flag that is named like an id", row({ has_key: true }), row({ has_key: false })],
    ["a number whose name only looks like an id's", row({ paid: 1 }), row({ paid: 2 })],
    ["a number whose name only begins like one", row({ notes: 1 }), row({ notes: 2 })],
    ["a number whose name only looks like bookkeeping", row({ entries: 1 }), row({ entries: 2 })],
    ["a number whose name only begins like that", row({ lockers: 1 }), row({ lockers: 2 })],
    ["a negative amount", row({ total: "-1.25" }), row({ total: "-2.25" })],
    ["a whole amount as text", row({ total: "10" }), row({ total: "20" })],
    ["money in brackets", row({ total: "($1,000.00)" }), row({ total: "($2,000.00)" })],
    ["how far a date is put off", until(31), until(61)],
    ["the body of a call", called("POST /a", { amount: 1 }), called("POST /a", { amount: 2 })],
    ["who gets a mail", mailed("Hi"), mailed("Hi", "bob@example.com")],
  ])("in %s", (_, clean, got) => {
    expect(gap([[clean]], [got])).toEqual([1, 1]);
  });
});

describe("what clean runs do not agree on is noise", () => {
  const pick = (colour: string, total = 1) => row({ colour, total });

  test.each([
    ["a value", [[pick("red")], [pick("blue")]], [pick("green")], [0, 0]],
    ["but not the value beside it", [[pick("red")], [pick("blue")]], [pick("green", 2)], [1, 1]],
    [
      "nor the order of rows",
      [
        [pick("red"), pick("blue")],
        [pick("blue"), pick("red")],
      ],
      [pick("red"), pick("green")],
      [1, 1],
    ],
    ["a number of rows", [[pick("red")], []], [pick("red"), pick("red")], [0, 0]],
  ])("%s", (_, once, got, expected) => {
    expect(gap(once, got)).toEqual(expected);
  });

  test("runs with more rows than others make no value noise", () => {
    expect(gap([[pick("red")]], [pick("green")], [[pick("red")], [pick("red"), pick("red")]])).toEqual([1, 1]);
  });

  test("second sends show noise too", () => {
    expect(gap([[pick("red")]], [pick("green")], [[pick("red")], [pick("blue")], []])).toEqual([0, 0]);
  });

  test.each([
    ["eight characters with a digit", "abcdefg1", "abcdefgh", [0, 0]],
    ["too few", "abcdef1", "abcdefg", [1, 1]],
    ["a word with no digit", "approved", "rejected", [1, 1]],
    ["a sentence", "on day 12", "cancelled", [1, 1]],
    ["an id beside two words", "abcdefg1", "not paid", [1, 1]],
  ])("a random id is known by its form: %s", (_, clean, got, expected) => {
    expect(gap([[row({ v: clean })]], [row({ v: got })])).toEqual(expected);
  });
});

const attempt = changed("t", { attempts: 0 }, { attempts: 1 });

test.each([
  ["equal rows that stand as one", [many(5)], [many(3)], [2, 0]],
  ["the same, against single ones", [many(2)], times(5, () => many(1)), [0, 3]],
  ["a hundred rows, by their values", [many(100)], [many(100, { n: 2 })], [100, 100]],
  ["more, by their number alone", [many(101)], [many(99, { n: 2 })], [2, 0]],
  ["a count of attempts that goes up", [], [attempt], [0, 0]],
  ["one that fails to", [attempt], [], [1, 0]],
  ["one that does as ever", [attempt], [attempt], [0, 0]],
  ["a new row of nothing but bookkeeping", [], [row({ attempts: 1 })], [0, 1]],
  ["a real change", [], [changed("t", { n: 0 }, { n: 1 })], [0, 1]],
])("rows are counted: %s", (_, clean, got, expected) => {
  expect(gap([clean], got)).toEqual(expected);
});

test("what differs is named by slot, less the noise", () => {
  const usual = new UsualEffects({ once: ["a", "b"].map((tag) => run([row({ tag, n: 1, m: 1 })])), twice: [] });
  const missing = [added("lone"), row({ tag: "a", n: 1, m: 1 })];
  const extra = [added("other"), row({ tag: "c", n: 2, m: 1, more: 1 })];
  expect(usual.differing({ missing, extra }, NOW)).toEqual({ "db.t added": ["n", "more"] });
});

test.each([
  ["a number", { n: 5 }, { n: 3 }, {}, { n: "moved by -2" }],
  ["a fraction", { n: "0.1" }, { n: "0.3" }, {}, { n: "moved by 0.2" }],
  ["a count of attempts", { attempts: 1 }, { attempts: 2 }, {}, { attempts: "moved by 1" }],
  [
    "a number in a text of JSON",
    { doc: '{"n":1,"m":1}' },
    { doc: '{"n":4,"m":1}' },
    {},
    { "doc.n": "moved by 3", "doc.m": "1e0" },
  ],
  ["a foreign key", { by: 1, n: 1 }, { by: 2, n: 2 }, { by: { references: "u" } }, { by: "set", n: "moved by 1" }],
  ["a time", { seen: NOW - 5 }, { seen: NOW }, {}, {}],
  ["a first time", { seen: null }, { seen: NOW }, {}, { seen: "set" }],
  ["a text that is no JSON", { doc: "[a" }, { doc: "[b" }, {}, { doc: '"[b"' }],
])("in a race, %s counts by how far it moved, if that means anything", (_, before, after, columns, traits) => {
  expect(Object.fromEntries(traitsWithMoves(changed("t", before, after, columns), NOW))).toEqual(traits);
});

test("a time of bookkeeping that is put off is no trait", () => {
  const lease = changed("t", { lease: fromNow(DAY) }, { lease: fromNow(3 * DAY) });
  expect(traitsOf(lease, NOW).size).toBe(0);
});

describe("a process that remembers", () => {
  const [a, b] = [added("a"), added("b")];

  test.each([
    ["the same in another order", [b, a], 201, true],
    ["the same and what comes only sometimes", [a, b, added("c")], 201, true],
    ["less", [a], 201, false],
    ["more of one", [a, a, b], 201, false],
    ["another status", [a, b], 200, false],
  ])("a clean send is usual or not: %s", (_, effects, status, expected) => {
    const usual = new UsualEffects({ once: [run([a, b]), run([a, b, added("c")])], twice: [] });
    expect(isUsual(run(effects, answer(status)), usual)).toBe(expected);
  });

  test.each([
    ["always the same", [1, 1, 1], false],
    ["never again", [0, 0, 0], true],
    ["never again from the second on", [1, 0, 0], true],
    ["only sometimes", [0, 0, 1], false],
    ["more each time", [1, 2, 3], false],
  ])("is told from chance: %s", (_, counts, expected) => {
    const warm = counts.map((count) => run([b, ...times(count, () => a)]));
    expect(showsMemory(run([a, b]), warm)).toBe(expected);
  });

  test("shows by one other status", () => {
    expect(showsMemory(run(), [run(), run([], answer(429)), run()])).toBe(true);
  });
});

test("a call that is extra is given as it is", () => {
  const call = called("POST /a", { ref: "abcdefg1", tag: "abcdefg1" });
  const other = called("POST /a", { ref: "abcdefgh", tag: "abcdefgh" });
  const clean = run([call]);
  expect(new UsualEffects({ once: [clean], twice: [] }).gap(run([call, other]), clean)).toEqual({
    missing: [],
    extra: [other],
  });
});
