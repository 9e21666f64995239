/** What a service owes under a fault, and under a limit. */
import { expect, test } from "vitest";
import { covers } from "../../../src/criteria/accepted.js";
import { howItMissedLimit } from "../../../src/criteria/budget.js";
import { wasFelt, wasFeltInCell } from "../../../src/criteria/felt.js";
import { forbiddenScans } from "../../../src/criteria/queries.js";
import { passesInOutage, trafficDecides } from "../../../src/criteria/readiness.js";
import { hasFailed, notNeeded } from "../../../src/criteria/scenario.js";
import { isTolerated } from "../../../src/criteria/tolerance.js";
import { timeoutsOf } from "../../../src/criteria/traffic.js";
import { answer, CONFIG, DB_DOWN, exchange, outage, scenario, step, TIMEOUT } from "../../rules/support.js";

const after = (ms: number, status = 504) => ({ ...answer(status), ms });
const OTHER = { differences: [{ where: "$.a" }] };

test.each([
  [100, after(350), {}, []],
  [100, after(351), {}, ["latency"]],
  [2000, after(2500), {}, []],
  [2000, after(2501), {}, ["latency"]],
  [100, after(100, 200), {}, ["status"]],
  [100, after(100, 200), { expect: { status: 200 } }, []],
  [100, TIMEOUT, {}, []],
])("a limit of %i ms has to trip at about that time: %#", (limitMs, got, pins, places) => {
  expect(howItMissedLimit({ limitMs, attempt: step(exchange("GET /a", got), pins) }).map(({ where }) => where)).toEqual(
    places,
  );
});

test.each([
  [{ met: true }, true],
  [{ connectsAfterwards: true }, true],
  [{}, false],
])("whether a fault with %j was felt", (signs, expected) => {
  expect(wasFelt({ dependency: "db", fault: DB_DOWN.db, met: false, ...signs }, scenario([]))).toBe(expected);
});

test.each([
  ["down", { met: false }, true],
  ["hang", { met: false }, false],
  ["hang", { met: true }, true],
])("whether %s with %j was felt by a service that is connected and shows nothing", (fault, signs, expected) => {
  expect(wasFeltInCell(outage("db", fault, { ready: answer(200) }, signs))).toBe(expected);
});

test.each([
  ["db", 200, true, false],
  ["db", 503, false, false],
  ["cache", 200, false, true],
  ["cache", 503, false, false],
  ["replica", 200, false, true],
])("while %s is down, a ready of %i lies: %s, or leaves it to the traffic: %s", (name, status, lies, isOpen) => {
  const { task, during } = outage(name, "down", { ready: answer(status) });
  expect([passesInOutage(during.ready, CONFIG.dependencies), trafficDecides(task, during.ready)]).toEqual([
    lies,
    isOpen,
  ]);
  expect(trafficDecides(task, undefined)).toBe(false);
});

test("only what may be lost while running may be missing at the start", () => {
  expect(["down", "hang"].map((listed) => isTolerated({ tolerates: [listed] }, "down-at-boot"))).toEqual([true, false]);
});

test("a scenario has failed if its last step differs", () => {
  const [fine, other] = [step(exchange("GET /a")), step(exchange("GET /a"), {}, OTHER)];
  expect([[fine], [other], [fine, fine, other]].map((steps) => hasFailed({ steps }))).toEqual([false, true, true]);
});

test("a dependency is needed if the answer differs without it", () => {
  const without = [{}, OTHER].map((more, index) => ({
    dependency: `d${index}`,
    attempt: step(exchange("GET /a"), {}, more),
  }));
  expect(notNeeded(step(exchange("GET /a"), {}, { without }))).toEqual(["d0"]);
});

test("only timeouts count as such", () => {
  expect([timeoutsOf({ history: ["ok", "timeout", "failed"] }), timeoutsOf({})]).toEqual([1, 0]);
});

test("a scan is allowed only in the store that lists its table", () => {
  const dependencies = [
    { name: "a", type: "postgres", allowScans: ["x", '"Y"'] },
    { name: "b", type: "postgres" },
  ];
  const scans = ["public.x", 'public."Y"', "public.ax"].map((table) => ({ table }));
  expect(["a", "b", "c"].map((dependency) => forbiddenScans({ dependency, scans }, { dependencies }).length)).toEqual([
    1, 3, 3,
  ]);
});

test("no entry accepts a loosening", () => {
  const finding = { rule: "weakened", severity: "error", atStake: ["a"] };
  expect(covers(finding, finding)).toBe(false);
});
