import { describe, expect, test } from "vitest";
import { RULES } from "../../src/core/rules.js";
import {
  answer,
  DB_DOWN,
  exchange,
  findings,
  outage,
  RESET,
  rulesOf,
  STEP_AT,
  said,
  sample,
  scenario,
  step,
  TASK_AT,
  TIMEOUT,
} from "./support.js";

const OK = answer(200);
const FAILS = answer(503, { error: "orders cannot be read" });

describe("a ready probe that passes", () => {
  test.each([
    ["db", "down", [], "ready-lies"],
    ["db", "hang", [OK], "ready-lies"],
    ["db", "error", [OK], "ready-lies"],
    ["db", "down-at-boot", [OK], "ready-lies"],
    ["db", "read-only", [OK, FAILS], "ready-lies"],
    ["db", "read-only", [OK], undefined],
    ["db", "reject-new", [OK, FAILS], "ready-lies"],
    ["db", "reject-new", [OK], "ready-pooled"],
    ["db", "empty", [FAILS], undefined],
    ["db", "malformed", [FAILS], undefined],
    ["cache", "down", [OK, FAILS], "ready-lies"],
    ["cache", "down", [OK], undefined],
    ["cache", "reject-new", [OK], undefined],
    ["cache", "down", [OK, answer(503, { error: "cache unavailable" })], undefined],
    ["cache", "down", [OK, answer(500, { error: "cache unavailable" })], "ready-lies"],
    ["replica", "down-at-boot", [OK, FAILS], undefined],
    ["replica", "down", [FAILS, FAILS], "ready-lies"],
    ["replica", "down", [OK, FAILS], undefined],
    ["replica", "down", [], undefined],
    ["replica", "hang", [OK], "ready-lies"],
    ["replica", "read-only", [FAILS], undefined],
    ["replica", "reject-new", [OK], undefined],
  ])("under %s %s (%#)", (name, fault, traffic, rule) => {
    expect(rulesOf(outage(name, fault, { ready: OK, traffic }))).toEqual(rule ? [rule] : []);
  });

  test.each([
    [199, false],
    [200, true],
    [399, true],
    [400, false],
  ])("is judged as the kubelet does: %i", (status, lies) => {
    expect(rulesOf(outage("db", "down", { ready: answer(status, { db: "fail" }) }))).toEqual(
      lies ? ["ready-lies"] : [],
    );
  });

  test("is shown beside the request that fails", () => {
    expect(findings(outage("db", "down", { ready: OK, traffic: [OK, FAILS] }))).toEqual([
      {
        rule: "ready-lies",
        route: "GET /ready",
        atStake: ["passes while db is down"],
        severity: "error",
        message: "Ready answers 200 while db is down, and GET /orders/1 fails.",
        next: RULES["ready-lies"].fix,
        scenario: "db down",
        dependency: "db",
        fault: "down",
        ...STEP_AT,
        detail: [
          "GET /ready → 200 fine",
          'GET /orders/1 → 503 {"error":"orders cannot be read"}',
          "It had 3s to notice (`detectWithin`).",
        ],
      },
    ]);
  });

  test.each([
    ["cache", "down", "fallback for cache"],
    ["db", "reject-new", RULES["ready-pooled"].fix],
    ["db", "read-only", "tolerates: [read-only]"],
  ])("gets the fix for %s %s", (name, fault, words) => {
    expect(findings(outage(name, fault, { ready: OK, traffic: [FAILS] }))[0].next).toContain(words);
  });

  test("is no liar where the service never lost the dependency", () => {
    expect(rulesOf(outage("db", "down", { ready: OK }), { used: new Set() })).toEqual(["dependency-unused"]);
    const elsewhere = scenario([], { bypassed: ["db"] });
    expect(rulesOf([outage("db", "down", { ready: OK }), elsewhere])).toEqual(["dependency-bypassed"]);
  });

  test("lies in a drill once it has had time to notice", () => {
    const probe = exchange("GET /ready", OK, { faults: { ...DB_DOWN, cache: { kind: "hang" } } });
    const seen = scenario([step(probe, {}, { settledReady: probe })]);
    expect(said(seen, { used: new Set(["db"]) })).toEqual([
      "error ready-lies: Ready answers 200 while db is down and cache hangs.",
    ]);
    expect(findings(seen)).toMatchObject([{ dependency: "db, cache", fault: "down, hang" }]);
    expect(said(seen, { used: new Set() })).toEqual([]);
    expect(said(scenario([step(probe)]))).toEqual([]);
  });
});

describe("a ready probe that fails", () => {
  test("is honest when it names the dependency, and is not judged where there is none", () => {
    expect(said([outage("db", "down", { traffic: [FAILS] }), outage("replica", "hang")])).toEqual([]);
    expect(said(outage("db", "down", { ready: null, live: null, traffic: [FAILS] }))).toEqual([]);
  });

  test("is slow when it times out", () => {
    const message = "Ready gives no answer within 1s while db hangs.";
    expect(said(outage("db", "hang", { ready: TIMEOUT }))).toEqual([`error ready-slow: ${message}`]);
    const detailOf = (late) =>
      findings(outage("db", "hang", { ready: TIMEOUT }, { lateReady: exchange("GET /ready", late) }))[0].detail;
    expect(detailOf({ ...FAILS, ms: 5000 })).toEqual(["Given longer, it answers 503 after 5s."]);
    expect(detailOf(TIMEOUT)).toBeUndefined();
  });

  test("is overcautious for an optional dependency, while every request works", () => {
    expect(said(outage("cache", "down", { traffic: [OK] }))).toEqual([
      "warning ready-overcautious: Ready fails while cache is down, though it is not critical and requests work.",
    ]);
    expect(said(outage("cache", "down", { traffic: [OK, FAILS] }))).toEqual([]);
    expect(said(outage("db", "down", { traffic: [OK] }))).toEqual([]);
  });

  test.each([answer(503, { status: "fail" }), answer(503, { cache: "fail" }), answer(503, ""), RESET])(
    "has to name it (%#)",
    (ready) => {
      expect(said(outage("db", "down", { ready }))).toEqual([
        "error ready-unnamed: Ready fails while db is down, and its body does not name db.",
      ]);
    },
  );

  test("is put down to the dependency that it names", () => {
    const both = { ready: answer(503, { db: "fail", cache: "fail" }), traffic: [OK] };
    expect(said(outage("cache", "down", both))).toEqual([
      "warning ready-blames-another: Ready fails over db while cache is down, though nothing else was broken.",
    ]);
    expect(said(outage("db", "reject-new", both))).toEqual([]);
    const nothingWorks = { ready: answer(503, { db: "fail" }), traffic: [FAILS] };
    expect(rulesOf(outage("cache", "down", nothingWorks))).toEqual(["ready-unnamed"]);
    expect(said(outage("cache", "down", { ready: OK }, { unrecovered: sample(nothingWorks) }))).toEqual([
      "error no-recovery: GET /ready still fails over db 45s after the end of the fault (cache is down).",
    ]);
  });

  test("does not name it by saying what the healthy body says", () => {
    const checks = { checks: ["db"] };
    const healthy = sample({ ready: answer(200, checks) });
    expect(rulesOf(outage("db", "down", { ready: answer(503, checks) }, { healthy }))).toEqual(["ready-unnamed"]);
  });

  test("is not compared with a probe that passed, or blamed on another cell when it names nothing", () => {
    const lying = outage("replica", "hang", { ready: answer(200, { db: "fail" }) });
    expect(rulesOf([outage("db", "down"), lying])).toEqual(["ready-lies"]);
    const vague = { ready: answer(503, "no"), live: FAILS };
    expect(findings([outage("db", "down", vague), outage("replica", "hang", { ready: vague.ready })])).toMatchObject([
      { message: expect.stringContaining("does not name db"), scenario: "db down", fault: "down", ...STEP_AT },
      { message: expect.stringContaining("does not name replica") },
      { rule: "live-coupled", scenario: "db down", fault: "down", ...STEP_AT },
    ]);
  });

  test("names neither of two with one body, whatever its timings", () => {
    const blaming = (ms) => ({ ready: answer(503, { db: "fail", replica: "fail", ms }) });
    expect(said([outage("db", "down", blaming(1)), outage("replica", "hang", blaming(2))])).toEqual([
      "error ready-unnamed: Ready fails while db is down, with the same body as when replica fails.",
      "error ready-unnamed: Ready fails while replica hangs, with the same body as when db fails.",
    ]);
    expect(said([outage("db", "down", blaming(1)), outage("db", "hang", blaming(1))])).toEqual([]);
  });
});

describe("survival", () => {
  test.each([
    [FAILS, "503"],
    [TIMEOUT, "no answer in 1s"],
    [RESET, "no answer (connection reset)"],
  ])("live is coupled (%#)", (live, got) => {
    expect(said(outage("db", "down", { live }))).toEqual([`error live-coupled: Live gets ${got} while db is down.`]);
  });

  test.each([
    [{ ready: FAILS, traffic: [OK, FAILS] }, "GET /ready", 2],
    [{ ready: null, live: TIMEOUT }, "GET /live", 1],
    [{ traffic: [OK, FAILS] }, "GET /orders/1", 1],
  ])("no recovery names what still fails (%#)", (answers, subject, count) => {
    const [finding, ...rest] = findings(outage("db", "hang", {}, { unrecovered: sample(answers) }));
    const message = `${subject} still fails 45s after the end of the fault (db hangs).`;
    expect([finding, ...rest]).toMatchObject([{ rule: "no-recovery", severity: "error", message, ...TASK_AT }]);
    expect(finding.detail).toHaveLength(count);
  });

  test("a crash is the one finding of its cell", () => {
    const crash = { subject: "The service", description: "exited with code 1", faults: DB_DOWN, at: STEP_AT };
    expect(findings(outage("db", "down-at-boot", { ready: RESET, live: RESET }, { crash }))).toMatchObject([
      { rule: "crash", message: "The service exited with code 1 while db is down.", fault: "down-at-boot", ...TASK_AT },
    ]);
    expect(findings(scenario([], { crash: { ...crash, faults: {} } }))).toMatchObject([
      { rule: "crash", message: "The service exited with code 1 with no fault on.", ...STEP_AT },
    ]);
  });

  test("a service may stay down without its dependency", () => {
    expect(said(outage("db", "down-at-boot", { ready: RESET, live: RESET }, { stayedDown: "exited" }))).toEqual([]);
  });
});
