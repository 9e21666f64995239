/** Each loosening of the config is reported, and is undone in the config that judges the branch. */
import { describe, expect, test } from "vitest";
import { compareKeys, tightenKeys } from "../../../src/policy/policy.js";
import { CONFIG_KEYS } from "../../../src/project/keys/config.js";
import { CONTEXT, configWith } from "../policy/support.js";

const versions = (base: object, branch: object) => ({
  base: configWith(base),
  branch: configWith(branch),
  context: CONTEXT,
});
const loosenings = (both) => compareKeys(CONFIG_KEYS, both).map(({ what }) => what);
const tightened = (base: object, branch: object) => tightenKeys(CONFIG_KEYS, versions(base, branch));

const db = (more = {}) => ({ dependencies: { db: { type: "postgres", allowScans: [], ...more } } });
const api = (more: object) => ({ dependencies: { api: { type: "http", ...more } } });
const service = (keys: object) => ({ service: keys });
const stranger = (user: string, vars?: object) => ({ stranger: { headers: { "x-user": user }, vars } });
const get = (path: string, more = {}) => ({ request: `GET ${path}`, ...more });
const FOREIGN = { type: "postgres", allowScans: [], url: "postgres://localhost/a" };

describe("a loosening", () => {
  test.each([
    [db(), {}, "Dependency db was removed"],
    [db(), db({ critical: false }), "Dependency db: it is no longer critical"],
    [db(), db({ tolerates: ["down"] }), "Dependency db: it now tolerates down"],
    [db(), db({ aliases: ["fine"] }), 'the new alias "fine"'],
    [db(), db({ ignoreEffects: true }), "its effects are now ignored"],
    [db({ ignoreEffects: ["a"] }), db({ ignoreEffects: true }), "its effects are now ignored"],
    [db({ ignoreEffects: ["a"] }), db({ ignoreEffects: ["a", "b"] }), "its effects on b are now ignored"],
    [db(), db({ ignoreEffects: ["b"] }), "its effects on b are now ignored"],
    [api({ start: "a" }), api({ start: "b" }), "its start changed"],
    [service({ ready: "/a" }), {}, "service.ready was removed"],
    [service({ detectWithin: "1s" }), {}, "service.detectWithin was raised from 1s to 3s"],
    [{ gate: ["cold", "explore"] }, { gate: ["explore"] }, "cold was taken out of the gate"],
    [{ secrets: ["A", "B"] }, { secrets: ["B"] }, "A is no longer listed under secrets"],
    [{}, { rules: { race: "warning" } }, "The rule race was turned down from error to warning"],
    [{ rules: { race: "warning" } }, { rules: { race: "off" } }, "from warning to off"],
    [stranger("b"), {}, "stranger was removed"],
    [stranger("b"), stranger("c"), "the stranger signs in otherwise"],
    [stranger("b", { csrf: "1" }), stranger("b", { csrf: "2" }), "the stranger signs in otherwise"],
    [{ traffic: [get("/a")] }, {}, "In traffic"],
  ])("from %j to %j is undone", (base, branch, words) => {
    const both = versions(base, branch);
    expect(loosenings(both)).toEqual([expect.stringContaining(words)]);
    expect(loosenings({ ...both, branch: tightenKeys(CONFIG_KEYS, both) })).toEqual([]);
  });

  test.each([
    [{}, service({ start: "other" }), "service.start was repointed"],
    [service({ ready: "/a" }), service({ ready: "/b" }), "service.ready was repointed"],
    [
      service({ ready: "/a" }),
      service({ ready: { path: "/a", headers: { a: "b" } } }),
      "service.ready sends other headers",
    ],
    [service({ migrate: "a" }), service({ migrate: "b" }), "service.migrate was repointed"],
    [service({ install: "a" }), {}, "service.install was removed"],
    [{}, service({ migrate: "a" }), "service.migrate was added"],
    [{ gate: ["upgrade"] }, { gate: ["upgrade"], ...service({ migrate: "a" }) }, "service.migrate was added"],
    [service({ setup: "a" }), service({ setup: "a", install: "a" }), "service.install was added"],
    [
      service({ workers: { a: { start: "a" } } }),
      service({ workers: { a: { start: "b" } } }),
      "service.workers.a.start was repointed",
    ],
    [
      service({ workers: { a: { start: "a" }, b: { start: "a" } } }),
      service({ workers: { b: { start: "a" } } }),
      "service.workers.a was removed",
    ],
    [
      service({ workers: { a: { start: "a" } } }),
      service({ workers: { b: { start: "b" } } }),
      "service.workers.a was removed",
    ],
    [
      { gate: ["explore"], ...db() },
      { gate: ["explore"], dependencies: { ...db().dependencies, b: FOREIGN } },
      "does not start the new dependency b",
    ],
  ])("from %j to %j stays, since the branch would not run otherwise", (base, branch, words) => {
    const both = versions(base, branch);
    expect(loosenings(both)).toEqual([expect.stringContaining(words)]);
    expect(tightenKeys(CONFIG_KEYS, both).service).toEqual(both.branch.service);
  });
});

test.each([
  [db({ critical: false }), db()],
  [db({ tolerates: ["down"] }), db({ tolerates: ["down-at-boot"] })],
  [db({ ignoreEffects: true }), db({ ignoreEffects: ["a"] })],
  [db({ ignoreEffects: ["a", "b"] }), db({ ignoreEffects: ["a"] })],
  [db({ ignoreEffects: ["a"] }), db()],
  [{}, { dependencies: { b: FOREIGN } }],
  [
    { gate: ["explore"], ...db(FOREIGN) },
    { gate: ["explore", "cold"], dependencies: { db: FOREIGN, b: { type: "redis" } } },
  ],
  [{}, service({ ready: "/a", detectWithin: "1s", port: 80 })],
  [{}, { gate: ["upgrade"], ...service({ migrate: "a", install: "b" }) }],
  [service({ setup: "a && b" }), service({ setup: "a && b", migrate: " a " })],
  [service({ start: "serve ${{port}}", migrate: "a" }), service({ start: " serve ${{ port }}", migrate: "a " })],
  [{ rules: { race: "off" } }, { rules: { race: "warning", crash: "error" }, secrets: ["A"], jobs: 1 }],
  [{}, stranger("b")],
  [stranger("b"), stranger("b", { csrf: "1" })],
])("from %j to %j is none, and stays as the branch has it", (base, branch) => {
  const both = versions(base, branch);
  expect(loosenings(both)).toEqual([]);
  expect(tightenKeys(CONFIG_KEYS, both)).toEqual(both.branch);
});

test("to ignore effects that are never read is no loosening", () => {
  expect(
    loosenings(versions(api({ type: "mysql", start: "a" }), api({ type: "mysql", start: "a", ignoreEffects: true }))),
  ).toEqual([]);
});

test("a dependency that is swapped gets its server back, and keeps what the branch tightened", () => {
  const [api1] = tightened(api({ start: "a", critical: false }), api({ url: "http://localhost:1" })).dependencies;
  expect([api1.start, api1.url, api1.critical]).toEqual(["a", undefined, true]);
});

test("each process gets its addresses back, and keeps the branch's other variables", () => {
  const sides = [
    { URL: "${{ db.url }}", A: "1" },
    { URL: "elsewhere", A: "2" },
  ];
  const [base, branch] = sides.map((env, index) => ({
    ...db(),
    ...service({ env, workers: { z: { start: "z" }, [`w${index}`]: { start: "w", env } } }),
  }));
  const { env, workers } = tightened(base, branch).service;
  const expected = { URL: "${{ db.url }}", A: "2" };
  expect([env, workers.map((worker) => worker.env)]).toEqual([expected, [{}, expected]]);
});

test("traffic gets back each request that was removed or loosened, and `before` each step whose capture is gone", () => {
  const base = [get("/kept"), get("/loosened", { expect: { status: 200 } }), get("/removed")];
  const capturing = (path: string, ...names: string[]) =>
    get(path, { capture: Object.fromEntries(names.map((name) => [name, "$.id"])) });
  const { traffic, before } = tightened(
    { traffic: base, before: [capturing("/a", "a"), capturing("/b", "a", "b"), get("/c")] },
    { traffic: [get("/kept"), get("/loosened")], before: [capturing("/new", "a")] },
  );
  expect([traffic, before].map((steps) => steps.map(({ path }) => path))).toEqual([
    ["/kept", "/loosened", "/loosened", "/removed"],
    ["/new", "/b"],
  ]);
});

test("the stranger's credentials stay out of the report", () => {
  expect(compareKeys(CONFIG_KEYS, versions(stranger("b"), stranger("c")))).toMatchObject([{ unshown: true }]);
});
