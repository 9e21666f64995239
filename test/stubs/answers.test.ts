import { expect, test } from "vitest";
import type { Note } from "../../src/model/report.js";
import { parseConfig } from "../../src/project/config.js";
import { open } from "../dependencies/support.js";

function entryOf(...routes: string[]) {
  const lines = ["service: { start: x }", "dependencies:", "  up:", "    type: http", "    stub:"];
  const text = [...lines, ...routes.map((route) => `      - ${route}`)].join("\n");
  return parseConfig(Buffer.from(text), "firedrill.yaml").dependencies[0];
}

async function stub(...routes: string[]) {
  const notes: string[] = [];
  const instance = await open(entryOf(...routes), { onNote: ({ message }: Note) => notes.push(message) });
  const post = (path: string, body?: BodyInit, headers = {}) =>
    fetch(instance.fields.url + path, { method: "POST", body, headers });
  const text = async (...call: Parameters<typeof post>) => (await post(...call)).text();
  return { instance, notes, post, text };
}

test.each([
  ["request.json.a", '{"a":[1,null,{"b":9007199254740993}]}', '[1,null,{"b":9007199254740993}]'],
  ["request.json.a[1].b", '{"a":[1,{"b":false}]}', "false"],
  ["request.json.a", '{"a":"${{ uuid }} \\"q\\""}', '"${{ uuid }} \\"q\\""'],
  ["request.json.constructor", "{}", "null"],
  ["request.json.a", undefined, "null"],
  ["request.form", new URLSearchParams("a[0][b]=1&a[1][b]=2&c=x&c=y"), '{"a":[{"b":"1"},{"b":"2"}],"c":["x","y"]}'],
  ["request.form.a[b] | number", new URLSearchParams("a[b]=-1.5"), "-1.5"],
  ["request.path", undefined, '"/x/a%20b"'],
  ["request.path.2", undefined, '"a b"'],
  ["request.query.page | number", undefined, "2"],
  ["request.headers.X-Trace", undefined, '"t1"'],
])("echoes %s of %s", async (name, body, expected) => {
  const { text } = await stub(`{ request: POST /x/*, json: "\${{ ${name} }}" }`);
  expect(await text("/x/a%20b?page=2", body, { "x-trace": "t1" })).toBe(expected);
});

test("fills in texts and headers, from a multipart form too", async () => {
  const { post } = await stub(
    '{ request: POST /x, headers: { location: "/x/${{ uuid }}" }, body: "${{ uuid }} ${{ request.form.to }}${{ request.form.cc }} $${{ a }}" }',
  );
  const form = new FormData();
  form.set("to", "ada");
  const response = await post("/x", form);
  expect(await response.text()).toBe(`${response.headers.get("location")?.slice(3)} ada \${{ a }}`);
});

test.each([
  ['json: "${{ request.json.a }}"', new URLSearchParams("a=1"), "its body is not JSON"],
  ['json: "${{ request.form.a }}"', '{"a":1}', "its body is not a form"],
  ['json: "${{ request.form.a | number }}"', new URLSearchParams("a=x"), "request.form.a is not a number"],
  ['json: "${{ request.json }}"', "1".repeat(2 ** 20 + 1), "its body is over 1 MiB"],
  ['headers: { a: "${{ request.json }}" }', '"a\\nb"', "Invalid character in header"],
])("says why it cannot fill in %s", async (answer, body, reason) => {
  const { post, notes } = await stub(`{ request: POST /x, ${answer} }`);
  expect((await post("/x", body)).status).toBe(500);
  expect(notes).toEqual([expect.stringContaining(reason)]);
});

test("gives calls that overlap under one key one answer, and forgets what came after a save", async () => {
  const { text, instance } = await stub(
    '{ request: POST /x, answers: [{ body: "1 ${{ request.json }}" }, { body: "2 ${{ request.json }}" }, { body: last }] }',
  );
  const send = (key: string, body = "0") => text("/x", body, { "Idempotency-Key": key });
  expect(await Promise.all([send("a"), send("a")])).toEqual(["1 0", "1 0"]);
  const restore = instance.stub?.save();
  for (const body of ["5", "6"]) {
    expect([await send("b", body), await send("c"), await send("a")]).toEqual([`2 ${body}`, "last", "1 0"]);
    restore?.();
  }
});

test("links back to the caller's own proxy", async () => {
  const { instance } = await stub('{ request: GET /, body: "${{ up.url }}" }');
  for (const { fields } of [instance, await instance.addEndpoint("worker")])
    expect(await (await fetch(String(fields.url))).text()).toBe(fields.url);
});

test("names an unanswered call without its ids and keys, and lists no more than 20", async () => {
  const { post, notes } = await stub("{ request: POST /rate?zone=eu }");
  await post("/rate?zone=us&key=hidden");
  await post("/2010-04-01/oauth2/users/42/payment_methods/pm_1x");
  expect(notes.map((note) => /answers (.*), so/.exec(note)?.[1])).toEqual([
    "POST /rate?zone=us",
    "POST /2010-04-01/oauth2/users/*/payment_methods/*",
  ]);
  for (const letter of "abcdefghijklmnopqrstuvwxyz") await post(`/${letter}`);
  expect([...new Set(notes)].slice(20)).toEqual([expect.stringContaining("more calls unanswered than the 20")]);
});

test.each([
  ['json: { a: "${{ nope }}" }', 'Unknown name "nope"'],
  ['json: { a: "${{ vars.id }}" }', 'Unknown name "vars.id"'],
  ['body: "${{ request.body.a }}"', 'Unknown name "request.body.a"'],
  ['body: "${{ request.form.a | int }}"', "Unknown name"],
  ['body: "${{ request.path.3 }}"', "whose segments are 1 to 2"],
  ['answers: [{ body: "${{ request.headers }}" }]', "names no header"],
  ["answers: []", "empty list"],
  ["status: 200, answers: [{}]", '"status" cannot stand beside "answers"'],
])("refuses %s", (answer, message) => {
  expect(() => entryOf(`{ request: POST /x/*, ${answer} }`)).toThrow(
    expect.objectContaining({
      message: expect.stringContaining(message),
      details: expect.objectContaining({ at: expect.objectContaining({ line: 6 }) }),
    }),
  );
});
