/** What is left out of a comparison, and no more than that. */
import { describe, expect, test } from "vitest";
import { Exclusions, pinnable } from "../../../src/effects/exclusions.js";
import { LeftOut, MARKS } from "../../../src/effects/left-out.js";
import { added, called, changed, DAY, fromNow, mailed, NOW, SHOP } from "../support.js";
import { judged, told } from "./support.js";

const ignoring = (...ignoreEffects: string[]) => new Exclusions({ name: "db", ignoreEffects });

test.each([
  ["events", "events", true],
  ['public."Events"', "Events", true],
  ["events_*", "events_1", true],
  ["*_log", "a_log", true],
  ["a*b*c", "a1b2c", true],
  ["*b*b*", "bb", true],
  ["events", "events_1", false],
  ["events", "app.events", false],
  ["app.public.a", "app.a", false],
  ["events_*", "old_events_1", false],
  ["*_log", "a_log_b", false],
  ["a*b*c", "a1c", false],
  ["a*a", "a", false],
  ["*b*b*", "b", false],
  ["*x*b*", "ab", false],
  ["events.at", "events", false],
])("whether %s leaves out the table %s", (entry, table, expected) => {
  expect(ignoring("other", entry).hasTable(table)).toBe(expected);
});

test.each([
  ["POST /a/*", { request: "POST /a/1?b=2" }, true],
  ["POST /a", { request: "POST /a/1" }, false],
  ["POST /a/*", { request: "POST /b/1" }, false],
  ["POST /a", { request: "PUT /a" }, false],
  ["remote add", { args: ["remote", "add", "a"] }, true],
  ["remote add", { args: ["remote"] }, false],
  ["messages", mailed("Hello you").call, true],
  ["Hello *", mailed("Hello you").call, true],
  ["Hello", mailed("Hello you").call, false],
  ["Hello *", { to: "a" }, false],
])("whether %s leaves out the call %j", (entry, call, expected) => {
  expect(ignoring("other", entry).hasCall(call)).toBe(expected);
});

describe("in a replay", () => {
  const seen = changed("users", { seen: 1 }, { seen: 2, name: "a" });
  const renamed = changed("users", { seen: 1, name: "a" }, { seen: 2, name: "b" });
  const key = added("cache/cart", { value: 1 });
  const users = (pins: unknown) => ({ effects: { db: { users: { changed: pins } } } });
  const SEEN = { db: ["users.seen"] };

  test.each([
    [
      "a whole dependency",
      { effects: { payments: [{ request: "POST /b" }] } },
      [seen, called("POST /a")],
      { db: true, payments: true },
      0,
    ],
    ["a table, pinned or not", users([{ name: ["a", "c"] }]), [renamed, added("t")], { db: ["users"] }, 1],
    ["a call", { effects: {} }, [called("POST /a"), called("POST /b")], { payments: ["POST /a"] }, 1],
    ["a row in which only such a column changed", { effects: {} }, [seen], SEEN, 0],
    ["not one in which another did", { effects: {} }, [renamed], SEEN, 1],
    ["not a row that is added", { effects: {} }, [added("users", { seen: 1 })], SEEN, 1],
    ["a column's pin", users([{ seen: [5, 9], name: ["a", "b"] }]), [renamed], SEEN, 0],
    ["a pin that is left with its key alone", users([{ id: 1, seen: [5, 9] }]), [], SEEN, 0],
    ["not one that is left with a change", users([{ id: 1, name: ["a", "b"] }]), [], SEEN, 1],
    ["a count of such changes", users({ count: 9, columns: ["seen"] }), [], SEEN, 0],
    ["not a count of others", users({ count: 9, columns: ["seen", "name"] }), [], SEEN, 1],
    [
      "not a count of added rows",
      { effects: { db: { users: { added: { count: 9, columns: ["seen"] } } } } },
      [],
      SEEN,
      1,
    ],
    [
      "such a column of counted rows",
      users({ count: 1, columns: ["seen", "name"], each: { seen: 9 } }),
      [renamed],
      SEEN,
      0,
    ],
    ["not a column that a table's pattern happens to fit", users([{ seen: [5, 9] }]), [], { db: ["*seen"] }, 1],
    ["what is unpinned", { effects: {}, unpinned: ["db.users", "payments"] }, [seen, called("POST /a")], {}, 0],
    ["not its namesake elsewhere", { effects: {}, unpinned: ["ab.users", "rates"] }, [seen, called("POST /a")], {}, 2],
    ["a queue's own row", { effects: {} }, [{ ...seen, isBookkeeping: true }], {}, 0],
    ["Redis, in a recording that says nothing of it", { effects: {} }, [key], {}, 0],
    ["not once it is untouched", { effects: {}, untouched: ["cache"] }, [key], {}, 1],
    ["nor once it is pinned", { effects: { cache: {} } }, [key], {}, 1],
  ])("%s", (_, recorded, all, ignored, count) => {
    expect(judged({ recorded }, all, { ignored }).differences).toHaveLength(count);
  });
});

test("what can be pinned is neither unpinned nor a mere touch, and comes once", () => {
  const touch = changed("t", { at: fromNow(-9) }, { at: fromNow(0) });
  const all = [added("a"), added("b"), touch, called("POST /a")];
  expect(pinnable(all, SHOP.dependencies, [], NOW, ["db.b"])).toEqual([all[0], all[3]]);
});

describe("a column that a recording only marks", () => {
  const row = (value: unknown, column = {}) => added("t", { n: 1, c: value }, { c: column });
  const marksOf = (...effects: unknown[]) =>
    LeftOut.marksFor(
      effects.map((effect) => ({ effect, pinned: ["n"] })),
      NOW,
    );
  const [now, off] = [fromNow(0), { default: false }];

  test.each([
    ["keeps its default", [row(false, off)], row(false, off), undefined],
    ["leaves it", [row(false, off)], row(true, off), "false"],
    ["gets another default", [row("a", { default: "a" })], row("b", { default: "b" }), "(the default that it had)"],
    ["is no longer null", [row(null)], row("a"), "null"],
    ["is the present again", [row(now)], row(fromNow(-50)), undefined],
    ["is no longer", [row(now)], row(null), "(the present time)"],
    ["is generated", [row(1, { isGenerated: true })], row(2), undefined],
    ["was noise in some row", [row(null), row("x")], row("y"), undefined],
    ["was null or the present, and is", [row(null), row(now)], row(null), undefined],
    ["was, and is something else", [row(null), row(now)], row("a"), "(null, its default or the present time)"],
  ])("%s", (_, recorded, effect, wanted) => {
    const marks = marksOf(...recorded);
    const { differences, additions } = judged(
      { recorded: { effects: { db: { t: { added: [{ n: 1 }] } } }, leftOut: { "db.t": marks } } },
      [effect],
    );
    expect([marks.length, MARKS.test(marks), additions]).toEqual([5, true, []]);
    expect(differences.map((difference) => difference.wanted)).toEqual(wanted ? [wanted] : []);
  });

  test("may not begin to change, though one that is new may", () => {
    const leftOut = { "db.t": marksOf(changed("t", { n: 1 }, { n: 2, c: 0 })) };
    const effect = changed("t", { n: 1, c: 0, d: now }, { n: 2, c: 1, d: fromNow(9 * DAY) });
    const { differences, additions } = judged(
      { recorded: { effects: { db: { t: { changed: [{ n: [1, 2] }] } } }, leftOut } },
      [effect],
    );
    expect([told(differences), additions.map(({ part }) => part)]).toEqual([
      ["t changed c: (unchanged) → [0,1]"],
      ["d"],
    ]);
  });

  test.each([
    ["the same mark", row(null), row(null), [], true],
    ["a mark of another value", row(null), row(now), [], false],
    ["a mark that allows anything", row(null), row("x"), [], false],
    ["a stricter one", row("x"), row(null), [], true],
    ["a pin", row(null), added("t"), ["c"], true],
    ["another column's pin", row(null), added("t"), ["n"], false],
  ])("is kept or not by %s", (_, was, is, pinned, expected) => {
    const beside = marksOf(added("t", { other: null }));
    expect(new LeftOut(marksOf(was) + beside).isKeptBy(new LeftOut(marksOf(is) + beside), pinned)).toBe(expected);
  });

  test.each(["abc", "abcdef", "!abcde", "abcde!"])("%s is no row of marks", (marks) => {
    expect(MARKS.test(marks)).toBe(false);
  });
});

test("a column's mark goes by the rows that are added, and not by those that only changed", () => {
  const rows = [added("t", { n: 1, c: null }), changed("t", { n: 1 }, { n: 2, c: "a" })].map((effect) => ({
    effect,
    pinned: ["n"],
  }));
  expect(LeftOut.marksFor(rows, NOW)).toBe(LeftOut.marksFor(rows.slice(0, 1), NOW));
});

test("a row in which only an ignored column changed is gone", () => {
  expect(ignoring("users.seen").apply([changed("users", { seen: 1 }, { seen: 2 })])).toEqual([]);
});
