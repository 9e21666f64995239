import { describe, expect, test } from "vitest";
import { Redactor } from "../../src/core/redactor.js";
import { entryFor } from "../../src/criteria/accepted.js";
import { compareAccepted } from "../../src/guard/compare/accepted.js";
import type { AcceptedEntry } from "../../src/model/accepted.js";
import type { Finding } from "../../src/model/report.js";
import { stakeOfDifference, stakesOfEffects } from "../../src/rules/stakes.js";
import { emptyDraft } from "../../src/run/conclude.js";
import { siftFindings } from "../../src/run/known.js";
import { notesOnSpareEntries } from "../../src/run/spare-entries.js";
import { finding } from "../report/fixtures.js";
import { answer, CONFIG, exchange, findings, outage, scenario, step } from "../rules/support.js";

const LOST = finding("lost-write", { route: "POST /a", dependency: "db", atStake: ["db.a", "db.b"] });
const AT_COMMIT = { ...LOST, failing: ["COMMIT", "a read"] };
const LOOP = finding("unbounded-query", {
  route: "POST /q",
  atStake: ["N+1 on db: SELECT FROM a in posts"],
  perRow: 2,
});
const WRONG = finding("mismatch", { route: "GET /a", atStake: ["$.a differs"], file: "a", line: 1 });

function entryOf(
  { rule, severity, route, dependency, atStake }: Finding,
  more: Partial<AcceptedEntry> = {},
): AcceptedEntry {
  return {
    rule,
    severity,
    route,
    dependency,
    atStake,
    steps: 1,
    seenIn: "verify",
    reason: "r",
    at: { file: "f" },
    ...more,
  };
}
const sift = (found: Finding[], ...entries: AcceptedEntry[]) => siftFindings(found, entries, new Redactor());
const excuses = (accepted: Finding, found: Finding) => sift([found], entryOf(accepted)).known.length === 1;

describe("an entry", () => {
  test.each<[Partial<Finding>, boolean]>([
    [{ message: "other", file: "moved", line: 9, fault: "cut" }, true],
    [{ atStake: ["db.a"] }, true],
    [{ severity: "warning" }, true],
    [{ atStake: ["db.a", "db.c"] }, false],
    [{ atStake: undefined }, false],
    [{ route: "POST /b" }, false],
    [{ route: undefined }, false],
    [{ dependency: "other" }, false],
    [{ rule: "partial-write" }, false],
  ])("against a finding with %j: %s", (change, isCovered) => {
    expect(excuses(LOST, { ...LOST, ...change })).toBe(isCovered);
  });

  test.each<Partial<Finding>>([
    { route: undefined },
    { dependency: undefined },
    { atStake: [] },
    { severity: "warning" },
  ])("with %j is no wildcard", (change) => {
    expect(excuses({ ...LOST, ...change }, LOST)).toBe(false);
    expect(excuses({ ...LOST, ...change }, { ...LOST, ...change })).toBe(true);
  });

  test("does not pool its stakes with another's", () => {
    const halves = [["db.a"], ["db.b"]].map((atStake) => entryOf({ ...LOST, atStake }));
    expect(sift([LOST], ...halves).findings).toEqual([LOST]);
  });

  test("for a mismatch covers only as many steps as it names", () => {
    const twice = [WRONG, { ...WRONG, line: 2 }];
    expect(sift(twice, entryOf(WRONG))).toMatchObject({ findings: twice, known: [], notes: [{ file: "f" }] });
    expect(sift(twice, entryOf(WRONG, { steps: 2 })).findings).toEqual([]);
    expect(sift([WRONG, { ...WRONG, scenario: "as on the base" }], entryOf(WRONG)).findings).toEqual([]);
  });
});

describe("an entry as it is written by accept", () => {
  const written = (found: Finding) => entryOf(found, entryFor(found));

  test.each<[Finding, Partial<Finding>, boolean]>([
    [AT_COMMIT, { failing: ["COMMIT"] }, true],
    [AT_COMMIT, { failing: ["COMMIT", "UPDATE a"] }, false],
    [LOOP, { atStake: ["N+1 on db: SELECT FROM b in posts"] }, true],
    [LOOP, { perRow: 1 }, true],
    [LOOP, { perRow: 3 }, false],
    [LOOP, { atStake: ["N+1 on db: DELETE FROM a in posts"] }, false],
    [{ ...LOOP, atStake: ["N+1 on pay: GET /rates"] }, { atStake: ["N+1 on pay: POST /charges"] }, false],
    [LOOP, { atStake: ["N+1 on db: SELECT FROM a in users"] }, false],
    [LOOP, { atStake: ["N+1 on rates: GET /a in posts"] }, false],
  ])("%#: against a finding that differs", (accepted, change, isCovered) => {
    expect(sift([{ ...accepted, ...change }], written(accepted)).known).toHaveLength(Number(isCovered));
  });

  test.each<[Finding, Partial<Finding>, string]>([
    [AT_COMMIT, { failing: ["UPDATE a"] }, "when COMMIT or a read fails: db.a; db.b. New: a failure of UPDATE a."],
    [LOOP, { perRow: 3 }, "on POST /q at 2 calls a row: N+1 on db: SELECT in posts. New: more calls for each row."],
    [{ ...LOST, severity: "warning" }, { severity: "error" }, "New: it is an error."],
  ])("%#: is not spare once it is outgrown, and a note says how", (accepted, change, words) => {
    expect(sift([{ ...accepted, ...change }], written(accepted))).toMatchObject({
      notes: [{ message: expect.stringContaining(words) }],
      spare: [],
    });
  });

  test("is to be lowered once there are fewer calls for each row", () => {
    const draft = { ...emptyDraft("verify"), complete: true };
    const notes = (perRow: number) =>
      notesOnSpareEntries(sift([{ ...LOOP, perRow }], written(LOOP)).spare, draft, CONFIG, {});
    expect([notes(2), notes(1)]).toMatchObject([[], [{ message: expect.stringContaining("lower `perRow` to 1") }]]);
  });

  test("is kept before an entry with no limit", () => {
    expect(sift([AT_COMMIT], entryOf(LOST), written(AT_COMMIT)).spare.map(({ entry }) => entry)).toEqual([
      entryOf(LOST),
    ]);
  });

  test("is not needed: one with no `failing` or `perRow` goes by its stakes alone", () => {
    const renamed = { ...LOOP, atStake: ["N+1 on db: SELECT FROM b in posts"] };
    expect([excuses(LOST, AT_COMMIT), excuses(LOOP, LOOP), excuses(LOOP, renamed)]).toEqual([true, true, false]);
  });
});

describe("stakes", () => {
  test.each([
    [{ where: "$.total", wanted: "12", got: "11" }, "$.total is 11, not 12"],
    [{ where: "$.state", wanted: '"paid"', got: '"in review"' }, '$.state is "in review", not "paid"'],
    [{ where: "$.owner", wanted: "null", got: '"9b1deb4d-3b7d-4bad"' }, "$.owner is not null"],
    [{ where: "$.at", wanted: '"${{ any.uuid }}"', got: "1798516508000" }, "$.at differs"],
    [{ where: "$.items", wanted: "[1]", got: "[1,2]" }, "$.items is a list of 2 items, not a list of 1 item"],
    [{ where: "status", wanted: "200", got: "no answer in 5.01s" }, "status is missing, not 200"],
    [{ where: "latency", wanted: "at most 50ms", got: "81ms" }, "latency is not at most 50ms"],
  ])("%j keeps only what will be the same next time", (difference, stake) => {
    expect(stakeOfDifference(difference)).toBe(stake);
  });

  test("tell a second extra charge from the first", () => {
    const extra = { against: "recorded", dependency: "pay", place: "POST /charges", kind: "call", got: "{}" } as const;
    expect(stakesOfEffects([extra, extra])).toEqual(["pay.POST /charges is extra", "pay.POST /charges is extra (2)"]);
  });

  const scan = (sql: string, table = "public.orders") => {
    const queries = [{ dependency: "db", sql, count: 1, verdict: "unindexed", scans: [{ table, indexes: [] }] }];
    return findings(scenario([step(exchange("GET /a"), {}, { queries })]))[0];
  };
  const leak = (...places: string[]) => {
    const exposure = { secrets: places.map((where) => ({ where, sign: { kind: "name" } })), additions: [], unread: [] };
    return findings(scenario([step(exchange("GET /a"), {}, { exposure })]))[0];
  };
  const breach = (message: string) => {
    const check = () => [{ message, severity: "error", at: { file: "openapi.yaml" } }];
    return findings(scenario([step(exchange("GET /a"))]), { contract: { check } })[0];
  };
  const lie = (fault) => findings(outage("db", fault, { ready: answer(200), traffic: [answer(503, "no db")] }))[0];

  test.each([
    [
      "a scan",
      scan("SELECT id FROM orders WHERE status = $1"),
      scan("SELECT o.id, o.total FROM orders o WHERE o.status = $1"),
      [scan("SELECT id FROM orders WHERE email = $1"), scan("SELECT id FROM users WHERE status = $1", "public.users")],
    ],
    ["a leak", leak("$.token"), leak("$.token"), [leak("$.token", "$.password")]],
    [
      "a breach",
      breach('GET /a answered 200: $[0].id is "x1", but must be a number.'),
      breach('GET /a answered 200: $[3].id is "y, but z", but must be a number (and in 2 more items).'),
      [
        breach('GET /a answered 200: $[0].total is "x1", but must be a number.'),
        breach("GET /a answered 200: $[0].id is missing, but it is required."),
      ],
    ],
    ["a lie", lie("down"), lie("down"), [lie("hang")]],
  ])("of %s cover it again, and no other on its route", (_, accepted, again, others) => {
    expect([again, ...others].map((found) => excuses(accepted, found))).toEqual([true, ...others.map(() => false)]);
  });
});

test.each([
  ["verify", {}, {}, 1],
  ["verify", { complete: false }, {}, 0],
  ["verify", {}, { url: "http://127.0.0.1:1" }, 0],
  ["verify", { command: "record" }, {}, 0],
  ["verify", { command: "explore", explored: [] }, {}, 0],
  ["explore", {}, {}, 0],
  ["explore", { explored: [] }, {}, 1],
  ["audit", {}, {}, 0],
  ["audit", { command: "audit" }, {}, 1],
  ["cold", {}, {}, 0],
  ["cold", {}, { cold: true }, 1],
] as const)("an idle entry from %s, in a run with %j and %j, gets %i notes", (seenIn, run, options, count) => {
  const { spare } = sift([], entryOf(LOST, { seenIn }));
  const draft = { ...emptyDraft("verify"), complete: true, ...run };
  expect(notesOnSpareEntries(spare, draft, CONFIG, options)).toHaveLength(count);
  expect(notesOnSpareEntries(spare, draft, { ...CONFIG, rules: { "lost-write": "off" } }, options)).toEqual([]);
});

test.each<[string, AcceptedEntry[], AcceptedEntry[], number]>([
  ["a new entry", [], [entryOf(LOST)], 1],
  ["one more stake", [entryOf(LOST, { atStake: ["db.a"] })], [entryOf(LOST)], 1],
  ["a warning made an error", [entryOf(LOST, { severity: "warning" })], [entryOf(LOST)], 1],
  ["one more step", [entryOf(WRONG)], [entryOf(WRONG, { steps: 2 })], 1],
  ["a copy of a mismatch's entry", [entryOf(WRONG)], [entryOf(WRONG), entryOf(WRONG)], 1],
  ["one more call that may fail", [entryOf(LOST, { failing: ["a"] })], [entryOf(LOST, { failing: ["a", "b"] })], 1],
  ["any call that may fail", [entryOf(LOST, { failing: ["any call"] })], [entryOf(LOST)], 1],
  ["one more call for each row", [entryOf(LOOP, { perRow: 1 })], [entryOf(LOOP, { perRow: 2 })], 1],
  ["any number of calls for each row", [entryOf(LOOP, { perRow: 1 })], [entryOf(LOOP)], 1],
  ["an N+1 on any table", [entryOf(LOOP)], [entryOf(LOOP, entryFor(LOOP))], 1],
  ["a limit that is added", [entryOf(LOST)], [entryOf(LOST, { failing: ["a"] })], 0],
  ["a removal", [entryOf(LOST)], [], 0],
  ["a stake fewer", [entryOf(LOST)], [entryOf(LOST, { atStake: ["db.a"] })], 0],
  ["another reason and order", [entryOf(LOST), entryOf(WRONG)], [entryOf(WRONG, { reason: "new" }), entryOf(LOST)], 0],
  ["two entries joined", [entryOf(WRONG), entryOf(WRONG)], [entryOf(WRONG, { steps: 2 })], 0],
])("the guard weighs %s", (_, base, branch, count) => {
  expect(compareAccepted(base, branch)).toHaveLength(count);
});

test("an approval is of an entry's very calls", () => {
  const { rule, severity, route, dependency, atStake } = LOST;
  const approved = (more = {}) => compareAccepted([], [entryOf(LOST, more)])[0].now;
  expect(approved()).toStrictEqual({ rule, severity, route, dependency, atStake });
  expect(approved({ failing: ["a or b"] })).not.toEqual(approved({ failing: ["a", "b"] }));
});
