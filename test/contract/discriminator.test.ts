import { describe, expect, it } from "vitest";
import { findLoosening } from "../../src/contract/index.js";
import { answering, judge, load, ref, said } from "./support.js";

const NO_BRAND = ["error: $.brand is missing, but it is required."];
const [Card, Bank] = [{ required: ["brand"] }, { properties: { iban: { type: "string" } } }];
const by = (more = {}) => ({ discriminator: { propertyName: "kind", ...more } });

describe("beside alternatives", () => {
  const files = { "schemas/Card.yaml": Card, "schemas/Bank.yaml": Bank };
  const inFiles = [{ $ref: "schemas/Card.yaml" }, { $ref: "schemas/Bank.yaml" }];
  const oneOf = [ref("Card"), ref("Bank")];
  const check = async (schema, body, more = {}) =>
    said(await judge("3.0.3", schema, body, { Card, Bank, ...more }, files));

  it.each([
    ["a component's name", "Card", { oneOf, ...by() }],
    ["a mapping to a name", "card", { anyOf: oneOf, ...by({ mapping: { card: "Card" } }) }],
    ["a mapping over a name", "Bank", { oneOf, ...by({ mapping: { Bank: "Card" } }) }],
    ["another spelling of a path", "card", { oneOf: inFiles, ...by({ mapping: { card: "./schemas/Card.yaml" } }) }],
    ["a file's name", "Card", { oneOf: inFiles, ...by() }],
    ["a number", 1, { oneOf, ...by({ mapping: { 1: "Card" } }) }],
    ["a wrapper", "card", { oneOf: [{ allOf: [ref("Card")] }, ref("Bank")], ...by({ mapping: { card: "Card" } }) }],
    ["the default, for another value", "cash", { oneOf, ...by({ defaultMapping: "Card" }) }],
    ["the default, for none", undefined, { oneOf, ...by({ defaultMapping: "Card" }) }],
  ])("picks by %s", async (_, kind, schema) => {
    expect(await check(schema, { kind, brand: "a" })).toEqual([]);
    expect(await check(schema, { kind })).toEqual(NO_BRAND);
  });

  it("refuses a value that names no alternative, unless one lists it or has no name", async () => {
    expect(await check({ oneOf, ...by() }, { kind: "cash" })).toEqual([
      'error: $.kind is "cash", but must name an alternative of its discriminator.',
    ]);
    expect(
      await check({ oneOf, ...by() }, { kind: "cash" }, { Bank: { properties: { kind: { enum: ["cash"] } } } }),
    ).toEqual([]);
    expect(await check({ oneOf: [ref("Card"), {}], ...by() }, { kind: "cash" })).toEqual([]);
  });

  it("warns where the case differs, there is no value, or the mapping leads nowhere", async () => {
    expect(await check({ oneOf, ...by() }, { kind: "bank" })).toEqual([
      'warning: $.kind is "bank", but names an alternative only if case is ignored.',
    ]);
    expect(await check({ oneOf, ...by() }, {})).toEqual([
      "warning: $.kind holds no value for its discriminator to go by.",
    ]);
    expect(await check({ oneOf, ...by({ mapping: { a: "Gone" } }) }, { kind: "a" })).toEqual([
      "warning: the body is mapped to Gone, which is not in the document and is not checked.",
    ]);
  });
});

describe("on a parent", () => {
  const family = (more = {}, card = Card) => ({
    Payment: { required: ["kind"], properties: { kind: { type: "string" } }, ...by(more) },
    Card: { allOf: [ref("Payment"), card] },
    Bank: { allOf: [ref("Payment"), Bank] },
    Debit: { allOf: [ref("Card")] },
    Stranger: { required: ["other"] },
  });

  it.each([
    ["Card", ref("Payment"), {}],
    ["Debit", ref("Payment"), {}],
    ["card", ref("Payment"), { mapping: { card: ref("Card").$ref } }],
    ["Card", { allOf: [ref("Payment"), { description: "a" }] }, {}],
    ["Card", { oneOf: [ref("Card"), ref("Bank")] }, {}],
  ])("holds a %s in %j to its subtype", async (kind, schema, more) => {
    expect(await judge("3.0.3", schema, { kind, brand: "a" }, family(more))).toEqual([]);
    expect(said(await judge("3.0.3", schema, { kind }, family(more)))).toEqual(NO_BRAND);
  });

  it("does so in Swagger 2.0", async () => {
    const parent = { $ref: "#/definitions/Payment" };
    const definitions = { Payment: { discriminator: "kind" }, Card: { allOf: [parent, Card] } };
    expect(said(await judge("2.0", parent, { kind: "Card" }, definitions))).toEqual(NO_BRAND);
  });

  it("allows the parent's own name, and warns of one that is no subtype", async () => {
    expect(await judge("3.0.3", ref("Payment"), { kind: "Payment" }, family())).toEqual([]);
    expect(said(await judge("3.0.3", ref("Payment"), { kind: "Stranger" }, family()))).toEqual([
      "warning: $.kind names no subtype, so none is checked.",
    ]);
  });

  it("lets a closed subtype have its parent's properties", async () => {
    const schemas = { ...family(), Card: { allOf: [ref("Payment")], unevaluatedProperties: false } };
    expect(said(await judge("3.1.0", ref("Payment"), { kind: "Card", more: 1 }, schemas))).toEqual([
      "error: $.more is not allowed.",
    ]);
  });

  it("shows a loosened or a lost subtype to the guard", async () => {
    const changes = async (schemas, schema = ref("Payment")) => {
      const [base, branch] = await Promise.all([family(), schemas].map((one) => load(answering("3.0.3", schema, one))));
      return findLoosening(base, branch).map(({ what }) => what.replace("GET /it, response 200: ", ""));
    };
    expect(await changes(family())).toEqual([]);
    expect(await changes(family({}, {}))).toContain("$.brand is no longer required");
    expect(await changes({ ...family(), Debit: undefined })).toContain("the body no longer has the subtype Debit");
    expect(await changes(family({}, {}), ref("Bank"))).toEqual([]);
  });
});
