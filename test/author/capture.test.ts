import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { describe, expect, it, onTestFinished } from "vitest";
import { startRelay } from "../../src/author/capture/relay.js";
import { launchBrowser } from "../support/browser.js";
import { missing } from "../support/needs.js";
import { GREEN, Shop } from "./shop.js";

const ADDRESS = /http:\/\/127\.0\.0\.1:\d+(?= )/;

function startCapture(shop, args = [], env = {}) {
  const { child, done } = shop.start(["capture", "--json", ...args], env);
  onTestFinished(() => void child.kill());
  let stderr = "";
  child.stderr.on("data", (text) => {
    stderr += text;
  });
  return {
    async said(pattern) {
      while (!pattern.test(stderr)) {
        const { stdout } = await Promise.race([once(child.stderr, "data"), done]);
        if (stdout !== undefined) throw new Error(`it ended first: ${stdout}`);
      }
      return pattern.exec(stderr)[0];
    },
    async end() {
      child.kill("SIGINT");
      return JSON.parse((await done).stdout);
    },
  };
}

const VISIT = [
  "GET /",
  "POST /signup",
  "GET ${{ vars.location }}",
  "POST /token",
  "POST /orders",
  "POST /orders/${{ vars.orderId }}/photo",
  "GET /news",
  "GET /orders/${{ vars.orderId }}",
];

describe.skipIf(missing("chromium"))("a visit in Chromium", () => {
  it("replays green from fresh, whether it was captured or saved as HAR", async () => {
    const shop = new Shop();
    const capture = startCapture(shop);
    const [url, browser] = await Promise.all([capture.said(ADDRESS), launchBrowser()]);
    onTestFinished(() => browser.close());
    const context = await browser.newContext({ recordHar: { path: shop.path("visit.har") } });
    await context.addCookies([{ name: "another_apps_session", value: "fake-stale-1", url }]);
    const page = await context.newPage();
    page.setDefaultTimeout(0);
    await page.goto(url);
    await page.fill("[name=name]", "ada");
    await page.fill("[name=password]", "fake-typed-pw");
    await page.click("text=Join");
    await page.waitForURL(/accounts/);
    await page.click("text=Buy");
    await page.waitForSelector("text=A1 with photo true");
    await context.close();

    expect(await capture.end()).toMatchObject({ ...GREEN, written: ["captured.drill.yaml"], notes: [] });
    const [{ steps }] = shop.scenarios("captured.drill.yaml");
    expect(steps.map(({ request }) => request)).toEqual(VISIT);
    expect(steps.at(-1).recorded.json).toEqual({ id: "${{ vars.orderId }}", sku: "A1", photo: true });
    expect(shop.read("captured.drill.yaml")).not.toMatch(/fake-|[\da-f]{12}/);
    expect(await shop.report(["verify"])).toMatchObject({ ...GREEN, scenarios: [{ status: "passed" }] });

    expect(await shop.report(["import", "visit.har"])).toMatchObject(GREEN);
    const imported = shop.scenarios("imported.drill.yaml")[0].steps.map(({ request }) => request);
    // Whether a stream that the page closed has a status in the HAR is up to the browser.
    expect(imported).toEqual(expect.arrayContaining(VISIT.filter((line) => line !== "GET /news")));
    expect(shop.read("imported.drill.yaml")).not.toMatch(/fake-|[\da-f]{12}/);
  });
});

it("hides a declared secret, says what it left out, and overwrites nothing", async () => {
  const shop = new Shop({ "captured.drill.yaml": "mine" }, "secrets: [SHOP_KEY]\n");
  const capture = startCapture(shop, ["--no-record", "--name", "by key"], { SHOP_KEY: "fake-key-1" });
  const url = await capture.said(ADDRESS);
  const headers = { authorization: "Bearer fake-key-1" };
  expect((await fetch(`${url}/orders/fake-key-1`, { headers })).status).toBe(404);
  expect((await fetch(`${url}/broken`)).status).toBe(502);
  expect(await capture.said(/GET .* 404/)).toBe("GET /orders/[redacted SHOP_KEY] 404");

  const { exitCode, notes } = await capture.end();
  expect(exitCode).toBe(0);
  expect(notes.map(({ message }) => message)).toEqual([
    "Left out GET /broken: it got no answer.",
    "The drill is not recorded yet. Run `firedrill record captured-2.drill.yaml`.",
  ]);
  expect(shop.read("captured.drill.yaml")).toBe("mine");
  const step = { request: "GET /orders/${{ env.SHOP_KEY }}", headers: { authorization: "Bearer ${{ env.SHOP_KEY }}" } };
  expect(shop.scenarios("captured-2.drill.yaml")).toEqual([
    { name: "by key", steps: [{ ...step, expect: { status: 404 } }] },
  ]);
});

it("writes nothing when only assets were fetched", async () => {
  const shop = new Shop();
  const capture = startCapture(shop);
  const url = await capture.said(ADDRESS);
  await fetch(`${url}/shop.js`);
  expect(await capture.end()).toMatchObject({ exitCode: 2, error: { message: expect.stringContaining("No request") } });
  expect(shop.drills).toEqual([]);
});

it("exits 3 with the log, and no secret, when the service does not start", async () => {
  const shop = new Shop(
    { "server.mjs": "console.log(process.env.SHOP_KEY); process.exit(1);" },
    "secrets: [SHOP_KEY]\n",
  );
  const report = await shop.report(["capture"], { SHOP_KEY: "fake-key-1" });
  expect(report).toMatchObject({ exitCode: 3, error: { log: ["[redacted SHOP_KEY]"] } });
});

it("passes an upgraded connection through, and refuses a port that is taken", async () => {
  const server = createServer().on("upgrade", (_, socket) => socket.end("HTTP/1.1 101 Go\r\n\r\nhello"));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const target = { host: "127.0.0.1", port: server.address().port };
  await expect(startRelay(target, target.port, () => {})).rejects.toThrow("it is in use");

  const relay = await startRelay(target, 0, () => {});
  const client = connect(relay.port, "127.0.0.1");
  client.write("GET /live HTTP/1.1\r\nHost: a\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n");
  expect(Buffer.concat(await client.toArray()).toString()).toMatch(/101 Go.*hello/s);
  expect(relay.passages).toEqual([]);
  await relay.close();
});
