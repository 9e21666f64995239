import { chmodSync, readFileSync, statSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { PROBLEMS } from "../../src/bridge/problem.js";
import { expectProblem, makeDesk, openBridge, TOKEN } from "./support.js";

/** fetch will not send a Host of our choosing. */
function codeFor(url: string, headers: Record<string, string>) {
  return new Promise((resolve, reject) => {
    get(`${url}/card`, { headers }, (response) => resolve(json(response))).on("error", reject);
  }).then((body) => body.code ?? "admitted");
}

describe("who is admitted", () => {
  it("checks Host, then Origin, then the token", async () => {
    const { url } = (await openBridge()).bridge;
    const { port } = new URL(url);
    const authorization = `Bearer ${TOKEN}`;
    expect(await codeFor(url, { host: `other.test:${port}`, origin: "http://other.test" })).toBe("host_forbidden");
    expect(await codeFor(url, { host: "localhost:1", authorization })).toBe("host_forbidden");
    for (const origin of ["http://other.test", "null", "http://127.0.0.1:1"]) {
      expect(await codeFor(url, { origin })).toBe("origin_forbidden");
      expect(await codeFor(url, { origin, authorization })).toBe("origin_forbidden");
    }
    expect(await codeFor(url, { origin: url })).toBe("token_missing");
    expect(await codeFor(url, { authorization: `${authorization}x` })).toBe("token_invalid");
    expect(await codeFor(url, { origin: url, authorization })).toBe("admitted");
    expect(await codeFor(url, { host: `localhost:${port}`, authorization })).toBe("admitted");
  });

  it("checks the token before the body, and starts nothing without it", async () => {
    const { draft, runs } = await openBridge();
    const answer = await draft("nonsense", { headers: { authorization: "Bearer wrong" } });
    expectProblem(answer, 401, "token_invalid");
    expect(answer.headers.get("www-authenticate")).toBe("Bearer");
    expect(runs()).toEqual([]);
  });

  it("tells a caller without the token only that it is up", async () => {
    const { bridge, call } = await openBridge();
    expect(await (await fetch(`${bridge.url}/health`)).json()).toEqual({ status: "up" });
    expect((await call("/health")).body).toEqual({ status: "up", card: "cold", sources: 1, agent: "model" });
    expectProblem(await call("/health", { headers: { authorization: "Bearer wrong" } }), 401, "token_invalid");
  });

  it("lets a link buy the token once", async () => {
    const { bridge, call } = await openBridge();
    const redeem = { method: "POST", body: JSON.stringify({ code: bridge.panelLink().split("#code=")[1] }) };
    expect((await call("/session", redeem)).body).toEqual({ token: TOKEN });
    expectProblem(await call("/session", redeem), 401, "token_invalid");
  });

  it("keeps a generated token in an owner-only file, across starts", async () => {
    const desk = makeDesk();
    const file = join(desk.state, "token");
    const { token } = (await openBridge({ token: undefined }, desk)).bridge;
    expect(token).toMatch(/^[\w-]{43}$/);
    expect(readFileSync(file, "utf8").trim()).toBe(token);
    expect([statSync(desk.state).mode & 0o777, statSync(file).mode & 0o777]).toEqual([0o700, 0o600]);
    chmodSync(file, 0o644);
    expect((await openBridge({ token: undefined }, desk)).bridge.token).toBe(token);
    expect(statSync(file).mode & 0o777).toBe(0o600);
  });
});

describe("bad requests", () => {
  it.each([
    [{}, ["/prompt"]],
    [{ prompt: " \n" }, ["/prompt"]],
    [{ prompt: 1, context: [], "a/b": "" }, ["/prompt", "/context", "/a~1b"]],
    [["prompt"], [""]],
    [null, [""]],
  ])("points at what is wrong with %j", async (body, pointers) => {
    const { draft, runs } = await openBridge();
    const { errors } = expectProblem(await draft(body), 400, "invalid_request");
    expect(errors.map(({ pointer }) => pointer)).toEqual(pointers);
    expect(runs()).toEqual([]);
  });

  it("needs JSON, in UTF-8, that says it is JSON", async () => {
    const { draft } = await openBridge();
    expectProblem(await draft(undefined, { body: "{" }), 400, "invalid_request");
    expectProblem(await draft(undefined, { body: Buffer.from('{"prompt":"é"}', "latin1") }), 400, "invalid_request");
    expectProblem(await draft(undefined, { headers: { "content-type": "text/plain" } }), 400, "invalid_request");
  });

  it("takes a null context as none", async () => {
    const { draft } = await openBridge();
    expect((await draft({ prompt: "Hi", context: null })).status).toBe(200);
    expectProblem(await draft({ prompt: null }), 400, "invalid_request");
  });

  it("passes a megabyte to the agent, and refuses three", async () => {
    const { draft, runs } = await openBridge();
    expectProblem(await draft({ prompt: "x".repeat(3_000_000) }), 400, "request_too_large");
    const context = "é".repeat(500_000);
    expect((await draft({ prompt: "Summarise", context })).status).toBe(200);
    expect(runs("draft")[0].prompt.includes(context)).toBe(true);
  });

  it("answers an unknown path or method with a problem", async () => {
    const { call } = await openBridge();
    expectProblem(await call("/drafts"), 404, "not_found");
    const answer = await call("/card", { method: "DELETE" });
    expectProblem(answer, 405, "method_not_allowed");
    expect(answer.headers.get("allow")).toBe("GET, POST");
  });
});

it("lists each problem under its status, in the OpenAPI document and in the manual", async () => {
  const { send } = await openBridge();
  const { paths, components } = parse(await (await send("/openapi.yaml")).text());
  const documented = Object.entries(paths["/draft"].post.responses).flatMap(([status, { $ref }]) => {
    const schema = components.responses[$ref?.split("/").at(-1)]?.content["application/problem+json"].schema;
    return schema?.properties.code.enum.map((code) => `${status} ${code}`) ?? [];
  });
  const real = Object.entries(PROBLEMS).filter(([, { status }]) => ![404, 405, 500].includes(status));
  expect(documented.sort()).toEqual(real.map(([code, { status }]) => `${status} ${code}`).sort());
  const manual = readFileSync(new URL("../../docs/bridge.md", import.meta.url), "utf8");
  for (const [code, { status }] of real) expect(manual).toMatch(new RegExp(`\\| ${status} \\|.*\`${code}\``));
});
