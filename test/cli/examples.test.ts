import { spawnSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { Sandbox, verdict } from "../support/cli.js";
import { missing } from "../support/needs.js";

const PASS = { exitCode: 0, rules: [] };
const LIE = { exitCode: 1, rules: ["mismatch", "ready-lies"] };

for (const [name, needs] of [
  ["orders", "redis"],
  ["notes", "psycopg"],
] as const) {
  for (const [provider, server] of [
    ["local", "PostgreSQL"],
    ["embedded", "PGlite"],
  ]) {
    const absent = provider === "local" ? missing(needs, "postgres") : missing(needs);
    it.skipIf(absent)(`examples/${name} passes when honest and fails when lying, on ${server}`, async () => {
      const project = Sandbox.example(name).edit(
        "firedrill.yaml",
        "type: postgres",
        `type: postgres, provider: ${provider}`,
      );
      const honest = await project.report(["verify", "--strict"]);
      expect(verdict(honest)).toEqual(PASS);
      expect(honest.dependencies[0].description).toContain(server);
      expect(verdict(await project.report(["verify"], { HEALTH: "lying" }))).toEqual(LIE);
    });
  }
}

it.skipIf(missing("postgres", "redis"))("examples/orders passes a strict audit", async () => {
  const report = await Sandbox.example("orders").report(["audit", "--strict"]);
  expect([verdict(report), report.complete, report.matrix?.length]).toEqual([PASS, true, 19]);
});

it("the demo needs no Redis, and shows the lie before the pass", async () => {
  const project = new Sandbox();
  mkdirSync(project.path("bin"));
  symlinkSync(process.execPath, project.path("bin/node"));
  for (const tool of ["rm", "sleep"]) symlinkSync(`/bin/${tool}`, project.path(`bin/${tool}`));
  const { code, stdout } = await project.run(["demo"], { PATH: project.path("bin") });
  expect(stdout).toMatch(/ready-lies[\s\S]*Failed[\s\S]*Passed/);
  expect(stdout).not.toContain("Redis");
  expect(stdout).not.toContain("\u001b");
  expect(code).toBe(0);
});

describe("examples/drafts", () => {
  const project = Sandbox.example("drafts");

  it("has an ordinary suite that is green", () => {
    const { status, stdout } = spawnSync(process.execPath, ["--test", "--test-reporter=tap", "ordinary.test.js"], {
      cwd: project.root,
      encoding: "utf8",
    });
    expect([status, /# pass (\d+)/.exec(stdout)?.[1]]).toEqual([0, "3"]);
  });

  it("has three bugs, which firedrill reports", async () => {
    const report = await project.report(["verify", "--budgets", "--config", "buggy"]);
    expect(verdict(report)).toEqual({
      exitCode: 1,
      rules: ["budget-inside-range", "cold-slow", "opaque-error", "probe-does-work"],
    });
  });

  it("passes once they are repaired", async () => {
    expect(
      verdict(await project.report(["verify", "--cold", "--budgets", "--strict", "--config", "repaired"])),
    ).toEqual(PASS);
  });
});
