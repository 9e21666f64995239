import { Ajv2020 } from "ajv/dist/2020.js";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { findLoosening } from "../../src/contract/index.js";
import { answering, exchange, judge, load, messages, ref } from "./support.js";

const Pet = { type: "object", required: ["name"] };

describe("null", () => {
  it("is allowed in each version's own spelling", async () => {
    expect(await judge("3.0.3", { type: "string", nullable: true }, null)).toEqual([]);
    expect(await judge("3.1.0", { type: ["string", "null"] }, null)).toEqual([]);
    expect(await judge("3.0.3", { type: ["string", "null"] }, null)).toEqual([]);
    expect(await judge("3.0.3", { type: "string" }, null)).toMatchObject([{ severity: "error" }]);
  });

  it("is refused under nullable in 3.1, with the reason", async () => {
    expect(await judge("3.1.0", { type: "string", nullable: true }, null)).toMatchObject([
      { severity: "error", message: expect.stringContaining("nullable has no effect in OpenAPI 3.1") },
    ]);
  });

  it.each([{ allOf: [ref("Pet")] }, ref("Pet"), { type: "string", enum: ["a"] }])("warns beside %j", async (rest) => {
    expect(await judge("3.0.3", { nullable: true, ...rest }, null, { Pet })).toMatchObject([{ severity: "warning" }]);
    expect(await judge("3.0.3", { nullable: true, ...rest }, {}, { Pet })).toMatchObject([{ severity: "error" }]);
  });
});

describe("a $ref", () => {
  it.each(["3.0.3", "3.1.0"])("may be recursive and have siblings in %s", async (version) => {
    const Node = { required: ["id"], properties: { children: { items: { ...ref("Node"), description: "x" } } } };
    const tree = { id: 1, children: [{ id: 2, children: [{}] }] };
    expect(messages(await judge(version, ref("Node"), tree, { Node }))).toEqual([
      "GET /it answered 200: $.children[0].children[0].id is missing, but it is required.",
    ]);
  });

  it("has its siblings ignored in 3.0 and applied in 3.1", async () => {
    const [schema, schemas] = [{ ...ref("Name"), maxLength: 3 }, { Name: { type: "string" } }];
    expect(await judge("3.0.3", schema, "long", schemas)).toMatchObject([
      { severity: "warning", message: expect.stringContaining("ignored beside $ref") },
    ]);
    expect(await judge("3.0.3", schema, "ok", schemas)).toEqual([]);
    expect(await judge("3.1.0", schema, "long", schemas)).toMatchObject([{ severity: "error" }]);
  });

  it("may name an $anchor", async () => {
    expect(await judge("3.1.0", { $ref: "#pet" }, {}, { Pet: { ...Pet, $anchor: "pet" } })).toHaveLength(1);
  });
});

describe("alternatives", () => {
  const kind = (name, field) => ({ properties: { kind: { enum: [name] } }, required: [field] });

  it("are explained by the one that was meant", async () => {
    const schema = { oneOf: [{ type: "string" }, kind("cat", "kind"), kind("dog", "barks")] };
    expect(messages(await judge("3.0.3", schema, { kind: "dog" }))).toEqual([expect.stringContaining("$.barks")]);
  });

  it("follow a discriminator, also where children take in their parent", async () => {
    const discriminator = { propertyName: "kind", mapping: { dog: ref("Dog").$ref } };
    const schemas = {
      Pet: { oneOf: [ref("Cat"), ref("Dog")], discriminator },
      Cat: { allOf: [ref("Pet")] },
      Dog: { allOf: [ref("Pet"), { required: ["barks"] }] },
    };
    expect(await judge("3.0.3", ref("Pet"), { kind: "dog", barks: true }, schemas)).toEqual([]);
    expect(await judge("3.0.3", ref("Pet"), { kind: "dog" }, schemas)).toHaveLength(1);
  });
});

it("checks formats that it knows, and patterns that it can read", async () => {
  expect(await judge("3.0.3", { format: "date-time" }, "2030-01-02 later")).toMatchObject([{ severity: "error" }]);
  expect(await judge("3.0.3", { format: "our-own" }, "x")).toMatchObject([{ severity: "warning" }]);
  expect(await judge("3.0.3", { pattern: "^[\\w\\_]+$" }, "-")).toMatchObject([{ severity: "error" }]);
  expect(await judge("3.0.3", { pattern: "a++" }, "x")).toMatchObject([{ severity: "warning" }]);
});

it("takes no inherited name for a property", async () => {
  expect(await judge("3.0.3", { required: ["constructor"] }, {})).toHaveLength(1);
  expect(await judge("3.0.3", { properties: {}, additionalProperties: false }, { toString: 1 })).toHaveLength(1);
});

describe("on generated schemas", () => {
  const name = fc.constantFrom("a", "b");
  const scalar = fc.constantFrom(null, true, 0, 1, 1.5, "", "a");
  const small = { maxLength: 2, maxKeys: 2 };
  const { value, schema } = fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 2 }, scalar, fc.array(tie("value"), small), fc.dictionary(name, tie("value"), small)),
    leaf: fc.oneof(
      fc.record({ type: fc.constantFrom("string", "integer", "number", "object", "array", "null") }),
      fc.record({ enum: fc.uniqueArray(scalar, { minLength: 1, maxLength: 3 }) }),
      fc.constantFrom({}, { minimum: 1 }, { minLength: 1 }, { maxItems: 1 }, { required: ["a"] }),
    ),
    list: fc.array(tie("schema"), { minLength: 1, maxLength: 2 }),
    schema: fc.oneof(
      { maxDepth: 3, depthIdentifier: "schema" },
      tie("leaf"),
      fc.record({ properties: fc.dictionary(name, tie("schema")), additionalProperties: tie("schema") }),
      fc.record({ prefixItems: tie("list"), items: tie("schema") }),
      fc.record({ allOf: tie("list") }),
      fc.record({ anyOf: tie("list") }),
      fc.record({ oneOf: tie("list") }),
      fc.record({ not: tie("schema") }),
      fc.record({ contains: tie("schema") }),
    ),
  }));

  it("agrees with Ajv's verdict on the whole schema", async () => {
    const ajv = new Ajv2020({ strict: false, validateSchema: false, allErrors: true });
    const agrees = fc.asyncProperty(schema, fc.array(value, { minLength: 8 }), async (one, bodies) => {
      const contract = await load(answering("3.1.0", one));
      const ours = bodies.map((body) => contract.check(exchange("GET /it", 200, JSON.stringify(body))).length === 0);
      expect(ours).toEqual(bodies.map((body) => ajv.validate(one, body)));
    });
    await fc.assert(agrees, { seed: 1, numRuns: 200 });
  });

  it("finds a loosening wherever the branch allows a body that the base forbids", async () => {
    const ajv = new Ajv2020({ strict: false, validateSchema: false, allErrors: true });
    // Alternatives are compared as if they never overlapped, and a new property is an addition.
    const base = schema.filter((one) => !/oneOf/.test(JSON.stringify(one)));
    const branch = schema.filter((one) => !/"properties"/.test(JSON.stringify(one)));
    const sound = fc.asyncProperty(base, branch, fc.array(value, { minLength: 20 }), async (base, branch, bodies) => {
      const loosened = findLoosening(await load(answering("3.1.0", base)), await load(answering("3.1.0", branch)));
      if (loosened.length > 0) return;
      expect(bodies.filter((body) => ajv.validate(branch, body) && !ajv.validate(base, body))).toEqual([]);
    });
    await fc.assert(sound, { seed: 1, numRuns: 500 });
  });

  it("finds no loosening in a schema that moved behind a $ref", async () => {
    const unchanged = fc.asyncProperty(schema, async (one) => {
      const moved = await load(answering("3.1.0", ref("One"), { One: one }));
      expect(findLoosening(await load(answering("3.1.0", one)), moved)).toEqual([]);
    });
    await fc.assert(unchanged, { seed: 1, numRuns: 200 });
  });
});
