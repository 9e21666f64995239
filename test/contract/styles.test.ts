import { describe, expect, it } from "vitest";
import { exampleVisits } from "../../src/author/import/openapi.js";
import { listExamples } from "../../src/contract/examples/operations.js";
import { findLoosening } from "../../src/contract/index.js";
import { exchange, load, said } from "./support.js";

const integer = { type: "integer", maximum: 50 };
const list = { type: "array", items: integer };
const box = { type: "object", required: ["w", "h"], properties: { w: integer, h: integer } };
const SAMPLES = [
  [integer, 7],
  [list, [3, 7]],
  [box, { w: 3, h: 7 }],
];

function taking(parameters, { path = "/it", head = { openapi: "3.1.1" }, ...more } = {}) {
  return load({ ...head, paths: { [path]: { post: { parameters, responses: { 200: {} }, ...more } } } });
}
const send = (contract, target, options = {}) =>
  said(contract.check(exchange(`POST ${target}`, 200, undefined, options)));
const imported = (contract) => exampleVisits(listExamples(contract));
const callOf = (contract) => imported(contract).visits[0].calls[0];

describe.each([
  ["path", undefined, undefined, "7", "3,7", "w,3,h,7"],
  ["path", "simple", true, "7", "3,7", "w=3,h=7"],
  ["path", "label", false, ".7", ".3,7", ".w,3,h,7"],
  ["path", "label", true, ".7", ".3.7", ".w=3.h=7"],
  ["path", "matrix", false, ";size=7", ";size=3,7", ";size=w,3,h,7"],
  ["path", "matrix", true, ";size=7", ";size=3;size=7", ";w=3;h=7"],
  ["query", undefined, undefined, "size=7", "size=3&size=7", "w=3&h=7"],
  ["query", "form", false, "size=7", "size=3,7", "size=w,3,h,7"],
  ["query", "spaceDelimited", undefined, "size=7", "size=3%207", "size=w%203%20h%207"],
  ["query", "pipeDelimited", false, "size=7", "size=3|7", "size=w|3|h|7"],
  ["query", "deepObject", true, "size=7", "size[0]=3&size[1]=7", "size[w]=3&size[h]=7"],
  ["header", undefined, undefined, "7", "3,7", "w,3,h,7"],
  ["header", "simple", true, "7", "3,7", "w=3,h=7"],
  ["cookie", "form", false, "size=7", "size=3,7", "size=w,3,h,7"],
  ["cookie", "cookie", undefined, "size=7", "size=3; size=7", "w=3; h=7"],
])("in the %s, style %s, explode %s", (place, style, explode, ...texts) => {
  const wire = (text) => ({
    path: { path: `/it/${text}`, query: `/it?${text}` }[place] ?? "/it",
    headers: { header: { size: text }, cookie: { cookie: text } }[place] ?? {},
  });

  it.each(SAMPLES.map((sample, index) => [texts[index], ...sample]))("%s", async (text, schema, example) => {
    const parameter = { name: "size", in: place, required: true, style, explode, schema, example };
    const contract = await taking([parameter], { path: place === "path" ? "/it/{size}" : "/it" });
    const check = ({ path, headers }) => send(contract, path, { requestHeaders: headers });
    expect(check(wire(text))).toEqual([]);
    expect(check(wire(text.replace(/7$/, "77")))).toEqual([
      expect.stringMatching(/^error: .* is 77, but must be <= 50/),
    ]);

    const { path, headers } = callOf(contract);
    const joined = headers.length > 0 ? { [headers[0][0]]: headers.map(([, value]) => value).join("; ") } : {};
    expect({ path, headers: joined }).toEqual(wire(text));
  });
});

describe("a query parameter", () => {
  const words = { type: "array", maxItems: 2, items: { type: "string" } };
  const filters = { type: "array", maxItems: 1, items: box };
  const either = { anyOf: [list, { type: "null" }] };
  const json = { content: { "application/json": { schema: box } } };
  const deep = { style: "deepObject", schema: { properties: { box, ids: list } } };

  it.each([
    [{ schema: words }, "q=a,b,c", undefined],
    [{ schema: words, explode: false }, "q=a%2Cb,c", undefined],
    [{ schema: list, explode: false }, "q=1%2C2", undefined],
    [{ schema: list, explode: false }, "q=", undefined],
    [{ schema: list, style: "spaceDelimited" }, "q=1+2", undefined],
    [{ schema: list }, "q[]=1&q[]=2", undefined],
    [{ schema: either }, "q=1", undefined],
    [{ schema: filters }, 'q={"w":1,"h":2}', undefined],
    [{ schema: filters, explode: false }, 'q={"w":1,"h":2}', undefined],
    [{ schema: filters }, "q[0][w]=1&q[0][h]=2", undefined],
    [{ schema: { properties: { zip: { type: "string" }, n: integer } } }, "zip=01234&n=1", undefined],
    [{ schema: { properties: { page: integer } }, required: true }, "", undefined],
    [deep, "q%5Bbox%5D%5Bw%5D=1&q[box][h]=2&q[ids][]=3", undefined],
    [json, 'q={"w":1,"h":2}', undefined],
    [{ schema: words, explode: false }, "q=a,b,c", "error: .* more than 2 items"],
    [{ schema: list, explode: false }, "q=1&q=2", "error: .* not written in style form with explode: false"],
    [{ schema: list, style: "pipeDelimited" }, "q=1,2", 'error: .*q.0. is "1,2"'],
    [{ schema: box, explode: false }, "q=w,1,h", "error: .* not written in style form"],
    [{ schema: box, required: true }, "", "error: .*q.w is missing"],
    [{ schema: either }, "q=1&q=99", "error: .*q.1. is 99"],
    [{ schema: { maximum: 5 } }, "q=6", "error: .* must be <= 5"],
    [{ schema: filters }, 'q={"w":1}', "error: .*q.0..h is missing"],
    [deep, "q=1", "error: .* not written in style deepObject"],
    [{ ...deep, required: true }, "ids=1", "error: .* is missing"],
    [deep, "q[ids][]=x", 'error: .*q.ids.0. is "x"'],
    [json, "q=w,1", "error: .* is not JSON"],
    [json, 'q={"w":"1","h":2}', 'error: .*q.w is "1"'],
    [{ schema: filters }, "q=w:1", "warning: .* is not checked"],
    [{ schema: list, style: "ours" }, "q=1;2", "warning: .* is not checked"],
  ])("%j sent as %s", async (parameter, query, finding) => {
    const found = send(await taking([{ name: "q", in: "query", ...parameter }]), `/it?${query}`);
    expect(found.slice(0, 1)).toEqual(finding ? [expect.stringMatching(finding)] : []);
  });

  it("that takes any names leaves those of other parameters and of API keys", async () => {
    const head = {
      openapi: "3.1.1",
      components: { securitySchemes: { a: { type: "apiKey", in: "query", name: "key" } } },
    };
    const counts = { name: "counts", in: "query", schema: { type: "object", additionalProperties: integer } };
    const contract = await taking([counts, { name: "sort", in: "query" }], { head });
    expect(send(contract, "/it?sort=up&key=k&a=1&b=x")).toEqual([
      'error: the query parameter counts.b is "x", but must be an integer.',
    ]);
  });

  it.each([
    [{ example: "a/b c&d" }, "q=a%2Fb%20c%26d"],
    [{ example: "a/b c&d%2B", allowReserved: true }, "q=a/b%20c%26d%2B"],
    [{ example: ["a,b", "c"], explode: false }, "q=a%2Cb,c"],
    [{ content: { "application/json": { example: { w: 1 } } } }, "q=%7B%22w%22%3A1%7D"],
  ])("%j is imported as %s", async (parameter, query) => {
    expect(callOf(await taking([{ name: "q", in: "query", ...parameter }])).path).toBe(`/it?${query}`);
  });

  it("that no style covers is imported as JSON, with a note", async () => {
    const contract = await taking([{ name: "q", in: "query", schema: filters, example: [{ w: 1, h: 2 }] }]);
    expect(imported(contract).notes).toEqual([
      expect.stringContaining("does not say how to write the example of the query parameter q"),
    ]);
    expect(decodeURIComponent(callOf(contract).path)).toBe('/it?q={"w":1,"h":2}');
    expect(send(contract, callOf(contract).path)).toEqual([]);
  });
});

it.each([
  [undefined, "q=1,2"],
  ["ssv", "q=1%202"],
  ["tsv", "q=1%092"],
  ["pipes", "q=1|2"],
  ["multi", "q=1&q=2"],
])("follows the collectionFormat %s of Swagger 2.0", async (collectionFormat, query) => {
  const contract = await taking([{ name: "q", in: "query", ...list, collectionFormat, "x-example": [1, 2] }], {
    head: { swagger: "2.0" },
  });
  expect(callOf(contract).path).toBe(`/it?${query}`);
  expect(send(contract, `/it?${query}`)).toEqual([]);
  expect(send(contract, `/it?${query}00`)).toEqual(["error: the query parameter q[1] is 200, but must be <= 50."]);
});

it("parts two variables of one segment, and wants the mark of a style", async () => {
  const parameters = [
    { name: "id", in: "path", schema: integer },
    { name: "size", in: "path", style: "matrix", explode: true, schema: list },
  ];
  const contract = await taking(parameters, { path: "/it/{id}{size}" });
  expect(send(contract, "/it/12;size=1;size=2")).toEqual([]);
  expect(send(contract, "/it/12")).toEqual([
    "error: the path parameter size is not written in style matrix with explode: true.",
  ]);
});

it("reads and imports a form by its encoding", async () => {
  const schema = {
    additionalProperties: false,
    properties: { ids: list, tags: list, box, inner: box, note: { type: "string" } },
  };
  const example = { ids: [1, 2], tags: [3, 4], box: { w: 1, h: 2 }, inner: { w: 5, h: 6 }, note: "7" };
  const encoding = { ids: { explode: false }, inner: { style: "deepObject" } };
  const type = "application/x-www-form-urlencoded";
  const contract = await taking([], { requestBody: { content: { [type]: { schema, example, encoding } } } });
  const text = 'ids=1,2&tags=3&tags=4&box={"w":1,"h":2}&inner[w]=5&inner[h]=6&note=7';
  expect(callOf(contract).payload).toEqual({ kind: "form", fields: [...new URLSearchParams(text)] });

  const post = (sent) => send(contract, "/it", { sent, requestHeaders: { "content-type": type } });
  expect(post(text)).toEqual([]);
  expect(post("w=1&h=2")).toEqual([]);
  expect(post("ids=1&ids=2&inner[w]=5&more[a]=1")).toEqual([
    "error: $.ids is not written in style form with explode: false.",
    "error: $.inner.h is missing, but it is required.",
    "error: $.more is not allowed.",
  ]);
});

it("imports a path without its fragment, and a body under its whole type", async () => {
  const requestBody = { content: { "application/json;version=2": { example: { a: 1 } } } };
  expect(
    callOf(await taking([{ name: "q", in: "query", example: 1 }], { path: "/it?undo#again", requestBody })),
  ).toMatchObject({
    path: "/it?undo&q=1",
    headers: [["content-type", "application/json; version=2"]],
    payload: { kind: "json", json: { a: 1 } },
  });
});

it.each([
  ["object", { a: 1 }],
  ["string", '{"a":1}'],
])("imports a string of JSON as the %s that the schema wants", async (type, json) => {
  const contract = await taking([], {
    requestBody: { content: { "application/json": { schema: { type }, example: '{"a":1}' } } },
  });
  expect(callOf(contract).payload).toEqual({ kind: "json", json });
});

it("leaves out a path whose example is empty", async () => {
  expect(imported(await taking([{ name: "id", in: "path", example: "" }], { path: "/it/{id}" }))).toEqual({
    visits: [],
    notes: ["Left out POST /it/{id}: the document has no example of the path parameter id."],
  });
});

it("leaves out a body that it cannot write", async () => {
  const contract = await taking([], { requestBody: { content: { "application/xml": { example: { a: 1 } } } } });
  expect(imported(contract)).toEqual({
    visits: [],
    notes: ["Left out POST /it: the document has no example of its body as application/xml."],
  });
});

it("counts a new style as a loosening where it changes the text", async () => {
  const changes = async (schema) => {
    const [base, branch] = await Promise.all(
      [true, false].map((explode) => taking([{ name: "q", in: "query", schema, explode }])),
    );
    return findLoosening(base, branch).map(({ what }) => what);
  };
  expect(await changes(integer)).toEqual([]);
  expect(await changes(list)).toEqual([expect.stringContaining("is now in style form with explode: false")]);
});
