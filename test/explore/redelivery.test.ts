import { describe, expect, test } from "vitest";
import { Sandbox } from "../support/cli.js";
import { missing } from "../support/needs.js";
import { found, othersOf } from "./support.js";

function explored(sql: string, isSigned = true, answer = ".then(() => 200, () => 500)") {
  const server = `import { createServer } from "node:http";
    import { json } from "node:stream/consumers";
    import pg from "pg";
    const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL }).on("error", () => {});
    pool.on("connect", (client) => client.on("error", () => {}));
    await pool.query(\`CREATE TABLE seen (id text PRIMARY KEY); CREATE TABLE deliveries (event text);
      CREATE TABLE wallets (id int PRIMARY KEY, credit int, event text); INSERT INTO wallets VALUES (1, 0)\`);
    createServer(async (request, response) => {
      const status = await pool.query(${JSON.stringify(sql)}, [(await json(request)).id])${answer};
      response.writeHead(status).end();
    }).listen(process.env.PORT);`;
  const off = ["no-deadline", "no-recovery", "no-drain", "race", "unproven", "forgery-accepted"].map((rule) => [
    rule,
    "off",
  ]);
  const service = { start: "node server.js", env: { DATABASE_URL: "${{ db.url }}" } };
  const sign = isSigned ? { scheme: "stripe", secret: "whsec_only_for_tests" } : undefined;
  const step = { request: "POST /hooks", sign, json: { id: "evt_${{ uuid }}" }, expect: { status: 200 } };
  return new Sandbox({
    "server.js": server,
    "firedrill.yaml": JSON.stringify({
      service,
      dependencies: { db: { type: "postgres" } },
      rules: Object.fromEntries(off),
    }),
    "a.drill.yaml": JSON.stringify({ scenarios: [{ name: "paid", steps: [step] }] }),
  })
    .link("pg")
    .report(["explore"]);
}

const CREDIT = "UPDATE wallets SET credit = credit + 500, event = $1";
const ONCE = "WITH new AS (INSERT INTO seen VALUES ($1) ON CONFLICT DO NOTHING RETURNING id)";

describe.skipIf(missing("postgres")).concurrent("a webhook that is delivered twice", () => {
  test("must not credit twice", async () => {
    const report = await explored(CREDIT);
    expect(found(report)).toEqual(["duplicate-effect POST /hooks [db.wallets on a second delivery]"]);
    expect(report.findings[0].diff.join()).toContain("credit: [0,1000]");
  });

  test("passes if the event's id is kept", async () => {
    const report = await explored(`${ONCE} ${CREDIT} FROM new`);
    expect([found(report), othersOf(report, "redelivery")]).toMatchObject([
      [],
      [{ verdict: "passed", text: "200, then 200" }],
    ]);
  });

  test("only warns of a log of deliveries", async () => {
    const report = await explored(`${ONCE} INSERT INTO deliveries VALUES ($1)`);
    expect([report.exitCode, found(report)]).toEqual([
      0,
      expect.arrayContaining([expect.stringContaining("(warning) POST /hooks [db.deliveries on a")]),
    ]);
  });

  test("warns if the second delivery is answered with an error", async () => {
    const report = await explored("INSERT INTO seen VALUES ($1)");
    expect(found(report)).toContain("duplicate-effect (warning) POST /hooks [its answer on a second delivery]");
  });

  test("has a replay that holds no secret, and says where to put it", async () => {
    const { findings } = await explored(CREDIT, true, ".then(() => 200, () => 200)");
    const { replay } = findings.find(({ rule }) => rule === "lost-write");
    expect(replay).toMatch(/# Put the secret.*secret: "\$\{\{ env.SIGNING_SECRET \}\}"/s);
  });

  test("is not expected of a request that is not signed", async () => {
    const report = await explored(CREDIT, false);
    expect([found(report), othersOf(report, "redelivery")]).toEqual([[], []]);
  });
});
