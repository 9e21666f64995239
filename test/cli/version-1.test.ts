/** Files that the first release wrote must open whole. See fixtures/v1/README.md. */
import { createHash } from "node:crypto";
import { cpSync, readdirSync, readFileSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { loadProject } from "../../src/project/load.js";
import { makeDesk, openBridge } from "../bridge/support.js";
import { REPOSITORY, Sandbox, verdict } from "../support/cli.js";

const V1 = join(REPOSITORY, "test/fixtures/v1");

function project() {
  return new Sandbox().copy(V1, "project").link("pg", "express");
}

describe("a project of version 1", () => {
  it("has its config read whole", () => {
    expect(loadProject({ cwd: project().root }).config).toMatchObject({
      service: {
        start: "npm run start",
        setup: "npm run migrate",
        env: { DATABASE_URL: "${{ db.url }}" },
        live: { path: "/health/live" },
        ready: { path: "/health/ready" },
      },
      dependencies: [{ name: "db", type: "postgres", critical: true }],
      traffic: [{ method: "GET", path: "/notes" }],
    });
  });

  it("still verifies, with every scenario and its budget", async () => {
    const report = await project().report(["verify", "--budgets"]);
    const then = JSON.parse(readFileSync(join(V1, "reports/verify.json"), "utf8"));
    expect(verdict(report)).toEqual({ exitCode: 0, rules: [] });
    expect(report.scenarios).toMatchObject(then.scenarios.map(({ name }) => ({ name, status: "passed" })));
  });

  it.each([
    ["a long number", "9007199254740993", "9007199254740992"],
    ["a text", '"naïve"', '"naive"'],
    ["a digest", "0xff", "0xfe"],
  ])("still fails when %s changes", async (_, from, to) => {
    const report = await project().edit("server.js", from, to).report(["verify", "notes.drill.yaml"]);
    expect(verdict(report)).toEqual({ exitCode: 1, rules: ["mismatch"] });
  });

  it("is left as it is by record, but for its effects, and its queries, which become lines", async () => {
    const sandbox = project();
    expect(verdict(await sandbox.report(["record"]))).toEqual({ exitCode: 0, rules: [] });
    for (const file of ["health.drill.yaml", "notes.drill.yaml"]) {
      const expected = readFileSync(join(V1, "project", file), "utf8")
        .replace(/sql: INSERT INTO notes .*\n +indexed: true/g, "{ indexed: insert notes }")
        .replace("sql: SELECT * FROM notes WHERE id = $1, indexed: true", "indexed: select notes where id");
      const withoutEffects = sandbox.read(file).replace(/^( +)(effects|leftOut|keys|unpinned):.*\n(\1 .*\n)*/gm, "");
      expect(withoutEffects).toBe(expected);
      expect(sandbox.read(file)).toContain("effects: {}");
    }
    expect(await sandbox.report(["record"])).toMatchObject({ exitCode: 0, written: [] });
  });
});

it.each(["verify.json", "audit.json"])("the report %s of version 1 is read whole", async (name) => {
  const file = join(V1, "reports", name);
  expect(await new Sandbox().report(["report", file])).toEqual(JSON.parse(readFileSync(file, "utf8")));
});

it("a card of version 1 is warm, and is not compiled again", async () => {
  const desk = makeDesk();
  rmSync(desk.sources, { recursive: true });
  cpSync(join(V1, "bridge/sources"), desk.sources, { recursive: true });
  for (const name of readdirSync(desk.sources)) utimesSync(join(desk.sources, name), 1_700_000_000, 1_700_000_000);
  const voice = createHash("sha256").update(desk.sources).digest("hex").slice(0, 12);
  desk.write(`state/voice-${voice}.card`, readFileSync(join(V1, "bridge/voice.card")));

  const { call, draft, runs } = await openBridge({}, desk);
  const card = "Brief and dry.\nSays “café”, never “coffee shop”.";
  expect((await call("/card")).body).toEqual({
    state: "warm",
    sources: 2,
    card,
    compiled_at: "2026-12-25T20:19:13.367Z",
    notes: [{ path: "empty.txt", note: "skipped: empty" }],
  });
  await draft();
  expect(runs()).toMatchObject([{ kind: "draft", prompt: expect.stringContaining(card) }]);
});
