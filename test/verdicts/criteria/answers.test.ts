import { describe, expect, test } from "vitest";
import { isRepeatable, passes, timedOut } from "../../../src/criteria/answers.js";
import { metOnlyIdle, usedDependencies } from "../../../src/criteria/felt.js";
import { isHealthy, isRefusal, lostContact } from "../../../src/criteria/health.js";
import { whyUnsuccessful } from "../../../src/criteria/success.js";
import { isBlindTo, unaskedFailure } from "../../../src/criteria/unpinned-status.js";
import { answer, DB_DOWN, exchange, outage, RESET, sample, scenario, step, TIMEOUT } from "../../rules/support.js";
import { request } from "../support.js";

test("an answer passes from 200 to 399, and only a read is sent again unasked", () => {
  expect([null, 199, 200, 399, 400].filter((status) => passes({ status }))).toEqual([200, 399]);
  expect([undefined, answer(504), RESET, TIMEOUT].filter(timedOut)).toEqual([TIMEOUT]);
  expect(["GET", "HEAD", "OPTIONS", "PUT", "POST"].filter((method) => isRepeatable({ method }))).toEqual([
    "GET",
    "HEAD",
    "OPTIONS",
  ]);
});

test.each([
  [{ traffic: [answer(200)] }, [isHealthy]],
  [{ ready: null, live: null }, [isHealthy]],
  [{ live: answer(500) }, []],
  [{ ready: TIMEOUT }, []],
  [{ ready: RESET }, [lostContact]],
  [{ traffic: [answer(200), answer(499)] }, [isRefusal]],
  [{ traffic: [answer(500)] }, []],
  [{ traffic: [RESET] }, [lostContact]],
])("what the answers say of a service: %#", (answers, expected) => {
  expect([isHealthy, isRefusal, lostContact].filter((holds) => holds(sample(answers)))).toEqual(expected);
});

test.each([
  [200, {}, [], undefined],
  [404, {}, [], "got 404"],
  [404, { expect: { status: 404 } }, [], undefined],
  [200, {}, [{ where: "$.a", wanted: "1", got: "2" }], "got $.a 2, not 1"],
  [200, {}, [{ where: "$.a", wanted: "1" }], "got $.a missing, not 1"],
])("why a %i under %j is no success", (status, pins, differences, why) => {
  expect(whyUnsuccessful(step(exchange("GET /a", answer(status)), pins, { differences }))).toBe(why);
});

describe("a step that pins no status", () => {
  const failure = (pins: object, status = 500, path = "/a", more = {}) =>
    unaskedFailure(request(`GET ${path}`, pins), exchange(`GET ${path}`, answer(status), more), "/ready");

  test.each([
    {},
    { names: [] },
    { json: { error: null, errors: 0, failure: "", price: 500, admin: false, statuses: false, decode: false } },
    { json: { status: 200, code: 1500, state: 5000 }, contains: ["retrying", "fine"] },
    { headers: { "cache-control": "stale-if-error=60, a=timeout" } },
  ])("does not want a 500 with %j", (pins) => {
    expect(failure({ expect: pins })).toEqual({ where: "status", wanted: "a status below 500", got: "500" });
  });

  test.each([
    { status: 500 },
    { names: ["db"] },
    { json: { a: 1, ok: false } },
    { json: { db: { health: false } } },
    { json: { last: { error: 10 } } },
    { json: { error: "0 rows" } },
    { json: { code: 503 } },
    { json: { note: "is draining" } },
    { json: { note: "2 errors in 3" } },
    { contains: ["a", "maintenance"] },
    { headers: { a: "b", "retry-after": "5" } },
  ])("asks for one with %j", (pins) => {
    expect(failure({ expect: pins })).toBeUndefined();
  });

  test("minds none that is recorded, under a fault, or from a ready that is not waited for", () => {
    const [meant, waiting] = [{ expect: {} }, { expect: { eventually: 1 } }];
    const excused = [
      failure({}),
      failure(meant, 499),
      failure({ ...meant, recorded: { status: 500 } }),
      failure(meant, 500, "/a", { faults: DB_DOWN }),
      failure(meant, 503, "/ready"),
    ];
    const minded = [
      failure({ ...meant, recorded: { status: 200 } }),
      failure(meant, 503),
      failure(meant, 500, "/ready"),
      failure(waiting, 503, "/ready"),
    ];
    expect([excused.filter(Boolean), minded.map((one) => one?.got)]).toEqual([[], ["500", "503", "500", "503"]]);
  });

  test.each([
    [404, undefined, true],
    [404, { json: {}, contains: [""], headers: { "content-type": "a" } }, true],
    [404, { json: {}, contains: ["a"] }, false],
    [404, { json: { a: 1 } }, false],
    [404, { headers: { etag: "a" } }, false],
    [200, {}, false],
  ])("whether it is blind to a %i with %j", (status, pins, expected) => {
    expect(isBlindTo(request("GET /a", { expect: pins }), exchange("GET /a", answer(status)))).toBe(expected);
  });
});

describe("a fault", () => {
  const applied = { dependency: "db", fault: DB_DOWN.db, met: true, called: false };
  const under = (status: number, pins = {}, faults = DB_DOWN) =>
    step(exchange("GET /a", answer(status), { faults }), pins);

  test.each([
    ["met an idle connection", {}, [under(200), under(500, {}, {})], true],
    ["met nothing", { met: false }, [], false],
    ["met a call", { called: true }, [], false],
    ["showed in an answer", {}, [under(200), under(500)], false],
    ["was named", {}, [under(200, { expect: { names: ["db"] } })], false],
  ])("that %s", (_, more, steps, isIdle) => {
    expect(metOnlyIdle({ ...applied, ...more }, steps)).toBe(isIdle);
  });

  const played = (status: number, more = {}) =>
    scenario([under(200), under(status)], { faults: [applied], worked: ["GET /a"], ...more });
  const unmet = { met: false, connected: false };

  test.each([
    ["a request broke that had worked", played(500), true],
    ["it went on working", played(200), false],
    ["it never had", played(500, { worked: [] }), false],
    ["the scenario failed anyway", played(500, { failure: {} }), false],
    ["a cell's ready failed", outage("db", "down", {}, unmet), true],
    ["nothing showed in a cell", outage("db", "down", { ready: answer(200) }, unmet), false],
    ["nothing was faulted", { kind: "leak" }, false],
  ])("whether a dependency counts as used if %s", (_, seen, isUsed) => {
    expect([...usedDependencies({ connected: ["cache"], observations: [seen] })]).toEqual(
      isUsed ? ["cache", "db"] : ["cache"],
    );
  });
});
