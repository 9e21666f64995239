import { describe, expect, it } from "vitest";
import { exchange, load, messages } from "./support.js";

const ORDERS = `openapi: 3.0.3
servers:
  - url: https://{region}.example.com/{version}/
    variables: { region: { default: eu }, version: { default: v1, enum: [v1, v2] } }
paths:
  /orders:
    get:
      parameters:
        - { name: limit, in: query, schema: { type: integer, maximum: 50 } }
        - { name: ids, in: query, schema: { type: array, items: { type: integer } } }
        - { name: sku, in: query, schema: { type: string } }
      responses:
        200:
          headers:
            X-Total: { required: true, schema: { type: integer } }
          content:
            application/json:
              schema: { type: array, items: { $ref: "#/components/schemas/Order" } }
    post:
      requestBody:
        required: true
        content:
          application/json: { schema: { $ref: "#/components/schemas/Order" } }
          application/x-www-form-urlencoded: { schema: { $ref: "#/components/schemas/Order" } }
      responses:
        201: { content: { application/json: { schema: { $ref: "#/components/schemas/Order" } } } }
        4XX: { content: { application/problem+json: { schema: { required: [title] } } } }
  /orders/{id}:
    parameters:
      - { name: id, in: path, required: true, schema: { type: integer } }
    get:
      responses:
        200: { content: { application/json: { schema: { $ref: "#/components/schemas/Order" } } } }
        default: { content: { text/*: { schema: { type: string, minLength: 3 } } } }
  /orders/latest:
    get: { responses: { 204: { description: none } } }
components:
  schemas:
    Order:
      type: object
      required:
        - id
        - total
        - card
      properties:
        id: { type: integer, readOnly: true }
        total:
          type: number
          multipleOf: 0.01
        card: { type: string, writeOnly: true }
`;
const lineOf = (text) => ORDERS.split("\n").findIndex((line) => line.includes(text)) + 1;
const order = { id: 1, total: 0.07 };
const counted = { headers: { "x-total": "2" } };
const problem = { headers: { "content-type": "application/problem+json; charset=utf-8" } };
const form = { "content-type": "application/x-www-form-urlencoded" };
const check = async (...args) => (await load(ORDERS)).check(exchange(...args));

describe("an exchange that keeps the contract", () => {
  it.each([
    ["GET /v1/orders?limit=5&ids=1&ids=2&sku=123", 200, [order], counted],
    ["GET /v2/orders/?ids=1", 200, [], counted],
    ["POST /v1/orders", 201, order, { json: { total: 1, card: "4" } }],
    ["POST /v1/orders", 201, order, { sent: "total=1.5&card=4", requestHeaders: form }],
    ["POST /v1/orders", 422, { title: "no" }, { ...problem, json: { total: "on purpose" } }],
    ["GET /v1/orders/latest", 204, undefined, {}],
    ["HEAD /v1/orders/1", 200, undefined, {}],
    ["GET /v1/orders/1", 200, '{"id":9007199254740993,"total":1}', {}],
    ["GET /v1/orders/1", 503, "down", { headers: { "content-type": "text/plain" } }],
    ["GET /v1/nowhere", 404, "no", {}],
    ["GET /orders", 404, "no", {}],
    ["DELETE /v1/orders", 405, undefined, {}],
    ["OPTIONS /v1/orders", 204, undefined, { requestHeaders: { "access-control-request-method": "POST" } }],
  ])("%s → %i", async (...args) => expect(await check(...args)).toEqual([]));
});

describe("a violation names the field and the line", () => {
  it.each([
    [["GET /v1/orders/1", 200, { id: 1 }], "GET /orders/{id} answered 200: $.total is missing", "- total"],
    [["GET /v1/orders/1", 200, { id: 1, total: "2" }], '$.total is "2", but must be a number', "type: number"],
    [["GET /v1/orders/1", 200, { ...order, card: "4" }], "$.card is writeOnly", "writeOnly"],
    [["GET /v1/orders/1", 200, "{"], "the body is not sound JSON", "200: { content"],
    [["GET /v1/orders/1", 200], "it has no body, but the document promises application/json", "200: { content"],
    [["GET /v1/orders/1", 500, "no", { headers: { "content-type": "text/html" } }], "fewer than 3", "default: { c"],
    [["GET /v1/orders/x", 200, order], 'the path parameter id is "x", but must be an integer', "name: id,"],
    [["GET /v1/orders", 200, []], "the header x-total is missing", "X-Total"],
    [["GET /v1/orders", 200, [], { headers: { "x-total": "many" } }], 'x-total is "many"', "X-Total"],
    [["GET /v1/orders?limit=51", 200, [], counted], "the query parameter limit is 51, but must be <= 50", "limit"],
    [["GET /v1/orders?ids=1,2", 200, [], counted], 'ids[0] is "1,2"', "name: ids"],
    [["GET /v1/orders?ids=1&ids=b", 200, [], counted], 'ids[1] is "b"', "name: ids"],
    [["GET /v1/orders", 200, [{ id: 1 }, { id: 2 }], counted], "required (and in 1 more item)", "- total"],
    [["GET /v1/orders", 503, {}], "GET /orders answered 503, but the document lists only 200", "responses:"],
    [["POST /v1/orders", 201, order, { json: { total: 1 } }], "the document forbids: $.card is missing", "- card"],
    [["POST /v1/orders", 201, order], "the body is missing", "requestBody"],
    [["POST /v1/orders", 201, order, { sent: "total=x&card=4", requestHeaders: form }], '"x"', "type: number"],
    [["POST /v1/orders", 400, { title: "x" }], "the content type is application/json, but", "4XX"],
    [["POST /v1/orders", 400, {}, problem], "$.title is missing", "4XX"],
    [["PUT /v1/orders?key=1", 200], "PUT /v1/orders answered 200, but the document has no such operation", "paths:"],
  ])("%j", async (args, message, line) => {
    expect(await check(...args)).toMatchObject([
      {
        message: expect.stringContaining(message),
        severity: "error",
        at: { file: "openapi.yaml", line: lineOf(line) },
      },
    ]);
  });
});

it("warns about a missing prefix, and still judges the answer", async () => {
  expect(await check("GET /orders/1", 200, { id: 1 })).toMatchObject([
    { severity: "warning", message: "GET /orders/{id} answered 200 without the prefix /v1." },
    { severity: "error" },
  ]);
});

it("tells which requests it documents, and which statuses were reached", async () => {
  const contract = await load(ORDERS);
  expect(contract.documents({ method: "GET", path: "/v1/orders/7?x=1" })).toBe(true);
  expect(contract.documents({ method: "GET", path: "/health" })).toBe(false);
  const sent = [
    exchange("POST /v1/orders", 409, { title: "x" }, problem),
    { ...exchange("GET /v1/orders", 200), answer: { status: null, ms: 1, why: "timeout", detail: "" } },
  ];
  expect(contract.coverage(sent)).toEqual([
    { operation: "GET /orders", reached: [], missed: ["200"] },
    { operation: "POST /orders", reached: ["4XX"], missed: ["201"] },
    { operation: "GET /orders/{id}", reached: [], missed: ["200", "default"] },
    { operation: "GET /orders/latest", reached: [], missed: ["204"] },
  ]);
});

it("reads Swagger 2.0", async () => {
  const contract = await load(`swagger: 2.0
basePath: /api
produces: [application/json]
paths:
  /pets:
    post:
      parameters:
        - { name: pet, in: body, required: true, schema: { $ref: "#/definitions/Pet" } }
        - { name: tags, in: query, required: true, type: array, collectionFormat: pipes, items: { type: integer } }
      responses:
        200: { schema: { $ref: "#/definitions/Pet" }, headers: { X-Left: { type: integer } } }
definitions:
  Pet:
    properties:
      age: { type: integer, minimum: 0, exclusiveMinimum: true, x-nullable: true }
`);
  expect(contract.check(exchange("POST /api/pets?tags=1|2", 200, { age: null }, { json: { age: 1 } }))).toEqual([]);
  const bad = exchange("POST /api/pets", 200, { age: 0 }, { json: { age: "1" }, headers: { "x-left": "x" } });
  expect(messages(contract.check(bad))).toEqual([
    expect.stringContaining("the query parameter tags is missing"),
    expect.stringContaining('$.age is "1", but must be an integer or null'),
    expect.stringContaining('the header x-left is "x"'),
    expect.stringContaining("$.age is 0, but must be > 0"),
  ]);
});
