import { describe, expect, it } from "vitest";
import { findLoosening } from "../../src/contract/index.js";
import { answering, load, ref } from "./support.js";

const whats = async (base, branch) => findLoosening(await load(base), await load(branch)).map(({ what }) => what);
const field = (schema, version = "3.1.0", schemas = {}) =>
  answering(version, { type: "object", properties: { a: schema } }, schemas);
const text = { type: "string" };
const object = (properties, rest = {}) => ({ type: "object", properties, ...rest });
const tagged = (kind, rest = {}) => object({ kind: { const: kind }, ...rest }, { required: ["kind"] });
const nest = (leaf) => object({ b: object({ c: leaf }) });

describe("a response's schema", () => {
  it.each([
    [text, { type: ["string", "integer"] }, "$.a was a string, and is now a string or an integer"],
    [text, {}, "$.a was a string, and is now anything"],
    [{ type: "integer" }, { type: "number" }, "$.a was an integer, and is now a number"],
    [text, { anyOf: [text, { type: "null" }] }, "$.a may now be null"],
    [{ enum: ["x"] }, { enum: ["y", "x"] }, '$.a may now be "y"'],
    [{ ...text, const: "x" }, text, "$.a is no longer held to a list of values"],
    [{ ...text, maxLength: 3 }, { ...text, maxLength: 4 }, "$.a has maxLength changed from 3 to 4"],
    [{ ...text, format: "uuid" }, text, '$.a has format changed from "uuid" to none'],
    [{ exclusiveMinimum: 0 }, { minimum: 0 }, "$.a has exclusiveMinimum changed from 0 to none"],
    [{ not: text }, {}, '$.a has its "not" changed from a rule to none'],
    [object({ b: text }, { required: ["b"] }), object({ b: text }), "$.a.b is no longer required"],
    [object({ b: text }, { required: ["b"] }), object({}), "$.a.b was removed"],
    [object({ b: text }), object({ b: { ...text, writeOnly: true } }), "$.a.b is now writeOnly"],
    [{ additionalProperties: false }, {}, "$.a.* was not allowed, and is now anything"],
    [{ type: "array", items: text }, { type: "array" }, "$.a[*] was a string, and is now anything"],
    [{ oneOf: [tagged("x")] }, { oneOf: [tagged("x"), tagged("y")] }, '$.a.kind may now be "y"'],
    [
      { oneOf: [tagged("x", { b: text }), tagged("y", { b: { type: "integer" } })] },
      { oneOf: [tagged("y", { b: { type: "number" } }), tagged("x", { b: text })] },
      "$.a.b was an integer, and is now a number",
    ],
  ])("is loosened from %j to %j", async (before, after, what) => {
    expect(await whats(field(before), field(after))).toEqual([`GET /it, response 200: ${what}`]);
  });

  it.each([
    [text, { ...text, description: "new", maxLength: 3, examples: ["x"] }],
    [{ type: "number" }, { type: "integer" }],
    [{ type: ["string", "null"] }, { oneOf: [{ type: "null" }, text] }],
    [{ anyOf: [{ type: "null" }, text] }, { type: ["string", "null"] }],
    [{ enum: ["x", "y"] }, { oneOf: [{ const: "y" }, { const: "x" }] }],
    [{ oneOf: [{ const: "y" }, { const: "x" }] }, { ...text, enum: ["x", "y"] }],
    [{ minimum: 0 }, { exclusiveMinimum: 0 }],
    [object({ b: text }), object({ c: text, b: text }, { required: ["c"] })],
    [object({ b: text }, { required: ["b"] }), { allOf: [object({ b: ref("Text") }), { required: ["b"] }] }],
    [{ not: text }, { not: ref("Text") }],
    [{ anyOf: [nest(text), nest({ type: "integer" })] }, { anyOf: [nest({ type: "integer" }), nest(text)] }],
  ])("is not loosened from %j to %j", async (before, after) => {
    expect(await whats(field(before), field(after, "3.1.0", { Text: text }))).toEqual([]);
  });

  it("is read in its own version", async () => {
    const schemas = { Text: text };
    const old = field({ ...text, nullable: true }, "3.0.3");
    expect(await whats(old, field({ type: ["null", "string"] }))).toEqual([]);
    expect(await whats(field(text, "2.0"), field(text))).toEqual([]);
    expect(await whats(field(text), field({ nullable: true, allOf: [ref("Text")] }, "3.0.3", schemas))).toEqual([
      "GET /it, response 200: $.a may now be null",
    ]);
  });

  it("is reported once when it is recursive", async () => {
    const tree = (required) =>
      answering("3.0.3", ref("Node"), { Node: object({ id: text, kids: { items: ref("Node") } }, { required }) });
    expect(await whats(tree(["id"]), tree([]))).toEqual(["GET /it, response 200: $.id is no longer required"]);
  });
});

const ORDERS = `openapi: 3.0.3
servers: [{ url: /v1 }]
paths:
  /orders/{id}:
    put:
      parameters:
        - { name: id, in: path, required: true, schema: { type: string } }
        - { name: dry, in: query, schema: { type: boolean } }
      requestBody:
        content:
          application/json: { schema: { properties: { size: { enum: [s, m] } } } }
      responses:
        200:
          headers: { ETag: { required: true } }
          content: { text/csv: {} }
        404: { description: none }
`;

it.each([
  ["put:", "post:", " was removed", 3],
  ["/v1", "/v2", " is no longer served under /v1", 5],
  ["404:", "410:", ": the status 404 was removed", 12],
  ["{ required: true }", "{}", ", response 200: the header etag is no longer required", 14],
  ["ETag", "Age", ", response 200: the header etag was removed", 13],
  ["text/csv", "'*/*'", ", response 200: the content type text/csv was removed", 15],
  ["in: query,", "in: query, required: true,", ", request: the query parameter dry is now required", 8],
  ["name: dry", "name: wet", ", request: the query parameter dry was removed", 5],
  ["[s, m]", "[s]", ', request: $.size may no longer be "m"', 11],
  ["{ properties", "{ required: [size], properties", ", request: $.size is now required", 11],
  ["requestBody:", "requestBody:\n        required: true", ", request: the body is now required", 9],
])("finds %s changed to %s", async (from, to, what, line) => {
  expect(findLoosening(await load(ORDERS), await load(ORDERS.replace(from, to)))).toEqual([
    { what: `PUT /orders/{id}${what}`, at: { file: "openapi.yaml", line } },
  ]);
});

it.each([
  ORDERS.replace("{id}", "{key}").replace("name: id", "name: key"),
  ORDERS.replace("[s, m]", "[l, m, s]").replace("{ properties", "{ type: object, properties"),
  ORDERS.replace("[{ url: /v1 }]", "[]").replace("/orders", "/v1/orders"),
  `${ORDERS}        503: { description: down }\n    get: { responses: { 200: {} } }\n`,
])("finds nothing where callers lose nothing (%#)", async (branch) => {
  expect(await whats(ORDERS, branch)).toEqual([]);
});
