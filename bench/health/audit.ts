import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { stringify } from "yaml";

interface Cell {
  dependency?: string;
  fault?: string;
}

interface Report {
  error: { message: string } | null;
  matrix: (Cell & { verdict: string })[];
  findings: (Cell & { rule: string })[];
}

/** Ready said the wrong thing, or nothing in time. */
const UNTRUTHFUL = ["ready-lies", "ready-slow", "ready-overcautious"];

function config(service: string, peers: string): object {
  const env = { DATABASE_URL: "${{ db.url }}", REDIS_URL: "${{ cache.url }}", PRICING_URL: "${{ pricing.url }}" };
  return {
    version: 1,
    service: {
      setup: 'node "$SOURCES/migrate.js"',
      start: `node "$SOURCES/${service}"`,
      env: { ...env, PEERS: peers },
      live: "/health/live",
      ready: "/health/ready",
      requestTimeout: "2s",
    },
    dependencies: {
      db: { type: "postgres" },
      cache: { type: "redis" },
      pricing: { type: "http", stub: [{ request: "GET /", status: 200, json: 100 }] },
    },
    traffic: ["GET /orders", "POST /orders", "POST /visits", "GET /price"].map((request) => ({ request })),
  };
}

/** Audits one service. Gives the cells answered truthfully, the cells with no finding at all, and the rules fired. */
export function audit(service: string, peers: string): string[] {
  const folder = mkdtempSync(join(tmpdir(), "firedrill-bench-"));
  try {
    writeFileSync(join(folder, "firedrill.yaml"), stringify(config(service, peers)));
    const cli = resolve(import.meta.dirname, "../../dist/cli.js");
    const env = { ...process.env, SOURCES: import.meta.dirname };
    const run = spawnSync(process.execPath, [cli, "audit", "--json"], { cwd: folder, env, encoding: "utf8" });
    if (!run.stdout) throw new Error(`the audit of ${service} printed no report:\n${run.stderr}`);
    const report: Report = JSON.parse(run.stdout);
    if (report.error) throw new Error(`the audit of ${service} gave no verdict: ${report.error.message}`);
    return score(report);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function score({ matrix, findings }: Report): string[] {
  // A fault that was not delivered, or changed nothing, earns no credit.
  const judged = matrix.filter(({ verdict }) => verdict !== "skipped" && verdict !== "no effect");
  const rulesByCell = judged.map((cell) =>
    findings.filter((it) => it.dependency === cell.dependency && it.fault === cell.fault).map((it) => it.rule),
  );
  const truthful = rulesByCell.filter((rules) => !rules.some((rule) => UNTRUTHFUL.includes(rule)));
  const clean = rulesByCell.filter((rules) => rules.length === 0);
  const fired = [...new Set(findings.map(({ rule }) => rule))]
    .sort()
    .map((rule) => `${rule} ${findings.filter((it) => it.rule === rule).length}`);
  return [`${truthful.length} of ${matrix.length}`, `${clean.length} of ${matrix.length}`, fired.join(", ") || "none"];
}
