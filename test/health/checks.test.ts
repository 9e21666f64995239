import { once } from "node:events";
import { mkdtempSync, readdirSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { fileCheck, httpCheck, tcpCheck } from "../../src/health/index.js";
import { eventually, fail, PASS, prober } from "./support/probing.js";
import { startRelay } from "./support/relay.js";

async function upstream(handler) {
  const server = createServer(handler);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const relay = await startRelay(server.address().port);
  onTestFinished(() => {
    relay.down();
    server.close();
  });
  return { relay, url: `http://127.0.0.1:${relay.port}` };
}

describe("httpCheck", () => {
  const echoStatus = (request, response) => response.writeHead(Number(request.url.slice(1))).end();

  it("fails on 5xx, or on what `accept` refuses", async () => {
    const { url } = await upstream(echoStatus);
    for (const status of [200, 302, 404]) expect(await prober(httpCheck(`${url}/${status}`))()).toEqual(PASS);
    for (const status of [500, 503]) expect(await prober(httpCheck(`${url}/${status}`))()).toEqual(fail("bad-status"));
    expect(await prober(httpCheck(`${url}/404`, { accept: (status) => status === 200 }))()).toEqual(fail("bad-status"));
  });

  it("sends its headers on a new connection each time, and closes it", async () => {
    const { relay, url } = await upstream((request, response) => response.writeHead(+request.headers.want).end("ok"));
    const probe = prober(httpCheck(new URL(url), { headers: { want: "200" } }));
    for (let i = 0; i < 3; i++) expect(await probe()).toEqual(PASS);
    expect(relay.opened()).toBe(3);
    await eventually(relay.open).toBe(0);
    relay.down();
    expect(await probe()).toEqual(fail("unreachable"));
  });

  it.each([
    ["before the headers", () => {}],
    ["inside the body", (_, response) => response.write("half")],
  ])("times out on a hang %s, and closes the connection", async (_, handler) => {
    const { relay, url } = await upstream(handler);
    expect(await prober(httpCheck(url), 200)()).toEqual(fail("timeout"));
    await eventually(relay.open).toBe(0);
  });

  it("does not read a long body to its end", async () => {
    const { relay, url } = await upstream((_, response) => response.write(Buffer.alloc(100_000)));
    expect(await prober(httpCheck(url))()).toEqual(PASS);
    await eventually(relay.open).toBe(0);
  });
});

it("tcpCheck passes while something listens, and closes its connection", async () => {
  const { relay } = await upstream(() => {});
  const probe = prober(tcpCheck({ host: "127.0.0.1", port: relay.port }));
  expect(await probe()).toEqual(PASS);
  await eventually(() => [relay.opened(), relay.open()]).toEqual([1, 0]);
  relay.down();
  expect(await probe()).toEqual(fail("unreachable"));
});

it("fileCheck tells missing, invalid and stale apart, and makes nothing", async () => {
  const folder = mkdtempSync(join(tmpdir(), "health file "));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const [path, source] = [join(folder, "index.bin"), join(folder, "source.txt")];
  const probe = (options = {}) => prober(fileCheck(path, options))();

  expect(await probe()).toEqual(fail("missing"));
  expect(readdirSync(folder)).toEqual([]);
  expect(await prober(fileCheck(folder))()).toEqual(fail("invalid"));
  writeFileSync(path, "");
  expect(await probe()).toEqual(fail("invalid"));

  writeFileSync(path, "IDX2");
  expect(await probe({ header: "IDX", maxAge: 600_000 })).toEqual(PASS);
  expect(await probe({ header: "IDX3" })).toEqual(fail("invalid"));
  expect(await probe({ header: Buffer.from("IDX2\0") })).toEqual(fail("invalid"));

  expect(await probe({ newerThan: source })).toEqual(fail("missing"));
  writeFileSync(source, "text");
  utimesSync(source, 2000, 2000);
  expect(await probe({ newerThan: source })).toEqual(PASS);
  utimesSync(path, 1000, 1000);
  expect(await probe({ newerThan: source })).toEqual(fail("stale"));
  expect(await probe({ maxAge: 600_000 })).toEqual(fail("stale"));
});
