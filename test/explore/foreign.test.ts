/** Servers that firedrill did not start get no write from `explore`. */
import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createTcpServer } from "node:net";
import { Redis } from "ioredis";
import { expect, it, onTestFinished } from "vitest";
import { isHarmless } from "../../src/explore/harmless.js";
import { open } from "../dependencies/support.js";
import { Sandbox } from "../support/cli.js";
import { missing } from "../support/needs.js";
import { cellsOf, explore, shop } from "./support.js";

/** The shop, with its payments and a TCP server running already. `got` has all that reaches them. */
async function shopWithForeign(...scenarios: string[]) {
  const got: string[] = [];
  const servers = [
    createServer((request, response) => response.end(String(got.push(`${request.method} ${request.url}`)))),
    createTcpServer((socket) => socket.on("error", () => {}).on("data", (bytes) => got.push(String(bytes)))),
  ];
  await Promise.all(servers.map((server) => once(server.listen(0, "127.0.0.1"), "listening")));
  onTestFinished(() => servers.forEach((server) => void server.close()));
  const [http, tcp] = servers.map((server) => `127.0.0.1:${server.address().port}`);
  const entries = `    url: http://${http}\n  alerts: { type: tcp, critical: false, url: "tcp://${tcp}" }\n`;
  const sandbox = shop(...scenarios)
    .edit("firedrill.yaml", / {4}stub:[\s\S]*/, entries)
    .edit("firedrill.yaml", "dependencies:", "    ALERTS: ${{ alerts.port }}\ndependencies:");
  return { sandbox, got };
}

it("explores round a request that writes to one, and cuts off what only a failure sends", async () => {
  const { sandbox, got } = await shopWithForeign("place an order", "rename");
  const alert = `connect(process.env.ALERTS, "127.0.0.1").on("error", ignore).end("alert");`;
  sandbox.edit("server.js", "const ignore", 'import { connect } from "node:net";\nconst ignore');
  sandbox.edit(
    "server.js",
    "    response.writeHead(status",
    `if (status === 503 && id) ${alert}\nresponse.writeHead(status`,
  );
  const report = await explore(sandbox);
  expect(got).toEqual([]);
  expect([report.exitCode, report.complete]).toEqual([0, false]);
  expect(report.scenarios.at(-1)?.reason).toBe(
    "it was not explored, since POST /orders needs payments, which firedrill did not start",
  );
  const verdictOn = (name: string) => cellsOf(report).find(({ call }) => call === name);
  expect(verdictOn("COMMIT")).toMatchObject({ verdict: "passed" });
  expect(verdictOn("UPDATE profiles")).toMatchObject({
    verdict: "undecided",
    text: expect.stringContaining("called alerts"),
  });
});

it("says so if the service cannot start without writing to one", async () => {
  const { sandbox, got } = await shopWithForeign("sign up");
  const report = await explore(
    sandbox.edit("server.js", "  const server =", 'await call("POST", "/hello");\nconst server ='),
  );
  expect(got).toEqual([]);
  expect(report).toMatchObject({
    exitCode: 4,
    error: { message: expect.stringContaining("has to write to payments") },
  });
});

it.skipIf(missing("redis")).each(["tells its age", "refuses INFO"])(
  "writes nothing to a Redis that `start` only leads to, and that %s",
  async (kind) => {
    const { fields, upstream } = await open({ type: "redis" });
    const colleague = new Redis(fields.url);
    onTestFinished(() => colleague.disconnect());
    if (kind === "refuses INFO") await colleague.acl("SETUSER", "default", "-info");
    else
      await expect.poll(() => colleague.info("server"), { timeout: 20_000 }).toMatch(/uptime_in_seconds:([3-9]|\d\d)/);
    const forward = `c => c.on('error', () => {}).pipe(net.connect(${upstream.port}, '127.0.0.1')).pipe(c)`;
    const config = {
      service: { start: "node server.cjs", env: { REDIS_URL: "${{ counts.url }}" } },
      dependencies: {
        counts: { type: "redis", start: `node -e "net.createServer(${forward}).listen($PORT, '127.0.0.1')"` },
      },
      traffic: [{ request: "POST /visits" }],
    };
    const server = `
    const redis = new (require("ioredis"))(process.env.REDIS_URL, { autoResendUnfulfilledCommands: false, commandTimeout: 500, enableReadyCheck: false });
    redis.on("error", () => {});
    require("node:http").createServer(async (request, response) => {
      if (request.method === "POST") await redis.incr("visits").catch(() => response.writeHead(503));
      response.end();
    }).listen(process.env.PORT);`;
    const sandbox = new Sandbox().write({ "server.cjs": server, "firedrill.yaml": JSON.stringify(config) });
    const report = await explore(sandbox.link("ioredis"));
    expect(await colleague.keys("*")).toEqual([]);
    expect(report.scenarios.at(-1)?.reason).toContain("needs counts, which firedrill did not start");
  },
);

it.each([
  ["SELECT count(*) FROM users WHERE id IN ($1)", true],
  ["BEGIN", true],
  ["SELECT charge_card($1)", false],
  ['SELECT "public"."Charge"(1)', false],
  ["SELECT * INTO copy FROM users", false],
  ["WITH gone AS (DELETE FROM users RETURNING 1) SELECT 1", false],
  ["CALL tidy", false],
])("takes %s to be harmless: %s", (sql, isRead) => {
  expect(isHarmless({ kind: "sql", sql, values: [] })).toBe(isRead);
});

it.each([
  [") UPDATE users SET paid = true FROM due WHERE users.id = due.id", false],
  [") SELECT * FROM due; TRUNCATE users", false],
  [") SELECT * FROM due FOR UPDATE", true],
])("reads a long statement to its end: %s", (ending, isRead) => {
  const sql = `WITH due AS (SELECT id FROM users WHERE id IN (${[...Array(6000).keys()]})${ending}`;
  expect(isHarmless({ kind: "sql", sql, values: [] })).toBe(isRead);
});
