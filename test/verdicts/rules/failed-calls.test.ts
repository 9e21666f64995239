/** From the symptoms that the engine has confirmed to findings. */
import { describe, expect, test } from "vitest";
import { added, answer, NOW, run, sql } from "../support.js";
import { explored, found, noted, staked } from "./support.js";

const FAULT = { dependency: "db", call: "COMMIT", nth: 1, way: "cut" };
const LOG = ["Error: reset", "    at query (db.js)", "failed  at noon"];
const RETRIED = { first: run([], answer(500)), retry: run([], answer(503)) };

function trial(rule: string, symptom = {}, proof = {}) {
  const whole = {
    fault: FAULT,
    first: run([], answer(200), [sql("COMMIT", { way: "cut" })]),
    reading: { effects: [], now: NOW },
    log: LOG,
    ...proof,
  };
  const shown = { rule, isMild: false, cause: "db", atStake: ["db.a"], missing: [], extra: [], ...symptom };
  return { fault: FAULT, verdict: { kind: "finding", symptom: shown, proof: whole } };
}
const one = (...trials: unknown[]) => explored("POST /orders/1", { trials });
const [MISSING, EXTRA] = [{ missing: [added("a")] }, { extra: [added("b")] }];

test.each([
  [trial("lost-write", { ...MISSING, ...EXTRA }), "still answers 200, but db.a lacks a row"],
  [trial("lost-write", MISSING, RETRIED), "answers 500. Sent again it answers 503, but db.a lacks a row"],
  [trial("duplicate-effect", EXTRA), "answers 200, but db.b has a row too many"],
  [
    trial("duplicate-effect", EXTRA, RETRIED),
    "answers 500. Sent again it answers 503 and is stored once, but db.b has a row too many",
  ],
  [trial("partial-write", EXTRA), "answers 200 in place of 201, and db.b has a row too many"],
  [trial("no-deadline"), "gets no answer within 10s"],
  [trial("crash", {}, { crash: { subject: 'Worker "A"', description: "exited" } }), 'takes worker "A" down: it exited'],
  [trial("no-recovery", {}, RETRIED), "goes on failing: sent again with no fault, it still gets 503"],
  [
    trial("no-recovery", {}, { leftOpen: { dependency: "db", ms: 2000 } }),
    "leaves a transaction on db open: 2s later it has not ended",
  ],
  [
    trial("no-recovery", {}, { ...RETRIED, repeats: { count: 9, stranded: 1 } }),
    "does not give back what it holds: after 9 such failures it gets 503 with no fault",
  ],
  [
    trial("no-recovery", {}, { ...RETRIED, repeats: { count: 9, stranded: 2 } }),
    "does not give back what it holds: after 9 such failures it gets 503 with no fault, and 2 more connections stay open",
  ],
])("a finding tells what was failed and what came of it: %#", (failed, words) => {
  const message = `When COMMIT on db is cut off, POST /orders/* ${words}.`;
  expect(found(one(failed))).toMatchObject([
    { rule: failed.verdict.symptom.rule, message, route: "POST /orders/*", dependency: "db", fault: "cut" },
  ]);
});

describe("one cause is one finding, and two are two", () => {
  const lost = (...atStake: string[]) => trial("lost-write", { atStake });
  const half = (...atStake: string[]) => trial("partial-write", { atStake });
  const unproven = { verdict: { ...lost("db.a").verdict, proof: undefined } };

  test.each([
    ["trials that passed, or have another's cause", [one({ verdict: { kind: "passed" } }, unproven)], []],
    ["stakes apart", [one(lost("db.a"), lost("db.b"))], ["error lost-write: db.a", "error lost-write: db.b"]],
    [
      "stakes that a third joins",
      [one(lost("db.c"), lost("db.a"), lost("db.c", "db.a", "db.b"), lost("db.b"))],
      ["error lost-write: db.a; db.b; db.c"],
    ],
    ["half-done writes of one request", [one(half("db.a"), half("db.b"))], ["error partial-write: db.a; db.b"]],
    [
      "those of two",
      [one(half("db.a")), explored("POST /orders/2", { trials: [half("db.b")] })],
      ["error partial-write: db.a", "error partial-write: db.b"],
    ],
    [
      "a lesser case before a grave one",
      [one(trial("lost-write", { isMild: true }), lost("db.a", "db.b"))],
      ["warning lost-write: db.a", "error lost-write: db.a; db.b"],
    ],
    [
      "two routes",
      [one(lost("db.a")), explored("POST /b", { trials: [lost("db.a")] })],
      ["error lost-write: db.a", "error lost-write: db.a"],
    ],
    [
      "two requests to one route",
      [one(lost("db.a")), explored("POST /orders/2", { trials: [lost("db.a")] })],
      ["error lost-write: db.a"],
    ],
  ])("%s", (_, seen, expected) => {
    expect(staked(seen)).toEqual(expected);
  });
});

test("a symptom with no one cause goes by what is at stake", () => {
  const [finding] = found(one(trial("duplicate-effect", { cause: undefined, atStake: ["payments.POST /a"] })));
  expect([finding.dependency, finding.fault]).toEqual(["payments", undefined]);
});

test("a store with no deadline is no one route's, and any other lesser case is", () => {
  const routeOf = (rule: string) => found(one(trial(rule, { isMild: true })))[0].route;
  expect([routeOf("no-deadline"), routeOf("lost-write")]).toEqual([undefined, "POST /orders/*"]);
});

test("the log is shown where effects do not explain it, with its stack only for a crash", () => {
  const logOf = (...args: Parameters<typeof trial>) => found(one(trial(...args)))[0].log;
  expect([logOf("lost-write", MISSING), logOf("lost-write", { ...MISSING, ...EXTRA })]).toEqual([undefined, undefined]);
  expect([logOf("no-recovery"), logOf("crash")]).toEqual([[LOG[0], LOG[2]], LOG]);
});

test("the advice fits the case", () => {
  const inJob = { first: run([], answer(200), [sql("BEGIN"), sql("COMMIT", { way: "cut", worker: "mailer" })]) };
  const trials = [
    trial("lost-write", {}, inJob),
    trial("no-recovery", {}, { repeats: {} }),
    trial("no-recovery"),
    trial("lost-write"),
  ];
  const advice = trials.map(
    (failed) => /Let the job fail|give the connection back on every path/.exec(found(one(failed))[0].next)?.[0],
  );
  expect(advice).toEqual(["Let the job fail", "give the connection back on every path", undefined, undefined]);
});

test("a finding comes with its replay, unless it is from one", () => {
  const replayOf = (_, fault) => `fails ${fault.call}`;
  const replays = [{}, { only: FAULT }].map(
    (only) => found(explored("POST /a", { trials: [trial("crash")] }, only), { replayOf })[0].replay,
  );
  expect(replays).toEqual(["fails COMMIT", undefined]);
});

test("a transaction that stays open with no fault is one finding for each route, and lesser if it is reused", () => {
  const open = (line: string, isReused: boolean) => explored(line, { leftOpen: { dependency: "db", ms: 1, isReused } });
  expect(found([open("GET /a/1", false), open("GET /a/2", false), open("GET /b", true)])).toMatchObject([
    { rule: "no-recovery", severity: "error", route: "GET /a/*", dependency: "db" },
    { rule: "no-recovery", severity: "warning", route: "GET /b" },
  ]);
});

test("what could not be failed or compared is noted", () => {
  const config = { rules: { "owner-unchecked": "off" }, dependencies: [], service: { workers: [] } };
  const seen = [
    explored("GET /a"),
    explored("GET /b", { gaps: ["A gap."], unsteady: ["db.a"], whyFresh: "it remembers" }),
  ];
  expect(noted(seen, { config })).toEqual([
    "A gap.",
    expect.stringContaining("left out: db.a."),
    expect.stringContaining("slow: it remembers."),
  ]);
});

test("each `fail` step has its own finding", () => {
  const seen = ["POST /a/1", "POST /a/2"].map((line) =>
    explored(line, { trials: [trial("lost-write")] }, { only: FAULT }),
  );
  expect(found(seen)).toHaveLength(2);
});

test("a lost write names the calls whose failure loses it, and its reads as one", () => {
  const calls = ["SELECT 1 FROM a", "SELECT 1 FROM b", "UPDATE a SET n = 1", "COMMIT", "END", "SELECT post(1)"].map(
    (text) => sql(text),
  );
  const failing = (rule: string) => {
    const trials = [...calls, { ...FAULT, call: "commit" }, { ...FAULT, call: "EVALSHA" }].map((call) =>
      trial(rule, MISSING, { fault: { ...FAULT, ...call } }),
    );
    return found(explored("POST /a", { trials, clean: run([], answer(200), calls) })).map((each) => each.failing);
  };
  expect(failing("lost-write")).toEqual([["COMMIT", "END", "EVAL", "SELECT", "UPDATE a", "a read"]]);
  expect(failing("partial-write")).toEqual([undefined]);
});
