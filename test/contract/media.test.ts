import { describe, expect, it } from "vitest";
import { findLoosening } from "../../src/contract/index.js";
import { exchange, load, said } from "./support.js";

const needs = (name) => ({ schema: { type: "object", required: [name] } });
const VERSIONS = { "application/json; version=1": needs("name"), "application/json;version=2": needs("first") };
const serving = (content) => load({ openapi: "3.0.3", paths: { "/it": { get: { responses: { 200: { content } } } } } });
const answer = async (content, type, body) =>
  said((await serving(content)).check(exchange("GET /it", 200, body, { headers: { "content-type": type } })));
const missing = (name) => `error: $.${name} is missing, but it is required.`;

describe("a media type's parameters", () => {
  it.each([
    [VERSIONS, "application/json; version=2", "first"],
    [VERSIONS, 'Application/JSON; charset=utf-8; Version="1"', "name"],
    [{ "application/json": needs("plain"), ...VERSIONS }, "application/json; version=2", "first"],
    [{ ...VERSIONS, "application/json": needs("plain") }, "application/json", "plain"],
    [{ ...VERSIONS, "*/*": needs("any") }, "application/json; version=3", "any"],
    [{ "application/json; charset=UTF-8": needs("name") }, "application/json", "name"],
    [{ "*/*": needs("any"), "application/*+json": needs("suffix") }, "application/hal+json", "suffix"],
  ])("pick the schema in %j for %s", async (content, type, name) => {
    expect(await answer(content, type, { [name]: 1 })).toEqual([]);
    expect(await answer(content, type, {})).toEqual([missing(name)]);
  });

  it("must not differ from the document's", async () => {
    expect(await answer(VERSIONS, "application/json; version=3", { name: 1 })).toEqual([
      "error: the content type is application/json; version=3, but the document promises application/json; version=1 or application/json; version=2.",
    ]);
  });

  it("get a warning when they are left out, and the body must fit one version", async () => {
    const taken = (version) =>
      `warning: the content type lacks the parameter version, and was taken for application/json; version=${version}.`;
    expect(await answer(VERSIONS, "application/json", { first: 1 })).toEqual([taken(2)]);
    expect(await answer(VERSIONS, "application/json", {})).toEqual([taken(1), missing("name")]);
  });

  it("count in a request", async () => {
    const contract = await load({
      openapi: "3.1.0",
      paths: { "/it": { post: { requestBody: { content: VERSIONS } } } },
    });
    const requestHeaders = { "content-type": "application/json; version=2" };
    expect(said(contract.check(exchange("POST /it", 200, {}, { json: { name: 1 }, requestHeaders })))).toEqual([
      missing("first"),
    ]);
  });

  it("pair the versions for the guard", async () => {
    const changes = async (content) =>
      findLoosening(await serving(VERSIONS), await serving(content)).map(({ what }) => what);
    expect(await changes(Object.fromEntries(Object.entries(VERSIONS).reverse()))).toEqual([]);
    expect(await changes({ ...VERSIONS, "application/json;version=2": undefined })).toEqual([
      "GET /it, response 200: the content type application/json; version=2 was removed",
    ]);
  });
});

it("checks a number in plain text, and warns of XML", async () => {
  const content = { "text/plain": { schema: { type: "integer" } }, "application/xml": needs("name") };
  expect(await answer(content, "text/plain", "12\n")).toEqual([]);
  expect(await answer(content, "text/plain", "many")).toEqual(['error: the body is "many", but must be an integer.']);
  expect(await answer(content, "application/xml", "<a/>")).toEqual([
    "warning: the body is application/xml, which is not checked against its schema.",
  ]);
});

describe("operations that share a path", () => {
  const post = (sent, returned) => ({
    post: {
      requestBody: { content: { "application/json": needs(sent) } },
      responses: { 200: { content: { "application/json": needs(returned) } } },
    },
  });
  const paths = {
    "/notes#copy": post("from", "copy"),
    "/notes": post("text", "id"),
    "/notes?undo": post("text", "undone"),
  };
  const call = (target, json, body) => exchange(`POST ${target}`, 200, body, { json });

  it.each([
    [call("/notes", { text: 1 }, { id: 1 }), []],
    [call("/notes", { from: 1 }, { copy: 1 }), []],
    [call("/notes?a=1&undo", { text: 1 }, { undone: 1 }), []],
    [call("/notes", { text: 1 }, { copy: 1 }), [missing("id")]],
    [call("/notes", { from: 1 }, { id: 1 }), [missing("copy")]],
    [call("/notes?undo", { text: 1 }, { id: 1 }), [missing("undone")]],
    [call("/notes", {}, { id: 1 }), [missing("text")]],
  ])("are told apart by the request (%#)", async (sent, expected) => {
    expect(said((await load({ openapi: "3.0.3", paths })).check(sent))).toEqual(expected);
  });

  it("fall to a crossing template only if the request does not fit the first", async () => {
    const parameters = [{ name: "id", in: "path", schema: { type: "integer" } }];
    const crossing = {
      "/zones/{id}": { parameters, ...post("a", "zone") },
      "/{kind}/count": post("a", "count"),
      "/{kind}/7": post("a", "count"),
    };
    const contract = await load({ openapi: "3.0.3", paths: crossing });
    expect(contract.check(call("/zones/count", { a: 1 }, { count: 1 }))).toEqual([]);
    expect(said(contract.check(call("/zones/7", { a: 1 }, { count: 1 })))).toEqual([missing("zone")]);
  });

  it("are covered one by one", async () => {
    const coverage = (await load({ openapi: "3.0.3", paths })).coverage([call("/notes", { from: 1 }, { copy: 1 })]);
    expect(coverage.map(({ reached }) => reached)).toEqual([["200"], [], []]);
  });
});
