import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { split } from "shlex";
import { describe, expect, it } from "vitest";
import { CLI } from "../support/cli.js";
import { GREEN, Shop } from "./shop.js";

const KEY = "fake-partner-key-77";
const messagesOf = ({ notes }) => notes.map(({ message }) => message);

const OPENAPI = `openapi: 3.0.3
security: [{ key: [] }]
paths:
  /orders:
    post:
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Order" }
      responses:
        201: { content: { application/json: { schema: { $ref: "#/components/schemas/Order" } } } }
  /orders/{orderId}:
    get:
      parameters: [{ name: orderId, in: path, required: true }]
      responses: { 200: { description: ok } }
  /gifts/{id}:
    put:
      parameters: [{ name: id, in: path, example: a b }, { name: tag, in: query, example: [x, y] }]
      requestBody:
        content:
          application/json: { examples: { small: { value: { size: 1 } }, large: { value: { size: 9 } } } }
      responses: { 404: { description: none } }
    delete:
      parameters: [{ name: id, in: path }]
      responses: { 204: { description: gone } }
components:
  securitySchemes: { key: { type: http, scheme: bearer } }
  schemas:
    Order:
      required: [id, sku]
      properties: { id: { readOnly: true }, sku: { example: A1 }, note: { type: string } }
`;

it("makes a green drill of a curl command, and keeps its credential out even where it is echoed", async () => {
  const shop = new Shop();
  const report = await shop.report(["import", `curl localhost:3000/me -H 'Authorization: Bearer ${KEY}'`]);
  expect(report).toMatchObject(GREEN);
  expect(messagesOf(report)).toEqual([expect.stringContaining("reads a credential from TOKEN")]);
  expect(JSON.stringify(report) + shop.read("imported.drill.yaml")).not.toContain(KEY);
  expect(shop.scenarios("imported.drill.yaml")[0].steps).toMatchObject([
    { request: "GET /me", recorded: { status: 200, json: { key: "${{ env.TOKEN }}" } } },
  ]);
  expect(await shop.report(["verify"], { TOKEN: KEY })).toMatchObject(GREEN);
});

it("makes a green drill of a document's examples", async () => {
  const shop = new Shop({ "openapi.yaml": OPENAPI }, "openapi: openapi.yaml\n");
  const env = { TOKEN: KEY };
  const report = await shop.report(["import", "openapi.yaml", "-o", "api/shop.drill.yaml"], env);
  expect(report).toMatchObject(GREEN);
  expect(messagesOf(report)).toContain(
    "Left out DELETE /gifts/{id}: the document has no example of the path parameter id.",
  );
  expect(messagesOf(report)).toContain("PUT /gifts/a%20b?tag=x&tag=y was recorded as 404. Check that this is meant.");
  const create = { request: "POST /orders", json: { sku: "A1" }, recorded: { status: 201 } };
  expect(shop.scenarios("api/shop.drill.yaml")).toMatchObject([
    { name: "POST /orders", steps: [create] },
    {
      name: "GET /orders/{orderId}",
      steps: [create, { request: "GET /orders/${{ vars.orderId }}", recorded: { status: 200 } }],
    },
    { name: "PUT /gifts/{id} (small)", steps: [{ json: { size: 1 } }] },
    { name: "PUT /gifts/{id} (large)", steps: [{ json: { size: 9 } }] },
  ]);
  expect(await shop.report(["verify"], env)).toMatchObject(GREEN);
});

it("takes no object for an id, though it has the parameter's name", async () => {
  const schema = { properties: { tag: { properties: { name: { type: "string" } } } } };
  const paths = {
    "/tags": { post: { responses: { 201: { content: { "application/json": { schema } } } } } },
    "/tags/{tag}": { get: { parameters: [{ name: "tag", in: "path", example: "red" }] } },
  };
  const shop = new Shop({ "openapi.json": JSON.stringify({ openapi: "3.0.3", paths }) });
  expect(await shop.report(["import", "--no-record", "openapi.json"])).toMatchObject(GREEN);
  expect(shop.scenarios("imported.drill.yaml")[1].steps).toEqual([{ request: "GET /tags/red" }]);
});

const entry = (url, status = 200) => ({ request: { method: "GET", url }, response: { status } });
const har = (...entries) => ({ log: { entries } });

it("keeps the steps, and fails, when a HAR's visit does not replay", async () => {
  const visit = har(entry("https://shop.test/me"), entry("https://shop.test/a.css"), entry("https://ads.test/b"));
  const shop = new Shop();
  const options = { cwd: shop.root, input: JSON.stringify(visit), encoding: "utf8" };
  const report = JSON.parse(spawnSync(process.execPath, [CLI, "import", "-", "--json"], options).stdout);
  expect(report).toMatchObject({ exitCode: 1, findings: [{ rule: "mismatch" }], written: ["imported.drill.yaml"] });
  expect(messagesOf(report)).toContain("Left out 1 request to https://ads.test. Use --origin to take those.");
  expect(shop.scenarios("imported.drill.yaml")[0].steps).toEqual([{ request: "GET /me", expect: { status: 200 } }]);
});

it("says what a HAR file lacks, and what it left out", async () => {
  const post = (headers, postData?) => ({ request: { method: "POST", url: "http://a/up", headers, postData } });
  const params = [
    { name: "a", value: "{}", contentType: "application/json" },
    { name: "a", fileName: "p.png", contentType: "image/png" },
  ];
  const visit = har(
    post([{ name: "Content-Length", value: "9" }]),
    post([{ name: "Referer", value: "http://a/" }], { mimeType: "multipart/form-data", params }),
    entry("http://a/blocked", 0),
    entry("http://a/a.css"),
  );
  const shop = new Shop({ "visit.har": JSON.stringify(visit) });
  const notes = messagesOf(await shop.report(["import", "--no-record", "visit.har"]));
  const said = ["for scripts", "got no answer", "lacks the body of POST /up", "p.png is empty", "client: referer."];
  expect(notes.slice(0, -1)).toEqual(said.map((text) => expect.stringContaining(text)));
  expect(shop.scenarios("imported.drill.yaml")[0].steps[1].multipart.a).toEqual([
    { text: "{}", type: "application/json" },
    { file: "imported.files/p.png", type: "image/png" },
  ]);
});

it("leaves a recorded word alone that equals a password", async () => {
  const server = `import { createServer } from "node:http";
createServer((_, response) => response.end('{"password":"password","next":"password","hint":"a password"}'))
  .listen(process.env.PORT, "127.0.0.1");`;
  const shop = new Shop({ "server.mjs": server });
  const report = await shop.report(["import", "curl a/login -d password=password"]);
  expect(report).toMatchObject(GREEN);
  expect(messagesOf(report)).toContainEqual(expect.stringContaining("PASSWORD is also ordinary text in a recording"));
  expect(shop.scenarios("imported.drill.yaml")[0].steps[0].recorded.json).toEqual({
    password: "${{ env.PASSWORD }}",
    next: "password",
    hint: "a password",
  });
});

it("runs the commands in the manual", async () => {
  const manual = readFileSync(new URL("../../docs/capture.md", import.meta.url), "utf8");
  const commands = manual.match(/^firedrill import .*/gm);
  const shop = new Shop({ "visit.har": JSON.stringify(har(entry("http://localhost/"))), "openapi.yaml": OPENAPI });
  for (const command of commands) {
    const outcome = await shop.run(["import", "--no-record", ...split(command).slice(2)]);
    expect(outcome).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Wrote .*not recorded yet/s) });
  }
  expect(shop.drills).toHaveLength(4);
});

describe("bad input exits 2 and writes nothing", () => {
  const files = {
    "mine.drill.yaml": "mine",
    "notes.txt": "hello",
    "cut.har": '{"log":\n{"entries": [',
    "odd.har": JSON.stringify(har(entry("nowhere"))),
    "calls.sh": "curl a\ncurl b --frm x",
  };
  it.each([
    [["curl a", "-o", "mine.drill.yaml"], { message: "The file already exists." }],
    [["curl a", "-o", "../x.drill.yaml"], { message: expect.stringContaining("would not find") }],
    [["gone.har"], { message: "There is no file gone.har." }],
    [["notes.txt"], { message: expect.stringContaining("not a curl command"), file: "notes.txt" }],
    [["cut.har"], { file: "cut.har", line: 2 }],
    [["odd.har"], { message: expect.stringContaining("$.log.entries[0].request.url") }],
    [["calls.sh"], { file: "calls.sh", line: 2, next: 'Did you mean "--form"?' }],
  ])("%j", async (args, error) => {
    const shop = new Shop(files);
    expect(await shop.report(["import", ...args])).toMatchObject({ exitCode: 2, error });
    expect(shop.drills).toEqual(["mine.drill.yaml"]);
    expect(shop.read("mine.drill.yaml")).toBe("mine");
  });
});
