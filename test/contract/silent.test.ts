/** What a document may have meant to forbid is checked, or else reported. */
import { expect, it } from "vitest";
import { exchange, judge, load, ref, said } from "./support.js";

const V = "3.0.3";
const having = (operation, head = { openapi: V }) =>
  load({ ...head, paths: { "/it": { post: { responses: { 200: {} }, ...operation } } } });
const SWAGGER = { swagger: "2.0" };

it.each([
  [String.raw`\A[a-z]+\z`, "abc", "Aabcz"],
  [String.raw`^[\p{L}\_]+$`, "é_", "p{L}"],
  [String.raw`^[^\p{Cc}\@]+$`, "pC", "\u0001"],
  [String.raw`^[\w-.]\Z`, "-", "-Z"],
  [String.raw`^\\A\-{$`, "\\A-{", "A-{"],
])("reads the pattern %s as its language means it", async (pattern, good, bad) => {
  expect(await judge(V, { pattern }, good)).toEqual([]);
  expect(said(await judge(V, { pattern }, bad))).toEqual([expect.stringMatching(/^error: .*must match pattern/s)]);
});

it.each(["^[[:alpha:]]+$", String.raw`^\p{Alnum}+$`, String.raw`^\h+$`])("does not guess at %s", async (pattern) => {
  expect(said(await judge(V, { pattern }, "abc"))).toEqual([
    "warning: the body has a pattern that JavaScript cannot read or check.",
  ]);
});

it.each([
  [{ format: "byte" }, "YWJj\r\nYQ==", "!!!\nYQ=="],
  [{ format: "float" }, 3.4e38, 1e300],
  [{ type: "string", format: "int64" }, "-9223372036854775808", "9223372036854775808"],
  [{ type: "string", format: "uint64" }, "18446744073709551615", "ten"],
])("holds a value to %j", async (schema, good, bad) => {
  expect(await judge(V, schema, good)).toEqual([]);
  expect(said(await judge(V, schema, bad))).toEqual([expect.stringMatching(/^error: .*must have the format/s)]);
});

it.each([
  ["required", "id"],
  ["properties", [{ id: { type: "string" } }]],
  ["allOf", "#/components/schemas/A"],
  ["type", { name: "string" }],
  ["$ref", 5],
  ["discriminator", { property: "kind" }],
])("warns of a %s that can do nothing", async (key, value) => {
  expect(said(await judge(V, { [key]: value }, {}))).toEqual([
    expect.stringContaining(`warning: the body has the keyword "${key}", which is not `),
  ]);
});

const text = { type: "string" };
const json = (media) => ({ content: { "application/json": media } });

it.each([
  ["schema", { responses: { 200: { schema: text } } }],
  ["type", { responses: { 200: json(text) } }],
  ["schema", { requestBody: { schema: text } }],
  ["type", { parameters: [{ name: "a", in: "query", type: "integer" }] }],
  ["content", { responses: { 200: json({ schema: text }) } }, SWAGGER],
])("warns of a %s that stands in the wrong place (%#)", async (key, operation, head?) => {
  const violations = (await having(operation, head)).check(exchange("POST /it?a=x", 200, {}, { json: {} }));
  expect(said(violations)).toEqual([
    expect.stringMatching(`^warning: .* is not checked, since "${key}" has no effect`),
  ]);
});

it("holds 2.0's form fields to a form, unless the operation consumes the type that was sent", async () => {
  const parameters = [{ name: "a", in: "formData", type: "integer" }];
  const sent = exchange("POST /it", 200, undefined, { json: { a: "x" } });
  expect(said((await having({ parameters }, SWAGGER)).check(sent))).toEqual([
    "error: the content type is application/json, but must be that of a form.",
  ]);
  expect(said((await having({ parameters, consumes: ["application/json"] }, SWAGGER)).check(sent))).toEqual([
    "warning: the fields of the application/json body are not checked.",
  ]);
});

it("checks every item of a list that is sent with and without brackets", async () => {
  const contract = await having({ parameters: [{ name: "a", in: "query", schema: { items: { type: "integer" } } }] });
  expect(said(contract.check(exchange("POST /it?a=1&a[]=x", 200)))).toEqual([
    'error: the query parameter a[1] is "x", but must be an integer.',
  ]);
});

it("lets a download be a file of JSON", async () => {
  const content = { "*/*": { schema: { type: "string", format: "binary" } } };
  expect((await having({ responses: { 200: { content } } })).check(exchange("POST /it", 200, { a: 1 }))).toEqual([]);
});

it("finishes a deep tree whose alternatives all lead on to the same schema", async () => {
  const Node = { oneOf: ["and", "or", "not"].map((op) => ({ properties: { op: { enum: [op] }, of: ref("Node") } })) };
  const tree = (leaf) => Array.from({ length: 40 }).reduce((of) => ({ op: "not", of }), { op: leaf });
  expect(await judge(V, ref("Node"), tree("or"), { Node })).toEqual([]);
  expect(said(await judge(V, ref("Node"), tree("xor"), { Node }))).toEqual([expect.stringContaining('op is "xor"')]);
});
