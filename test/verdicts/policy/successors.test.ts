/** What the branch has made of each accepted entry, budget and process of the base's. */
import { expect, test } from "vitest";
import { compareAccepted } from "../../../src/guard/compare/accepted.js";
import { compareBudgets } from "../../../src/guard/compare/budgets.js";
import { compareWiring } from "../../../src/guard/compare/wiring.js";
import { budgetsOf, configOf, projectOf } from "../../guard/support/project.js";
import { CONTEXT, configWith } from "./support.js";

test.each([
  ["mismatch", 1, 3, "A finding was accepted at 2 steps: mismatch on GET /a: a"],
  ["mismatch", 1, 2, "A finding was accepted: mismatch on GET /a: a"],
  ["race", 0, 2, "A finding was accepted: race on GET /a: a"],
])("a %s that goes from %i steps to %i is approved by all that it covers", (rule, was, now, what) => {
  const [identity, at] = [
    { rule, severity: "error", route: "GET /a", atStake: ["a"] },
    { file: "a", line: 2 },
  ];
  const entries = (steps: number) => (steps > 0 ? [{ ...identity, steps, at, reason: `${steps}` }] : []);
  expect(compareAccepted(entries(was), entries(now))).toEqual([{ what, now: identity, unshown: true, at }]);
});

test("a budget keeps its namesake, so the one that was deleted is named, and its values are not shown", () => {
  const budget = (name: string) => ({ name, request: "GET /a", limit: "1s" });
  const [base, branch] = [budgetsOf(budget("a"), budget("b")), budgetsOf(budget("b"))].map(
    (files) => projectOf({ ...configOf(), ...files }).drills,
  );
  expect([...compareBudgets(base, branch, CONTEXT).values()]).toMatchObject([
    [{ what: 'Budget "a" of b.drill.yaml was deleted', unshown: true, at: { file: "b.drill.yaml" } }],
    [],
  ]);
});

const [DB, OTHER] = ["${{ db.url }}", "${{ other.url }}"];
const worker = (env: object) => ({ workers: { w: { start: "work", env } } });

test.each([
  [
    "a variable that leads to another store",
    { env: { A: DB, B: DB } },
    { env: { A: OTHER, B: DB } },
    ["A no longer leads to db"],
  ],
  ["a new worker with another store", { env: { A: DB } }, { env: { A: DB }, ...worker({ A: OTHER }) }, []],
  [
    "a new worker that goes round the proxy",
    { env: { A: DB } },
    { env: { A: DB }, ...worker({ A: "real" }) },
    ["A in service.workers.w.env no longer leads to db"],
  ],
  [
    "a worker that falls back to the service's value",
    { env: { A: "real" }, ...worker({ A: DB, B: DB }) },
    { env: { A: "real" }, ...worker({ B: DB }) },
    ["A in service.workers.w.env no longer leads to db"],
  ],
  [
    "a loss that a worker shares",
    { env: { A: DB }, ...worker({}) },
    { env: { A: "real" }, ...worker({}) },
    ["A no longer leads to db"],
  ],
  ["a telling variable that the base has", { env: { CI: "1" } }, { env: { CI: "1" } }, []],
])("the wiring, with %s", (_, was, now, expected) => {
  const dependencies = { db: { type: "postgres" }, other: { type: "postgres" } };
  const [base, branch] = [was, now].map((service) => ({
    config: configWith({ service, dependencies }),
    read: CONTEXT.read,
  }));
  expect(compareWiring(base, branch).map(({ what }) => what)).toEqual(
    expected.map((what) => `${what} through its proxy`),
  );
});
