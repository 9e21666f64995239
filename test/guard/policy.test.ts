/** The guard fails closed: no key goes without a policy, and no edit to a step goes unseen. */
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { STEP_KINDS } from "../../src/steps/index.js";
import { REPOSITORY, Sandbox } from "../support/cli.js";
import { drillOf, get, reviewed } from "./support/project.js";

test("a new key, step or fault that is in no table does not compile", () => {
  const copy = new Sandbox({
    "tsconfig.json": JSON.stringify({
      extends: join(REPOSITORY, "tsconfig.json"),
      include: ["src"],
      exclude: ["**/*.browser.ts", "**/browser"],
    }),
  });
  cpSync(join(REPOSITORY, "src"), copy.path("src"), { recursive: true });
  symlinkSync(join(REPOSITORY, "node_modules"), copy.path("node_modules"));
  const add = (file: string, type: string) =>
    copy.edit(`src/model/${file}.ts`, new RegExp(`(?<=export interface ${type} [^{]*\\{)`), ` novel${type}?: object;`);
  const types = {
    config: ["Config", "ServiceConfig", "CommonOptions", "ServerOptions", "Probe"],
    drill: ["RequestSpec", "RequestStep", "Expectation", "Recorded", "Scenario", "Budget", "StepContents"],
    fault: ["FaultSettings"],
  };
  for (const [file, names] of Object.entries(types)) for (const name of names) add(file, name);
  const { stdout } = spawnSync(join(REPOSITORY, "node_modules/.bin/tsc"), ["--pretty", "false"], {
    cwd: copy.root,
    encoding: "utf8",
  });
  for (const name of Object.values(types).flat()) {
    const isList = /Contents|Settings/.test(name);
    if (!isList) expect(stdout).toContain(`Property 'novel${name}' is missing`);
  }
  expect(stdout).toMatch(/^src\/steps\/index\.ts.*error/m);
  expect(stdout).toMatch(/^src\/faults\/index\.ts.*error/m);
});

test("each file that a policy leaves its key to is there", () => {
  const { stdout } = spawnSync("grep", ["-rhoE", 'judgedIn\\("[^"]+', join(REPOSITORY, "src")], { encoding: "utf8" });
  const files = stdout
    .trim()
    .split("\n")
    .map((line) => line.replace('judgedIn("', ""));
  expect(files.length).toBeGreaterThan(0);
  expect(files.filter((file) => !existsSync(join(REPOSITORY, "src", file)))).toEqual([]);
});

describe("every kind of step", () => {
  const DOWN = { fault: { db: "down" } };
  const HOLD = { dependency: "db", call: "COMMIT" };
  const failing = (change = {}) => ({ fail: { dependency: "db", call: "COMMIT", way: "error", ...change } });
  /** The steps that lead up to it, one of its kind, and others that do something else. */
  const EXAMPLES = {
    request: [[], get("/x"), get("/y")],
    fault: [[], { fault: { db: { slow: "2001ms" } } }, { fault: { db: { slow: "2002ms" } } }],
    fail: [[], ...[{}, { call: "BEGIN" }, { way: "cut" }, { nth: 2 }, { retries: true }].map(failing)],
    together: [
      [],
      ...[
        {},
        { succeed: 2 },
        { hold: HOLD },
        { together: [{ request: "POST /x" }, { request: "POST /x", json: 1 }] },
      ].map((change) => ({ together: [{ request: "POST /x" }, { request: "POST /x" }], succeed: 1, ...change })),
    ],
    heal: [[DOWN], { heal: "db" }],
    restart: [[], { restart: true }],
    run: [[], { run: "check" }, { run: "check || true" }],
    wait: [[], { wait: "2001ms" }, { wait: "2002ms" }, { wait: "1s" }],
  };
  const loosenings = async (was, now) =>
    (await reviewed(drillOf({ s: [...was, get("/a")] }), drillOf({ s: [...now, get("/a")] }))).loosenings.map(
      ({ what }) => what,
    );

  test.each(STEP_KINDS)("%s may stay, and may not be changed or removed", async (kind) => {
    const [lead, step, ...others] = EXAMPLES[kind];
    expect(await loosenings([...lead, step], [...lead, step])).toEqual([]);
    expect(await loosenings([...lead, step], lead)).toContainEqual(expect.stringContaining("the step was removed"));
    for (const other of others) expect(await loosenings([...lead, step], [...lead, other])).not.toEqual([]);
  });

  test.each(STEP_KINDS.filter((kind) => kind !== "request"))(
    "%s may not be put ahead of a step of the base",
    async (kind) => {
      const [lead, step] = EXAMPLES[kind];
      expect(await loosenings(lead, [...lead, step])).not.toEqual([]);
    },
  );
});
