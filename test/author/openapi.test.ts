/** What an import makes of a document's examples. `test/contract/styles.test.ts` has the parameters' styles. */
import { expect, it } from "vitest";
import { draftDrill } from "../../src/author/draft/draft.js";
import { exampleVisits } from "../../src/author/import/openapi.js";
import { listExamples } from "../../src/contract/examples/operations.js";
import { load, ref } from "../contract/support.js";

async function imported(operation, rest: object = { openapi: "3.0.3" }) {
  const contract = await load({ ...rest, paths: { "/it": { post: { responses: { 200: {} }, ...operation } } } });
  const { visits, notes } = exampleVisits(listExamples(contract));
  const settings = { declared: {}, provided: [], isCommitted: () => false, env: {}, variables: [], folder: "files" };
  const draft = draftDrill(visits, settings);
  return { step: draft.drill.scenarios[0]?.steps[0], notes: [...notes, ...draft.notes] };
}

const body = (media, type = "application/json") => ({ requestBody: { content: { [type]: media } } });
const withComponents = (components) => ({ openapi: "3.0.3", components });

it("sends a part for each item, with the type that the document gives it", async () => {
  const media = {
    schema: { properties: { photo: { type: "string", format: "binary" } } },
    encoding: { note: { contentType: "text/xml" } },
    example: { photo: "x", tags: ["a", "b"], meta: { n: 1 }, note: "<a/>" },
  };
  const multipart = {
    photo: { file: "files/photo" },
    tags: ["a", "b"],
    meta: { text: '{"n":1}', type: "application/json" },
    note: { text: "<a/>", type: "text/xml" },
  };
  expect(await imported(body(media, "multipart/form-data"))).toEqual({
    step: { request: "POST /it", multipart },
    notes: [],
  });
});

const Pet = { required: ["kind"], properties: { kind: { type: "string" } }, discriminator: { propertyName: "kind" } };
const lives = { properties: { lives: { example: 9 } } };
const choice = (mapping?) => ({ oneOf: [ref("Cat")], discriminator: { propertyName: "kind", mapping } });

it.each([
  ["its mapping", choice({ cat: "Cat" }), { Cat: lives }, "cat"],
  ["its name", choice(), { Cat: { properties: { ...lives.properties, kind: { example: "Dog" } } } }, "Cat"],
  [
    "its enum",
    choice(),
    { Cat: { properties: { ...lives.properties, kind: { enum: ["c"] } }, required: ["kind"] } },
    "c",
  ],
  ["its parent", ref("Cat"), { Pet, Cat: { allOf: [ref("Pet"), lives] } }, "Cat"],
])("gives a body the tag that picks its schema, by %s", async (_, schema, schemas, kind) => {
  const { step, notes } = await imported(body({ schema }), withComponents({ schemas }));
  expect({ json: step.json, notes }).toEqual({ json: { kind, lives: 9 }, notes: [] });
});

it("adds what the first alternative needs to a schema's own properties", async () => {
  const schema = { ...lives, oneOf: [{ required: ["name"], properties: { name: { example: "Tom" } } }] };
  expect((await imported(body({ schema }))).step.json).toEqual({ lives: 9, name: "Tom" });
});

it("sends every header and cookie that the document asks for, as bytes", async () => {
  const parameters = [
    { name: "User-Agent", in: "header", example: "猫" },
    { name: "_shop", in: "cookie", example: "north" },
  ];
  expect((await imported({ parameters })).step.headers).toEqual({
    "user-agent": "\xe7\x8c\xab",
    cookie: "_shop=north",
  });
  const authorization = { name: "Authorization", in: "header", type: "string", "x-example": "Bearer fake-token-1" };
  expect((await imported({ parameters: [authorization] }, { swagger: "2.0" })).step.headers).toEqual({
    authorization: "Bearer ${{ env.TOKEN }}",
  });
});

it.each([
  [{ type: "http", scheme: "DPoP" }, { authorization: "DPoP ${{ env.TOKEN }}" }],
  [{ type: "mutualTLS" }, undefined],
])("signs in as %j says", async (way, headers) => {
  const { step } = await imported({ security: [{ way: [] }] }, withComponents({ securitySchemes: { way } }));
  expect(step.headers).toEqual(headers);
});

it.each([
  [body({ schema: { properties: { zip: { type: "string" } } }, example: { zip: 1234 } }), "$.zip is 1234, but must be"],
  [body({ example: { id: 2 ** 53 + 2 } }), "$.id is past 2^53"],
  [body({ examples: { big: { externalValue: "big.json" } } }), "the example big is an externalValue"],
  [body({ example: { a: "1" } }, "multipart/mixed"), "and not as multipart/mixed"],
  [body({ example: [1] }, "application/xml"), "no example of its body as application/xml"],
])("says where it does not send what was meant (%#)", async (operation, note) => {
  expect((await imported(operation)).notes).toEqual([expect.stringContaining(note)]);
});
