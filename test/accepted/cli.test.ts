import { existsSync } from "node:fs";
import { describe, it } from "vitest";
import { accept } from "../../src/index.js";
import type { Report } from "../../src/model/report.js";
import { service } from "../fixtures/projects.js";
import { failedExplore, finding, report } from "../report/fixtures.js";
import { type Sandbox, verdict } from "../support/cli.js";

const ACCEPTED = "firedrill.accepted.yaml";
const DRILL = "a.drill.yaml";
const PASS = { exitCode: 0, rules: [] };
const FAIL = { exitCode: 1, rules: ["mismatch"] };

const HANDLER = `if (request.url === "/total") json({ total: 11, tax: 2 });
  else json({ path: request.url });`;
const TOTAL = "{ request: GET /total, expect: { json: { total: 12, tax: 2 } } }";
const SOUND = "{ request: GET /a, expect: { status: 200 } }";

const drillOf = (...scenarios: string[][]) =>
  `scenarios:\n${scenarios.map((steps, index) => `  - name: s${index}\n    steps:\n${steps.map((step) => `      - ${step}\n`).join("")}`).join("")}`;

async function acceptAll(project: Sandbox, ...command: string[]) {
  await project.run([...command, "--json-file", "report.json"]);
  return project.run(["accept", "report.json", "--reason", "SHOP-12"]);
}

const rowsOf = ({ scenarios }: Report) => scenarios.map(({ status, reason }) => [status, reason]);

describe.concurrent("accept", () => {
  it("joins the calls at which two shards lost the same write", async ({ expect }) => {
    const shards = [["UPDATE a"], ["COMMIT"]].map((failing) =>
      report({ findings: [finding("lost-write", { route: "POST /a", atStake: ["db.a"], failing })] }),
    );
    const { added } = await accept({ cwd: service(HANDLER).path("."), report: shards, reason: "SHOP-12" });
    expect(added).toMatchObject([{ failing: ["COMMIT", "UPDATE a"] }]);
  });

  it("makes a finding known through edits, leaves any other to fail, and notes its fix", async ({ expect }) => {
    const project = service(HANDLER, { files: { [DRILL]: drillOf([SOUND, TOTAL]) } });
    expect(await acceptAll(project, "verify")).toEqual({
      code: 0,
      stdout: `Added to ${ACCEPTED}:\n  mismatch on GET /total: $.total is 11, not 12\n`,
      stderr: "",
    });
    const written = project.read(ACCEPTED);
    expect((await project.run(["accept", "report.json", "--reason", "again"])).stdout).toContain("1 finding already");
    expect(project.read(ACCEPTED)).toBe(written);

    const known = await project.edit(DRILL, "- name: s0", "# moved\n  - name: renamed").report(["verify", "--strict"]);
    expect(known).toMatchObject({ ok: true, complete: true, findings: [], notes: [], known: [{ reason: "SHOP-12" }] });
    expect(rowsOf(known)).toEqual([["passed", "known mismatch"]]);
    expect((await project.run(["verify"])).stdout).toMatch(/! renamed .* known mismatch\n/);

    expect(verdict(await project.edit("server.js", "tax: 2", "tax: 3").report(["verify"]))).toEqual(FAIL);
    expect(verdict(await project.edit("server.js", "11, tax: 3", "99, tax: 2").report(["verify"]))).toEqual(FAIL);
    project.edit("server.js", "99", "12");
    expect((await project.report(["verify"])).notes).toMatchObject([
      { file: ACCEPTED, line: 5, message: expect.stringContaining("no longer fires") },
    ]);
    expect((await project.report(["verify", "--grep", "renamed"])).notes).toEqual([]);
  });

  it("says which steps did not run, and does not excuse the same mismatch at a second step", async ({ expect }) => {
    const project = service(HANDLER, { files: { [DRILL]: drillOf([SOUND], [TOTAL, "run: 'false'"]) } });
    await acceptAll(project, "verify");
    const known = await project.report(["verify"]);
    expect(known).toMatchObject({ ok: true, complete: false });
    expect(rowsOf(known)[1]).toEqual(["skipped", "1 later step did not run, after a known mismatch"]);

    const twice = await project.edit(DRILL, SOUND, TOTAL).report(["verify"]);
    expect(twice).toMatchObject({ exitCode: 1, findings: [{ line: 4 }, { line: 7 }], notes: [{ file: ACCEPTED }] });
    await acceptAll(project, "verify");
    expect(verdict(await project.report(["verify"]))).toEqual(PASS);
  });

  it("lets a file be recorded, but not its known step or those after it", async ({ expect }) => {
    const bare = (path: string) => `request: GET ${path}`;
    const drill = drillOf([bare("/a"), TOTAL, bare("/b")], [bare("/c")]);
    const project = service(HANDLER, { files: { [DRILL]: drill } });
    await acceptAll(project, "record");
    expect(project.read(DRILL)).toBe(drill);

    const recorded = await project.report(["record"]);
    expect(recorded).toMatchObject({ ok: true, complete: false, written: [DRILL], known: [{ line: 9 }], notes: [] });
    expect(project.read(DRILL).match(/path: \/\w|total: \d+/g)).toEqual(["path: /a", "total: 12", "path: /c"]);
    const known = await project.report(["verify"]);
    expect(verdict(known)).toEqual(PASS);
    expect(rowsOf(known)[0]).toEqual(["skipped", "1 later step did not run, after a known mismatch"]);

    const fixed = await project.edit("server.js", "11", "12").report(["verify"]);
    expect(fixed).toMatchObject({ exitCode: 2, error: { message: expect.stringMatching(/^GET \/b has nothing/) } });
    await project.report(["record"]);
    expect(await project.report(["verify"])).toMatchObject({ ok: true, complete: true });
  });

  it("records no file in which a finding is new", async ({ expect }) => {
    const drill = drillOf([TOTAL], ["request: GET /a"]);
    const project = service(HANDLER, { files: { [DRILL]: drill } });
    await acceptAll(project, "record");
    expect(verdict(await project.edit("server.js", "tax: 2", "tax: 3").report(["record"]))).toEqual(FAIL);
    expect(project.read(DRILL)).toBe(drill);
  });

  it("does not call an audit's known lie honest, pin it, or miss it in a verify", async ({ expect }) => {
    const config = `  ready: /ready
  detectWithin: 200ms
  env: { TAX: "\${{ tax.url }}" }
dependencies:
  tax: { type: http, stub: [{ request: GET /, json: {} }] }
traffic: [{ request: GET /a }]`;
    const handler = `if (request.url === "/ready") json({});
      else fetch(process.env.TAX).then(() => json({}), () => json({ error: "tax is unreachable" }, 503));`;
    const project = service(handler, { config, files: { [DRILL]: drillOf([SOUND]) } });
    const audit = ["audit", "--fault", "down"];
    await acceptAll(project, ...audit);
    expect(await project.report(audit)).toMatchObject({ ok: true, matrix: [{ verdict: "known" }] });
    expect((await project.run(audit)).stdout).toContain("! known ready-lies");
    expect((await project.report([...audit, "--record"])).error?.message).toContain("has a known finding");
    expect(await project.report(["verify"])).toMatchObject({ ok: true, known: [{ rule: "ready-lies" }], notes: [] });
  });

  it("takes one rule's findings, and a report as an object", async ({ expect }) => {
    const { root: cwd } = service("");
    const options = { cwd, report: failedExplore, reason: "later" };
    expect((await accept({ ...options, rule: "lost-write" })).added).toMatchObject([
      { rule: "lost-write", route: "POST /orders", dependency: "db", atStake: ["db.ledger"], seenIn: "explore" },
    ]);
    expect((await accept(options)).added).toMatchObject([
      { rule: "no-deadline", severity: "warning", dependency: "db" },
    ]);
  });

  const saved = (...findings) => JSON.stringify(report({ exitCode: 1, findings }));
  it.for([
    ["an older release's report", saved(finding("ready-lies", { dependency: "db" })), [], 2, "r.json is from an older"],
    ["a report that is cut short", '{\n"version": 1,,', [], 2, "r.json:2"],
    ["an empty reason", saved(), ["--reason", " "], 2, "--reason must say why"],
    ["a mistyped rule", saved(), ["--rule", "mismach"], 2, 'Did you mean "mismatch"?'],
    ["--rule weakened", saved(finding("weakened")), ["--rule", "weakened"], 2, "`weakened` cannot be accepted."],
    ["a loosening", saved(finding("weakened")), [], 0, "`weakened` cannot be accepted."],
    ["no finding", saved(), [], 0, "The report has no finding."],
  ] as const)("writes nothing for %s", async ([, json, flags, code, words], { expect }) => {
    const project = service("", { files: { "r.json": json } });
    const result = await project.run(["accept", "r.json", "--reason", "why", ...flags]);
    expect([result.code, code === 0 ? result.stdout : result.stderr]).toEqual([code, expect.stringContaining(words)]);
    expect(existsSync(project.path(ACCEPTED))).toBe(false);
  });
});
