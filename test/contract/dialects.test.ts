import { describe, expect, it } from "vitest";
import { findLoosening } from "../../src/contract/index.js";
import { answering, exchange, judge, load, ref, said } from "./support.js";

const draft = (number) => `http://json-schema.org/draft-0${number}/schema#`;
const dated = (date) => `https://json-schema.org/draft/${date}/schema`;
const isValid = async (...args) => (await judge(...args)).every(({ severity }) => severity === "warning");

describe("references", () => {
  const Money = { $id: "https://shop.test/money", type: "integer" };
  const order = (reference, more = {}) => ({
    $id: "https://shop.test/order",
    properties: { total: { $ref: reference } },
    ...more,
  });
  const integer = { type: "integer" };

  it.each([
    ["by a relative $id", order("money"), {}],
    ["by a pointer into its own resource", order("#/$defs/sum", { $defs: { sum: integer } }), {}],
    ["by its own resource's anchor", order("#sum", { $defs: { sum: { ...integer, $anchor: "sum" } } }), {}],
    ["by a URN", order("urn:shop:sum", { $defs: { sum: { ...integer, $id: "urn:shop:sum" } } }), {}],
    ["into its file, in spite of an $id", order(ref("Money").$ref), {}],
    ["to a file, in spite of an $id", order("sum.json"), { "sum.json": integer }],
    [
      "to the $id of a file that is opened later",
      order("sum", { $defs: { copy: { $ref: "copy.json" } } }),
      { "copy.json": { ...integer, $id: "https://shop.test/sum" } },
    ],
    [
      "to a draft 4 anchor",
      { $ref: "old.json" },
      {
        "old.json": {
          $schema: draft(4),
          properties: { total: { $ref: "#sum" } },
          definitions: { a: { id: "#sum", ...integer } },
        },
      },
    ],
  ])("lead %s", async (_, Order, files) => {
    const schemas = { Order, Money, Other: { $anchor: "sum", type: "string" } };
    expect(await judge("3.1.0", ref("Order"), { total: 1 }, schemas, files)).toEqual([]);
    expect(said(await judge("3.1.0", ref("Order"), { total: "1" }, schemas, files))).toEqual([
      'error: $.total is "1", but must be an integer.',
    ]);
  });

  it("name the address that a relative one stands for, when there is nothing at it", async () => {
    await expect(load(answering("3.1.0", order("tax")))).rejects.toThrow("https://shop.test/tax, which is remote");
  });

  it("take a $dynamicRef to the outermost anchor", async () => {
    const schemas = {
      Page: { $id: "page", items: { $dynamicRef: "#row" }, $defs: { row: { $dynamicAnchor: "row" } } },
      Counts: { $id: "counts", $ref: "page", $defs: { row: { $dynamicAnchor: "row", type: "integer" } } },
    };
    expect(await judge("3.1.0", ref("Page"), ["a"], schemas)).toEqual([]);
    expect(said(await judge("3.1.0", ref("Counts"), [1, "a"], schemas))).toEqual([
      'error: $[1] is "a", but must be an integer.',
    ]);
  });

  it("take a $recursiveRef to the outermost root", async () => {
    const root = { $schema: dated("2019-09"), $recursiveAnchor: true };
    const schemas = {
      Node: { ...root, $id: "node", properties: { next: { $recursiveRef: "#" } } },
      Named: { ...root, $id: "named", $ref: "node", required: ["name"] },
    };
    expect(said(await judge("3.1.0", ref("Named"), { name: "a", next: {} }, schemas))).toEqual([
      "error: $.next.name is missing, but it is required.",
    ]);
  });
});

it.each([
  [draft(3), { properties: { sku: { required: true } } }, { sku: 1 }, {}],
  [draft(3), { type: ["string", { minimum: 5 }], disallow: "null" }, 6, 4],
  [draft(3), { extends: { divisibleBy: 4 } }, 8, 6],
  [draft(4), { dependencies: { card: ["expiry"] } }, { card: 1, expiry: 2 }, { card: 1 }],
  [draft(4), { const: 1, maximum: 3, exclusiveMaximum: true }, 2, 3],
  [draft(7), { dependencies: { card: { required: ["expiry"] } } }, {}, { card: 1 }],
  [draft(7), { ...ref("Text"), maxLength: 1 }, "long", 1],
  [dated("2019-09"), { contains: { const: 1 }, items: [true], unevaluatedItems: false }, [1], [2, 1]],
  [dated("2020-12"), { contains: { const: 1 }, prefixItems: [true], unevaluatedItems: false }, [2, 1], [1, 2]],
  [dated("2020-12"), { multipleOf: 0.01 }, 19.99, 19.99000000001],
  [dated("2020-12"), { enum: [{ a: 1, valueOf: 2 }] }, { valueOf: 2, a: 1 }, { a: 1, valueOf: 3 }],
  [
    dated("2020-12"),
    { uniqueItems: true },
    [{ toString: 1 }, { toString: 2 }],
    [
      { a: 1, b: 2 },
      { b: 2, a: 1 },
    ],
  ],
  [dated("2020-12"), { properties: { gone: { enum: [] } } }, {}, { gone: null }],
])("in %s, %j allows %j and forbids %j", async (dialect, schema, good, bad) => {
  const schemas = { Text: { type: "string" } };
  expect(await isValid("3.1.0", { $schema: dialect, ...schema }, good, schemas)).toBe(true);
  expect(await isValid("3.1.0", { $schema: dialect, ...schema }, bad, schemas)).toBe(false);
  const contract = await load({ ...answering("3.1.0", schema, schemas), jsonSchemaDialect: dialect });
  const errors = (body) =>
    contract.check(exchange("GET /it", 200, JSON.stringify(body))).filter((one) => one.severity === "error");
  expect([errors(good).length, errors(bad).length]).toEqual([0, 1]);
});

it("enforces a format in OpenAPI's dialects, and only warns in plain 2020-12", async () => {
  expect(said(await judge("3.1.0", { format: "email" }, "x"))).toEqual([
    'error: the body is "x", but must have the format email.',
  ]);
  expect(said(await judge("3.1.0", { $schema: dated("2020-12"), format: "email" }, "x"))).toEqual([
    "warning: the body does not have the format email, which draft 2020-12 does not enforce.",
  ]);
  expect(await judge("3.0.3", { format: "url" }, "http://127.0.0.1:3000/a")).toEqual([]);
  expect(await isValid("3.0.3", { format: "uint8" }, 256)).toBe(false);
});

it("heeds the vocabularies of a meta-schema that the document holds", async () => {
  const $vocabulary = { "https://json-schema.org/draft/2020-12/vocab/applicator": true };
  const schemas = { Meta: { $id: "https://shop.test/meta", $schema: dated("2020-12"), $vocabulary } };
  const schema = { $schema: "https://shop.test/meta", minProperties: 2, properties: { a: false } };
  expect(said(await judge("3.1.0", schema, { a: 1 }, schemas))).toEqual([
    'warning: the body has the keyword "minProperties", which is not checked.',
    "error: $.a is not allowed.",
  ]);
});

it("takes no $schema at the top of the document for a dialect", async () => {
  const contract = await load({
    $schema: "https://spec.openapis.org/oas/3.1/schema/latest",
    ...answering("3.1.0", {}),
  });
  expect(contract.check(exchange("GET /it", 200, {}))).toEqual([]);
});

describe("what is not checked gets a warning", () => {
  const unreadable = { pattern: "a++" };
  it.each([
    [{ maxlength: 1 }, "long", 'the keyword "maxlength"'],
    [{ not: { type: "integer", minimun: 1 } }, "a", 'the keyword "minimun"'],
    [{ contentSchema: { type: "object" } }, "[]", 'the keyword "contentSchema"'],
    [{ dependencies: { a: ["b"] } }, { a: 1 }, 'the keyword "dependencies"'],
    [{ $schema: "https://shop.test/ours" }, 1, "unknown dialect https://shop.test/ours"],
    [{ properties: { a: { format: "iban" }, b: { format: "iban" } } }, { a: "1", b: "2" }, 'the format "iban"'],
    [{ properties: { a: { required: true } } }, {}, "required: true on a property has no effect"],
    [{ not: unreadable }, "b", "cannot read"],
    [{ oneOf: [unreadable, { type: "string" }] }, "b", "cannot read"],
    [{ if: unreadable, else: true, ...JSON.parse('{ "then": false }') }, "b", "cannot read"],
    [{ propertyNames: unreadable }, { b: 1 }, "cannot read"],
    [{ patternProperties: { "a++": {} }, additionalProperties: false }, { a: 1 }, "cannot read"],
  ])("%j", async (schema, body, text) => {
    expect(await judge("3.1.0", schema, body)).toMatchObject([
      { severity: "warning", message: expect.stringContaining(text) },
    ]);
  });

  it("with the keyword that was meant, and not for prose or extensions", async () => {
    expect(await judge("3.0.3", { maxlength: 1 }, "a")).toMatchObject([{ next: 'Did you mean "maxLength"?' }]);
    expect(await judge("3.0.3", { title: "a", example: 1, deprecated: true, "x-owner": "b" }, "a")).toEqual([]);
  });
});

it("counts a dialect that drops a keyword as a loosening", async () => {
  const schema = { type: "string", format: "email" };
  const [base, branch] = await Promise.all(
    [schema, { ...schema, $schema: dated("2020-12") }].map((one) => load(answering("3.1.0", one))),
  );
  expect(findLoosening(base, branch)).toMatchObject([
    { what: expect.stringContaining('format changed from "email" to none') },
  ]);
});
