import { describe, expect, test } from "vitest";
import { Sandbox } from "../support/cli.js";
import { missing } from "../support/needs.js";
import { found, othersOf } from "./support.js";

function service(shutdown: string, { start = "node server.js", after = "", more = "" } = {}) {
  const server = `import { createServer } from "node:http";
    import { createHealth } from "firedrill/health";
    import pg from "pg";
    const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL ${more} }).on("error", () => {});
    await pool.query("CREATE TABLE IF NOT EXISTS notes (n integer); CREATE TABLE IF NOT EXISTS counts (n integer)");
    const health = createHealth({ checks: {} });
    let late;
    const server = createServer(async (request, response) => {
      try {
        await pool.query("SELECT count(*) FROM notes");
        await pool.query("INSERT INTO notes VALUES (1)");
        response.writeHead(201).end();
        ${after}
      } catch {
        response.writeHead(500).end();
      }
    }).listen(process.env.PORT);
    ${shutdown}`;
  const others = [
    "lost-write",
    "partial-write",
    "duplicate-effect",
    "no-deadline",
    "no-recovery",
    "crash",
    "race",
    "unproven",
  ];
  const config = {
    service: { start, env: { DATABASE_URL: "${{ db.url }}" }, detectWithin: "1s" },
    dependencies: { db: { type: "postgres" } },
    rules: Object.fromEntries(others.map((rule) => [rule, "off"])),
  };
  return new Sandbox({
    "package.json": '{ "type": "module", "scripts": { "start": "node server.js" } }',
    "server.js": server,
    "firedrill.yaml": JSON.stringify(config),
    "a.drill.yaml":
      "scenarios:\n  - name: a note\n    steps:\n      - { request: POST /notes, expect: { status: 201 } }\n",
  }).link("pg", "firedrill");
}

const LATE = 'late = new Promise((go) => setTimeout(go, 30)).then(() => pool.query("INSERT INTO counts VALUES (1)"));';

describe.skipIf(missing("postgres", "procfs")).concurrent("no-drain", () => {
  test("a service with no handler loses the request, and is told the fix", async () => {
    const { findings } = await service("").report(["explore"]);
    expect(findings).toMatchObject([
      {
        rule: "no-drain",
        message: "The service does not finish its work after SIGTERM: POST /notes loses its answer.",
        detail: expect.arrayContaining(["db: SELECT FROM notes was held while SIGTERM was sent."]),
        next: expect.stringContaining("drainOnSigterm"),
      },
    ]);
  });

  test("so does one that closes its pool first", async () => {
    const report = await service('process.on("SIGTERM", () => { pool.end(); server.close(); });').report(["explore"]);
    expect(found(report)).toEqual(["no-drain [an answer]"]);
    expect(report.findings[0].detail.at(-1)).toContain("POST /notes → 500");
  });

  test("work after the reply is lost unless the shutdown waits for it", async () => {
    const run = async (shutdown: string) => {
      const sandbox = service(shutdown, { after: LATE });
      await sandbox.report(["record"]);
      return found(await sandbox.report(["explore"]));
    };
    expect(await run('process.on("SIGTERM", () => server.close(() => process.exit()));')).toEqual([
      "no-drain [db.counts]",
    ]);
    expect(await run("health.drainOnSigterm({ server, close: () => late });")).toEqual([]);
  });

  test.each([
    ["firedrill/health", "health.drainOnSigterm({ server, close: () => pool.end() });", {}],
    [
      "a handler that runs once, under npm",
      'process.once("SIGTERM", () => server.close(() => pool.end()));',
      { start: "npm start" },
    ],
    ["a timeout shorter than the hold", "health.drainOnSigterm({ server });", { more: ", query_timeout: 400" }],
  ])("%s passes", async (_, shutdown, options) => {
    const report = await service(shutdown, options).report(["explore"]);
    expect([found(report), othersOf(report, "drain")]).toMatchObject([[], [{ verdict: "passed" }]]);
  });
});
