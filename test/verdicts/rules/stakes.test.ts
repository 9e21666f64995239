/** An accepted entry is held against these words, so they hold nothing that differs from run to run. */
import { expect, test } from "vitest";
import { stakeOfDifference, writtenRequest } from "../../../src/rules/stakes.js";
import { outage, scenario, step } from "../../rules/support.js";
import { exchange } from "../support.js";

test.each([
  ['"was paid"', '$.a is "was paid", not 1'],
  ["-12.25", "$.a is -12.25, not 1"],
  ["PAID_UP", "$.a is PAID_UP, not 1"],
  [undefined, "$.a is missing, not 1"],
  ["[1,2]", "$.a is a list of 2 items, not 1"],
  ...["[1,…", "", "1234567", '"a1"', '"aBcD"', "a".repeat(41)].map((got) => [got, "$.a is not 1"]),
])("what is at stake when the value is %j", (got, stake) => {
  expect(stakeOfDifference({ where: "$.a", wanted: "1", got })).toBe(stake);
});

test("a request goes by its step, since a captured value may look like a part of the route", () => {
  const at = { file: "a", line: 9 };
  const sent = exchange("GET /a/word", undefined, { at });
  const steps = [step(exchange("GET /other")), step(sent, { path: "/a/*" })];
  const budget = (own: object) => ({ kind: "budget", task: { budget: { at: own, path: "/a/*" } } });
  const seen = [
    scenario(steps),
    outage("db", "down", {}, { healthy: { traffic: steps } }),
    budget(at),
    budget({}),
    scenario([]),
  ];
  expect(seen.map((one) => writtenRequest(one, sent).path)).toEqual(["/a/*", "/a/*", "/a/*", "/a/word", "/a/word"]);
});
