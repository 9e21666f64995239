import { expect, it } from "vitest";
import { Sandbox } from "../support/cli.js";

const SERVER = `import { createServer } from "node:http";
createServer(async (request, response) => {
  const json = (status, body) => response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  if (request.url === "/price?sku=") return json(400, { error: "sku is empty" });
  if (!/^\\/(price|ready)/.test(request.url)) return json(404, { error: "no such route" });
  try {
    json(200, await (await fetch(process.env.PRICING_URL + "/price")).json());
  } catch {
    json(503, { error: "pricing is unreachable" });
  }
}).listen(process.env.PORT, "127.0.0.1");`;

const CONFIG = `version: 1
service:
  start: node server.mjs
  env: { PRICING_URL: "\${{ pricing.url }}" }
  ready: /ready
dependencies:
  pricing: { type: http, stub: [{ request: GET /price, status: 200, json: { total: 12.5 } }] }
traffic:
  - request: GET /price?sku=A1
openapi: openapi.yaml
`;

const DRILL = `version: 1
scenarios:
  - name: prices
    steps:
      - { request: "GET /price?sku=A1", expect: { status: 200 } }
      - { request: "GET /price?sku=", expect: { status: 400 } }
      - { request: GET /nowhere, expect: { status: 404 } }
      - fault: { pricing: down }
      - { request: "GET /price?sku=A1", expect: { status: 503 } }
`;

const OPENAPI = `openapi: 3.1.0
paths:
  /price:
    get:
      parameters: [{ name: sku, in: query, schema: { minLength: 1 } }]
      responses:
        200: { content: { application/json: { schema: { $ref: price.yaml } } } }
        400: { description: invalid }
        429: { description: too many }
        503: { content: { application/json: { schema: { required: [error] } } } }
`;

const PRICE = "properties:\n  total:\n    type: number\n";

function project(files = {}) {
  const honest = { "openapi.yaml": OPENAPI, "price.yaml": PRICE, "price.drill.yaml": DRILL };
  return new Sandbox({ "firedrill.yaml": CONFIG, "server.mjs": SERVER, ...honest, ...files });
}

it("passes an honest service, invalid requests and undocumented probes included, and shows what was missed", async () => {
  expect(await project().report(["verify"])).toMatchObject({
    exitCode: 0,
    findings: [],
    coverage: [{ operation: "GET /price", reached: ["200", "400", "503"], missed: ["429"] }],
  });
});

it("fails a body that breaks its schema, at the line of the split file", async () => {
  const { exitCode, findings } = await project({ "price.yaml": PRICE.replace("number", "string") }).report(["verify"]);
  expect(exitCode).toBe(1);
  const message = "GET /price answered 200: $.total is 12.5, but must be a string.";
  expect(findings[0]).toMatchObject({ rule: "contract", message, file: "price.yaml", line: 3 });
});

it.each([["verify"], ["audit", "--fault", "down"]])(
  "%s holds the 503 under a fault to the document",
  async (...args) => {
    const { exitCode, findings } = await project({ "openapi.yaml": OPENAPI.replace("[error]", "[title]") }).report(
      args,
    );
    expect(exitCode).toBe(1);
    const message = "GET /price answered 503: $.title is missing, but it is required.";
    expect(findings[0]).toMatchObject({ rule: "contract", message, dependency: "pricing", fault: "down", line: 10 });
  },
);

it("fails a 503 that the document does not list", async () => {
  const { exitCode, findings } = await project({ "openapi.yaml": OPENAPI.replace("503", "502") }).report(["verify"]);
  expect(exitCode).toBe(1);
  expect(findings[0].message).toBe("GET /price answered 503, but the document lists only 200, 400, 429, 502.");
});

it("exits 2 on a bad document", async () => {
  const sandbox = project({ "openapi.yaml": OPENAPI.replace("price.yaml", "gone.yaml") });
  expect(await sandbox.report(["verify"])).toMatchObject({ exitCode: 2, error: { file: "openapi.yaml", line: 7 } });
});
