import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { missing } from "../support/needs.js";
import { eventually } from "./support/probing.js";
import { startRelay } from "./support/relay.js";
import { freePort, startPostgres, startRedis } from "./support/servers.js";

const folder = mkdtempSync(join(tmpdir(), "health package "));
const app = join(folder, "app");

async function run(program, args, cwd = app) {
  const { stdout } = await promisify(execFile)(program, args, { cwd }).catch((error) => {
    throw new Error(`${error.message}${error.stdout}`);
  });
  return stdout.trim();
}

/** The code blocks of the manual, as it is packed. */
function blocks(language) {
  const manual = readFileSync(join(app, "node_modules/firedrill-health/README.md"), "utf8");
  return [...manual.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "gms"))].map((match) => match[1]);
}

beforeAll(async () => {
  const tarball = await run("npm", ["run", "--silent", "pack:health", "--", folder], ".");
  mkdirSync(app);
  writeFileSync(join(app, "package.json"), "{}");
  await run("npm", ["install", "--offline", "--no-audit", "--no-fund", tarball]);
  // Drivers and their types are found one folder up.
  symlinkSync(resolve("node_modules"), join(folder, "node_modules"));
});
afterAll(() => rmSync(folder, { recursive: true }));

it("installs with no dependencies", () => {
  expect(readdirSync(join(app, "node_modules")).filter((name) => !name.startsWith("."))).toEqual(["firedrill-health"]);
});

it("runs from CommonJS, without Node's help in loading ES modules", async () => {
  const script = `require("firedrill-health").createHealth({ checks: { a: () => false } }).ready()
    .then((report) => console.log(report.status))`;
  expect(await run(process.execPath, ["--no-experimental-require-module", "-e", script])).toBe("fail");
});

it("has types that fit the real drivers and frameworks, in both kinds of module", async () => {
  const files = ["consumer.mts", "consumer.cts"];
  for (const file of files) cpSync(join(import.meta.dirname, "support/consumer.ts"), join(app, file));
  const settings = ["--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "--types", "node"];
  expect(await run(resolve("node_modules/.bin/tsc"), [...files, ...settings])).toBe("");
});

it("runs the manual's custom check", async () => {
  expect(await run(process.execPath, ["--input-type=module", "-e", blocks("js")[1]])).toBe("backed-up");
});

it.skipIf(missing("postgres", "redis"))("runs the manual's service through an outage and a SIGTERM", async () => {
  const [postgres, redis, port] = await Promise.all([startPostgres(), startRedis(), freePort()]);
  const relay = await startRelay(postgres.port);
  const pricing = createServer((_, response) => response.end());
  await once(pricing.listen(0, "127.0.0.1"), "listening");
  const env = {
    DATABASE_URL: postgres.url(relay.port),
    REDIS_URL: redis.url(redis.port),
    PRICING_URL: `http://127.0.0.1:${pricing.address().port}`,
    PORT: String(port),
    DRAIN_MS: "24000",
  };
  const service = spawn(process.execPath, ["--input-type=module", "-e", blocks("js")[0]], { cwd: app, env });
  onTestFinished(async () => {
    service.kill("SIGKILL");
    relay.down();
    pricing.close();
    await Promise.all([postgres.stop(), redis.stop()]);
  });
  const get = (probe) => async () => {
    const response = await fetch(`http://127.0.0.1:${port}/health/${probe}`);
    return [response.status, await response.json()];
  };

  await eventually(get("ready")).toMatchObject([200, { status: "pass" }]);
  relay.down();
  await eventually(get("ready")).toEqual([503, JSON.parse(blocks("json")[0])]);
  await relay.heal();
  await eventually(get("ready")).toMatchObject([200, { status: "pass" }]);
  service.kill("SIGTERM");
  await eventually(get("ready")).toMatchObject([503, { reason: "draining" }]);
  expect(await get("live")()).toMatchObject([200, { status: "pass" }]);
});
