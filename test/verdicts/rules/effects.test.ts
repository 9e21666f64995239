/** Findings and notes about the effects of a step, and about workers. */
import { describe, expect, test } from "vitest";
import { leavesEffectsUncompared, listOf, notesOnPassingKeys } from "../../../src/rules/effect-notes.js";
import { evidence, outage, scenario, step } from "../../rules/support.js";
import { added, called, exchange, NOW, SHOP } from "../support.js";
import { found, noted, staked } from "./support.js";

const SEEN = {
  all: [],
  read: ["db"],
  unread: [],
  now: NOW,
  differences: [],
  additions: [],
  background: [],
  unrepeated: [],
  isReplay: true,
};
const RECORDED = { recorded: { status: 200, effects: { db: {} } } };

/** With `null`, its effects were not watched. */
const watched = (effects: object | null, pins: object = RECORDED, more = {}, line = "POST /a") =>
  scenario([step(exchange(line), pins, { effects: effects ? { ...SEEN, ...effects } : undefined, ...more })]);
const ROW = { against: "recorded", dependency: "db", place: "t", kind: "added" };
const CALL = { ...ROW, dependency: "payments", place: "POST /b", kind: "call" };
const missing = { ...ROW, wanted: "{}" };

test.each([
  [[missing], "no longer adds a row to t", ["db.t added is missing"]],
  [[{ ...ROW, kind: "removed", got: "{}" }], "removes an extra row from t", ["db.t removed is extra"]],
  [[{ ...ROW, wanted: "9 rows", got: "1 row" }], "adds another number of rows to t", ["db.t added differs"]],
  [
    [
      { ...CALL, got: "{}" },
      { ...CALL, got: "{}" },
    ],
    "sends an extra POST /b to payments",
    ["payments.POST /b is extra", "payments.POST /b is extra (2)"],
  ],
  [[{ ...CALL, place: "push", wanted: "{}" }], "no longer makes a call to payments", ["payments.push is missing"]],
  [
    ["a", "b"].map((part) => ({ ...ROW, part, wanted: "1", got: "2" })),
    "adds a row to t that differs in a and b",
    ["db.t added a is 2, not 1", "db.t added b is 2, not 1"],
  ],
  [
    [missing, { ...missing, place: "u" }],
    "no longer adds a row to t, and no longer adds a row to u",
    ["db.t added is missing", "db.u added is missing"],
  ],
  [
    [..."tuv"].map((place) => ({ ...missing, place })),
    "no longer adds a row to t, with 2 more differences",
    [..."tuv"].map((place) => `db.${place} added is missing`),
  ],
])("a difference is told in words: %#", (differences, words, atStake) => {
  const { dependency } = differences[0];
  expect(found(watched({ differences }))).toMatchObject([
    { rule: "effects-changed", message: `POST /a ${words}.`, dependency, atStake },
  ]);
});

describe("what `expect` asks for is a mismatch", () => {
  const meant = { ...missing, against: "expect" };
  const rules = (...differences: object[]) => found(watched({ differences })).map(({ rule }) => rule);

  test("and is said once", () => {
    expect(found(watched({ differences: [meant, missing] }))).toMatchObject([
      { rule: "mismatch", message: "POST /a does not add the expected row to t." },
    ]);
    expect(rules(meant, { ...meant, place: "u" }, missing)).toEqual(["mismatch"]);
  });

  test.each([{ dependency: "other" }, { place: "u" }, { kind: "removed" }, { part: "n" }])(
    "which hides no change with %j",
    (other) => {
      expect(rules(meant, { ...missing, ...other })).toEqual(["mismatch", "effects-changed"]);
    },
  );
});

test.each([
  [["$.a", "status"], false],
  [["$.a"], true],
])("whether effects are still judged when the answer differs in %j", (places, expected) => {
  const differences = places.map((where) => ({ where, wanted: "1", got: "2" }));
  expect(
    found(watched({ differences: [missing] }, RECORDED, { differences })).some(
      ({ rule }) => rule === "effects-changed",
    ),
  ).toBe(expected);
});

const ignoring = (ignoreEffects: unknown) => ({
  config: { ...SHOP, dependencies: SHOP.dependencies.map((one) => ({ ...one, ignoreEffects })) },
});
const RECORDING = { recording: true };

test.each([
  ["read", watched({}), {}, false],
  ["not read", watched({ read: ["cache"] }), {}, true],
  ["not watched", watched(null), {}, true],
  ["not pinned", watched(null, {}), {}, false],
  ["ignored", watched(null), ignoring(true), false],
  ["not binding", watched({ read: [], isReplay: false }), {}, false],
  ["being recorded", watched(null), RECORDING, false],
])("whether a run is incomplete if a step's effects are %s", (_, seen, more, expected) => {
  expect(leavesEffectsUncompared(evidence([watched({}), seen], { config: SHOP, ...more }))).toBe(expected);
});

const blind = { unread: [{ dependency: "db", reason: "no log" }] };
const unread = { all: [added("t"), called("POST /c"), { ...called("POST /b"), unread: "it is too long" }] };
const additions = [{ ...ROW, part: "n" }];
const key = { all: [added("cache/cart")] };

test.each([
  ["nothing", watched({}), {}, undefined],
  ["a store that cannot be read", watched(blind), {}, "on db are not checked: no log."],
  ["that, in `record`", watched(blind, {}), RECORDING, "on db are not checked"],
  ["not that, if nothing is recorded", watched(blind, {}), {}, undefined],
  ["not that, if it is ignored", watched(blind), ignoring(true), undefined],
  ["keys that an older recording lacks", watched(key), {}, "on cache are not in the recording of POST /a."],
  ["not those, if it covers them", watched(key, { recorded: { untouched: ["cache"] } }), {}, undefined],
  ["not those, if it does not bind", watched({ ...key, isReplay: false }), {}, undefined],
  ["a service that was running", watched(null), {}, "under --url"],
  ["that, for a write in `record`", watched(null, {}), RECORDING, "under --url"],
  ["not that, for a read", watched(null, {}, {}, "GET /a"), RECORDING, undefined],
  ["not that, if nothing is pinned", watched(null, {}), {}, undefined],
  [
    "background",
    watched({ background: ["db.beats"] }),
    {},
    "on db were left out, since they also come with no request: beats.",
  ],
  ["not that, in `record`", watched({ background: ["db.beats"] }), RECORDING, undefined],
  ["a body that was not read", watched(unread), {}, "payments.POST /b, is checked without its body: it is too long."],
  ["not that, where nothing binds", watched({ ...unread, isReplay: false }), {}, undefined],
  ["a new column", watched({ additions }), {}, "now also have db.t added n."],
  ["not that, beside a difference", watched({ additions, differences: [missing] }), {}, undefined],
  ["nor beside another answer", watched({ additions }, RECORDED, { differences: [{ where: "$" }] }), {}, undefined],
  ["a difference that came once", watched({ unrepeated: [missing] }), {}, "on db.t differed in one run"],
  [
    "a job that was left",
    watched({}, RECORDED, { waiting: [{ place: "db.jobs" }] }),
    {},
    "A job of POST /a was still waiting in db.jobs",
  ],
])("a note tells of %s", (_, seen, more, words) => {
  expect(noted(seen, more)).toEqual(words ? [expect.stringContaining(words)] : []);
});

test("keys that are left out on a guess are named, unless they are ignored", () => {
  const passing = (table: string) => ({ ...added(`cache/${table}`), seemsPassing: true });
  const notes = notesOnPassingKeys(
    [...["z", "known", "a"].map(passing), added("cache/data"), called("POST /a")],
    ignoring(["known"]).config.dependencies,
  );
  expect(notes.map(({ message }) => message)).toEqual([expect.stringMatching(/keys of cache .* not pinned: a, z\./)]);
});

test("a long list is cut short", () => {
  expect(["a", "aab", "abcd", "abcde"].map((items) => listOf([...items]))).toEqual([
    "a",
    "a and b",
    "a, b, c and d",
    "a, b, c and 2 more",
  ]);
});

describe("a worker", () => {
  const events = ["[mailer] reset", "[other] fine"].map((text) => ({ kind: "log", time: 0, text }));
  const cell = (fate: string, more = {}) =>
    outage(
      "db",
      "down",
      {},
      {
        events,
        workers: [
          { name: "other", fate: "resumed" },
          { name: "mailer", fate, ...more },
        ],
      },
    );
  const stuck = (seen: unknown) => found(seen).filter(({ rule }) => rule === "no-recovery");

  test.each([
    [{}, "it still takes no job 45s after"],
    [{ queues: ["mail"] }, "it still takes no job from mail 45s"],
    [{ without: ["db"] }, "make none of their calls to db 45s"],
    [{ calls: ["MAIL"] }, "still send no MAIL 45s"],
  ])("that is stuck with %j has not recovered", (more, words) => {
    const { at } = SHOP.service.workers[0];
    expect(stuck(cell("stuck", more))).toMatchObject([
      { message: expect.stringContaining(words), line: at.line, log: ["[mailer] reset"] },
    ]);
    expect(staked(cell("stuck", more))).toContainEqual(
      expect.stringContaining('error no-recovery: Worker "mailer" does not resume'),
    );
  });

  test("that got no job is only noted", () => {
    expect([stuck(cell("unseen")), noted(cell("resumed"))]).toEqual([[], []]);
    expect(noted(cell("unseen"))).toEqual([expect.stringContaining('whether worker "mailer" resumes')]);
  });

  test.each([
    [["never", "yes"], undefined],
    [["never"], "was never seen"],
    [["yes", "late"], "after firedrill had stopped waiting"],
  ])("that was heard %j", (states, words) => {
    const seen = states.map((heard) =>
      scenario([], {
        heardOfWorkers: [
          { name: "mailer", heard },
          { name: "other", heard: "yes" },
        ],
      }),
    );
    expect(noted(seen)).toEqual(words ? [expect.stringContaining(words)] : []);
  });
});
