import { execFile } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, it } from "vitest";

const ROOT = join(import.meta.dirname, "..", "..");
const run = promisify(execFile);

const BUGS = [
  {
    bug: "one budget shared by the compile and the draft",
    file: "draft/drafter.ts",
    edits: [
      ["this.admitted++;", "this.admitted++; const began = Date.now();"],
      [
        "this.write(draftPrompt(card.text, request), caller)",
        "this.write(draftPrompt(card.text, request), caller, began)",
      ],
      ["write(prompt: string, caller: Caller)", "write(prompt: string, caller: Caller, began: number)"],
      ['"request", this.budgetMs,', '"request", this.budgetMs - (Date.now() - began),'],
    ],
    drill: "draft",
    scenario: "the compile does not use up the request budget",
    seen: "504",
  },
  {
    bug: "a /health that compiles",
    file: "routes/health.ts",
    edits: [
      [
        "handle({ response, authorised }): void {",
        "async handle({ response, authorised, signal }) { await cards.current({ signal, onPhase() {} });",
      ],
    ],
    drill: "health",
    scenario: "asking after a cold card leaves it cold",
    seen: "$.card",
  },
  {
    bug: "a bare 500 for an empty draft",
    file: "routes/draft.ts",
    edits: [
      [
        "await drafter.draft(request, caller) }));",
        `await drafter.draft(request, caller) })).catch((problem) => {
          if (problem.code !== "draft_empty") throw problem;
          exchange.response.writeHead(500).end("Internal Server Error");
        });`,
      ],
    ],
    drill: "draft",
    scenario: "an unusable reply is a 422 with the raw text",
    seen: "500",
  },
];

async function verify(root: string, ...args: string[]) {
  const command = [join(ROOT, "dist", "cli.js"), "verify", "--json", "--strict", ...args];
  const { stdout } = await run(process.execPath, command, { cwd: join(root, "src", "bridge") }).catch((exit) => exit);
  return JSON.parse(stdout);
}

/** A copy of the project, built with these edits to one of the bridge's files. */
async function buildWith(file: string, edits: string[][], onTestFinished) {
  const copy = mkdtempSync(join(tmpdir(), "bridge bug "));
  onTestFinished(() => rmSync(copy, { recursive: true, force: true }));
  for (const path of ["src", "scripts", "test/bridge/fixtures", "package.json", "tsconfig.json"]) {
    cpSync(join(ROOT, path), join(copy, path), { recursive: true });
  }
  symlinkSync(join(ROOT, "node_modules"), join(copy, "node_modules"));
  const path = join(copy, "src", "bridge", file);
  for (const [before, after] of edits) {
    const source = readFileSync(path, "utf8");
    expect(source).toContain(before);
    writeFileSync(path, source.replace(before, after));
  }
  await run(process.execPath, ["--import=tsx", "scripts/bundle.ts"], { cwd: copy });
  return copy;
}

// These mostly wait for budgets to run out, so they can share the machine.
it.concurrent("passes its own drills, cold, with budgets, and with no warning", async () => {
  expect(await verify(ROOT, "--cold", "--budgets")).toMatchObject({ findings: [], exitCode: 0, complete: true });
});

it.concurrent.for(BUGS)("fails them with $bug", async ({ file, edits, drill, scenario, seen }, { onTestFinished }) => {
  const report = await verify(
    await buildWith(file, edits, onTestFinished),
    `routes/${drill}.drill.yaml`,
    "--grep",
    scenario,
  );
  expect(report.exitCode).toBe(1);
  expect(report.scenarios.filter(({ status }) => status === "failed").map(({ name }) => name)).toEqual([scenario]);
  expect(report.findings.find(({ rule }) => rule === "mismatch").message).toContain(seen);
});
