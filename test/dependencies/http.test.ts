import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { Agent, createServer, type IncomingMessage, type RequestListener, request } from "node:http";
import { connect as connectHttp2, createServer as createHttp2Server } from "node:http2";
import { createServer as createTlsServer } from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import tls from "node:tls";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { makeTempFolder } from "../../src/process/temp.js";
import { ExactNumber } from "../../src/util/json.js";
import { shellQuote } from "../../src/util/text.js";
import { missing } from "../support/needs.js";
import { conformance } from "./conformance.js";
import { eventually, listen, open, provide, rawClient, readLog } from "./support.js";

const STORE = `
  let kept = "";
  require("http").createServer(async (request, response) => {
    if (request.method === "PUT") kept = await require("stream/consumers").text(request);
    response.end(kept);
  }).listen(process.env.PORT, "127.0.0.1")`;

function send(url, options = {}, body?: string): Promise<IncomingMessage> {
  return new Promise((resolve, reject) =>
    request(url, { agent: false, ...options }, resolve)
      .on("error", reject)
      .end(body),
  );
}

async function call(url, options = {}, body?: string) {
  const response = await send(url, options, body);
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

async function before(handler: RequestListener, path = "") {
  const server = createServer(handler);
  const port = await listen(server);
  const instance = await open({ type: "http", url: `http://127.0.0.1:${port}${path}` });
  return { server, port, instance, url: String(instance.fields.url) };
}

describe("http, started", () => {
  conformance({
    entry: { type: "http", start: [process.execPath, "-e", STORE].map(shellQuote).join(" ") },
    errors: { "reject-new": /503 Too many connections/, error: /500 Internal Server Error/ },
    async connect({ url }) {
      const agent = new Agent({ keepAlive: true, maxSockets: 1 });
      async function exchange(method, value?) {
        const { status, body } = await call(url, { agent, method }, value);
        if (status !== 200) throw new Error(`${status} ${body}`);
        return body || undefined;
      }
      return { read: () => exchange("GET"), write: (value) => exchange("PUT", value), close: () => agent.destroy() };
    },
  });
});

describe("http, running", () => {
  it("turns a HEAD away under reject-new with no body, which a client would take for a broken answer", async () => {
    const { instance } = await before((_, response) => response.end());
    await instance.setFault({ kind: "reject-new" });
    const socket = connect(Number(instance.fields.port), "127.0.0.1");
    socket.write("HEAD / HTTP/1.1\r\nhost: a\r\n\r\n");
    expect(await text(socket)).toMatch(/^HTTP\/1\.1 503 .*connection: close\r\n\r\n$/s);
  });

  it("passes a call and its answer on as they are, and adds nothing", async () => {
    let seen: unknown;
    const { instance, url, server } = await before(async (request, response) => {
      seen = [request.method, request.url, request.rawHeaders, await text(request)];
      response.sendDate = false;
      response
        .writeHead(418, "Short And Stout", ["Set-Cookie", "a=1", "set-cookie", "b=2", "Content-Length", "2"])
        .end("hi");
    }, "/v1");
    server.httpAllowHalfOpen = true;
    expect(url).toBe(`http://127.0.0.1:${instance.fields.port}/v1`);
    const client = await rawClient(instance.fields.port);
    client.socket.end("PATCH /v1/a%2Fb?x=1 HTTP/1.1\r\nHost: h\r\nX-A: 1\r\nx-a: 2\r\nContent-Length: 3\r\n\r\nabc");
    await client.closed;
    const headers = ["Host", "h", "X-A", "1", "x-a", "2", "Content-Length", "3", "Connection", "keep-alive"];
    expect(seen).toEqual(["PATCH", "/v1/a%2Fb?x=1", headers, "abc"]);
    expect(client.text().replace(/Connection: .*\r\n/, "")).toBe(
      "HTTP/1.1 418 Short And Stout\r\nSet-Cookie: a=1\r\nset-cookie: b=2\r\nContent-Length: 2\r\n\r\nhi",
    );
  });

  it("answers an HTTP/1.0 POST without a body in terms that both sides read", async () => {
    const { instance } = await before((request, response) => {
      response.write(`${request.headers["content-length"]} `);
      response.end(String(request.headers["transfer-encoding"]));
    });
    const client = await rawClient(instance.fields.port);
    client.socket.write("POST / HTTP/1.0\r\nHost: h\r\n\r\n");
    await client.closed;
    expect(client.text()).toMatch(/\r\n\r\n0 undefined$/);
  });

  it("streams both ways, and tells the server when the caller leaves", async () => {
    let left = false;
    const { url } = await before((request, response) => {
      response.on("close", () => (left = true)).flushHeaders();
      request.pipe(response);
    });
    const upload = request(url, { method: "POST", agent: false }).on("error", () => {});
    upload.write("first");
    const [response] = await once(upload, "response");
    expect(String((await once(response, "data"))[0])).toBe("first");
    upload.write("second");
    expect(String((await once(response, "data"))[0])).toBe("second");
    upload.destroy();
    await eventually(() => expect(left).toBe(true));
  });

  it("tells a server that has not answered yet when the caller gives up", async () => {
    const { url, server } = await before(() => {});
    const waiting = request(url, { agent: false })
      .on("error", () => {})
      .end();
    const [, response] = await once(server, "request");
    waiting.destroy();
    await once(response, "close");
    expect(response.writableEnded).toBe(false);
  });

  it("does not reuse a connection that the server has ended", async () => {
    const { url, server } = await before((_, response) => response.end("ok"));
    const [[socket]] = await Promise.all([once(server, "connection"), call(url)]);
    await once(socket.end(), "close");
    expect(await call(url)).toMatchObject({ status: 200, body: "ok" });
  });

  it("does not make a broken server look better than it is", async () => {
    const { url, server } = await before((request, response) => {
      if (request.url === "/cut") response.write("half", () => request.socket.destroy());
      else request.socket.destroy();
    });
    await expect(call(`${url}/cut`)).rejects.toMatchObject({ code: "ECONNRESET" });
    await expect(call(url)).rejects.toMatchObject({ code: "ECONNRESET" });
    server.close();
    await expect(call(url)).rejects.toMatchObject({ code: "ECONNRESET" });
  });

  it("keeps a redirect to the server's own address on the proxy", async () => {
    const { url, port } = await before((request, response) => {
      response.writeHead(302, { location: String(request.headers.to) }).end();
    });
    const redirect = async (to) => (await call(url, { headers: { to } })).headers.location;
    expect(await redirect(`http://127.0.0.1:${port}/next?a=1`)).toBe(`${url}/next?a=1`);
    expect(await redirect(`http://127.0.0.1:${port}0/other`)).toBe(`http://127.0.0.1:${port}0/other`);
  });

  it("status: answers the first calls of a kept-alive connection, and counts only those", async () => {
    const { url, instance } = await before((_, response) => response.end("real"));
    const agent = new Agent({ keepAlive: true, maxSockets: 1 });
    onTestFinished(() => agent.destroy());
    await call(url, { agent });
    const log = readLog(instance);
    await instance.setFault({ kind: "status", status: 429, body: '{"retry":', times: 2 });
    const forced = { status: 429, body: '{"retry":', headers: { "content-type": "application/json" } };
    expect(await call(url, { agent, method: "POST" }, "x".repeat(1_000_000))).toMatchObject(forced);
    expect(await call(url, { agent })).toMatchObject(forced);
    expect(await call(url, { agent })).toMatchObject({ status: 200, body: "real" });
    expect(instance.usage()).toEqual({ connections: 1, open: 1 });
    expect(log.count("fault-met")).toBe(2);
  });

  it("carries an upgraded connection, fails a new upgrade under a fault, and owns up to the old one", async () => {
    const { url, instance, server } = await before(() => {});
    server.on("upgrade", (_, socket) => {
      socket.write("HTTP/1.1 101 Switching Protocols\r\nConnection: upgrade\r\nUpgrade: echo\r\n\r\n");
      socket.pipe(socket);
    });
    const headers = { connection: "upgrade", upgrade: "echo" };
    const [, socket] = await once(request(url, { headers }).end(), "upgrade");
    socket.on("error", () => {});
    await instance.setFault({ kind: "error" });
    expect((await call(url, { headers })).status).toBe(500);
    expect(instance.usage().undeliverable).toBeUndefined();
    socket.write("still here");
    expect(String((await once(socket, "data"))[0])).toBe("still here");
    expect(instance.usage().undeliverable).toMatch(/upgraded connection/);
  });

  it("declines an offer of h2c, so that later calls can still be failed", async () => {
    const { instance } = await before(async (request, response) => response.end(`<${await text(request)}>`));
    const client = await rawClient(instance.fields.port);
    client.socket.write(
      "PUT / HTTP/1.1\r\nHost: h\r\nConnection: Upgrade\r\nUpgrade: h2c\r\nContent-Length: 2\r\n\r\nhi",
    );
    await eventually(() => expect(client.text()).toContain("<hi>"));
    await instance.setFault({ kind: "error" });
    client.socket.write("GET / HTTP/1.1\r\nHost: h\r\n\r\n");
    await eventually(() => expect(client.text()).toContain("HTTP/1.1 500"));
  });

  it("relays HTTP/2 untouched, and says that it cannot fail its calls", async () => {
    const port = await listen(createHttp2Server((_, response) => response.end("two")));
    const instance = await open({ type: "http", url: `http://127.0.0.1:${port}` });
    await instance.setFault({ kind: "error" });
    const session = connectHttp2(String(instance.fields.url));
    onTestFinished(() => session.destroy());
    expect(await text(session.request())).toBe("two");
    expect(instance.usage().undeliverable).toMatch(/HTTP\/2/);
  });
});

describe.skipIf(missing("openssl"))("http, to a server that speaks TLS", () => {
  async function secureServer() {
    const [key, cert] = ["key", "cert"].map((name) => join(makeTempFolder(), name));
    const subject = ["-subj", "/CN=test", "-addext", "subjectAltName=DNS:api.localhost"];
    const curve = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1"];
    execFileSync("openssl", ["req", "-x509", "-nodes", ...curve, ...subject, "-keyout", key, "-out", cert], {
      stdio: "ignore",
    });
    const server = createTlsServer(
      { key: readFileSync(key), cert: readFileSync(cert) },
      ({ headers, socket }, response) => {
        response
          .writeHead(302, { location: `https://${headers.host}/next` })
          .end(`${headers.host} ${socket.servername}`);
      },
    );
    return { port: await listen(server), ca: readFileSync(cert) };
  }

  function trust(ca) {
    const create = tls.createSecureContext;
    const spy = vi.spyOn(tls, "createSecureContext").mockImplementation((options) => create({ ...options, ca }));
    onTestFinished(() => spy.mockRestore());
  }

  it("speaks TLS for the service, with the server's name in Host and SNI", async () => {
    const { port, ca } = await secureServer();
    trust(ca);
    const { fields } = await open({ type: "http", url: `https://api.localhost:${port}` });
    expect(fields.url).toBe(`http://127.0.0.1:${fields.port}`);
    expect(await call(fields.url)).toMatchObject({
      body: `api.localhost:${port} api.localhost`,
      headers: { location: `${fields.url}/next` },
    });
  });

  it("refuses a certificate that is not trusted, or is for another name", async () => {
    const { port, ca } = await secureServer();
    await expect(provide({ type: "http", url: `https://api.localhost:${port}` })).rejects.toThrow(/SELF_SIGNED/);
    trust(ca);
    for (const host of ["localhost", "127.0.0.1"]) {
      await expect(provide({ type: "http", url: `https://${host}:${port}` })).rejects.toThrow(/ALTNAME_INVALID/);
    }
  });
});

describe("http, a stub", () => {
  const stub = [
    { method: "GET", path: "/rate?zone=eu", status: 200, json: { id: new ExactNumber("9007199254740993") } },
    { method: "GET", path: "/rate", status: 200, json: null },
    { method: "POST", path: "/orders/*/pay", status: 201, body: "<ok/>", headers: { "Content-Type": "text/xml" } },
  ];

  it("answers from the first route that matches, and takes faults", async () => {
    const instance = await open({ type: "http", stub });
    const { url } = instance.fields;
    const json = { status: 200, headers: { "content-type": "application/json" } };
    expect(await call(`${url}/rate?a=1&zone=eu`)).toMatchObject({ ...json, body: '{"id":9007199254740993}' });
    expect(await call(`${url}/rate?zone=us`)).toMatchObject({ ...json, body: "null" });
    expect(await call(`${url}/rate`, { method: "HEAD" })).toMatchObject({ ...json, body: "" });
    const paid = await call(`${url}/orders/7/pay`, { method: "POST" }, "{}");
    expect(paid).toMatchObject({ status: 201, body: "<ok/>", headers: { "content-type": "text/xml" } });
    expect(instance.upstream).toBeUndefined();
    await instance.setFault({ kind: "status", status: 200, body: "" });
    expect(await call(`${url}/rate`)).toMatchObject({ status: 200, body: "" });
  });

  it("lists its routes for a request that matches none", async () => {
    const { fields } = await open({ type: "http", stub });
    const { status, body } = await call(`${fields.url}/orders/7/pay`);
    const routes = ["GET /rate?zone=eu", "GET /rate", "POST /orders/*/pay"];
    expect([status, JSON.parse(body)]).toEqual([404, { error: "No route matches GET /orders/7/pay", routes }]);
  });
});
