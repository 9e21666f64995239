/** How much of the base is explored again. */
import { describe, expect, test } from "vitest";
import { review } from "../../src/guard/review.js";
import type { Files } from "./support/files.js";
import { configOf, drillOf, get, projectOf, reviewed } from "./support/project.js";

const make = (name: string, more: object = {}): object => get("/new", { capture: { [name]: "$.id", ...more } });
const use = (name: string): object => get(`/docs/\${{ vars.${name} }}`);
const docs = [make("id"), use("id")];
const b = (more: Record<string, object[]> = {}): Files =>
  drillOf({ list: [get("/list")], cart: [get("/cart")], ...more }, "b.drill.yaml");
const BASE = { ...drillOf({ docs }), ...b() };

/** What is left of the base when all the branch's requests were explored, as "file scenario". */
async function unexplored(base: Files, changes: Files) {
  const branch = projectOf({ ...configOf(), ...base, ...changes });
  const { displacement, loosenings } = await review(projectOf({ ...configOf(), ...base }), branch);
  expect(loosenings).toEqual([]);
  const steps = branch.drills.flatMap(({ scenarios }) => scenarios.flatMap((scenario) => scenario.steps));
  return displacement?.unexplored(steps.filter((step) => step.kind === "request"));
}

describe("of the base's scenarios", () => {
  test.each<[string, Files, string[]]>([
    ["no change", {}, []],
    ["a scenario at the end of a file", b({ more: [get("/list"), get("/more")] }), []],
    ["a step at the end, with a new capture", drillOf({ docs: [make("id", { n: "$.n" }), use("id"), get("/x")] }), []],
    ["a new file that comes last", drillOf({ s: [get("/list")] }, "c.drill.yaml"), []],
    ["a new file that comes first, with routes of its own", drillOf({ s: [get("/x")] }, "0.drill.yaml"), []],
    ["a tighter pin", b({ list: [get("/list", { expect: { status: 200, json: [] } })] }), []],
    ["an inserted step", b({ cart: [get("/x"), get("/cart")] }), ["list", "cart"]],
    ["a renamed capture", drillOf({ docs: [make("token"), use("token")] }), ["docs"]],
    ["a new file that takes a route", drillOf({ s: [get("/list")] }, "0.drill.yaml"), ["list"]],
    ["a step at the end that takes a later file's route", drillOf({ docs: [...docs, get("/cart")] }), ["list", "cart"]],
  ])("after %s, these are explored again", async (_, changes, names) => {
    const { drills = [] } = (await unexplored(BASE, changes)) ?? {};
    expect(drills.flatMap(({ scenarios }) => scenarios.map(({ name }) => name.split(" ")[0]))).toEqual(names);
  });
});

test("the base's traffic is explored when the first drill takes its place", async () => {
  const base = configOf({ traffic: [{ request: "GET /list" }] });
  expect(await unexplored(base, {})).toBeUndefined();
  expect(await unexplored(base, drillOf({ docs }))).toMatchObject({
    drills: [],
    config: { traffic: [{ path: "/list" }] },
  });
});

test("renamed captures are no loosening, and the base is explored under its own names", async () => {
  const named = (user: string, id: string): Files => ({
    ...configOf({ before: [make(user)], stranger: { headers: { authorization: `\${{ vars.${user} }}` } } }),
    ...drillOf({ docs: [make(id), use(id), use(user)] }),
  });
  const { loosenings, displacement } = await reviewed(named("other", "id"), named("mallory", "token"));
  expect(loosenings).toEqual([]);
  expect(JSON.stringify(displacement?.base)).not.toMatch(/mallory|token/);
  expect(displacement?.base.config.before).toMatchObject([{ capture: { other: "$.id" } }]);
});
