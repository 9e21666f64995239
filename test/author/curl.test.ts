import { expect, it } from "vitest";
import { curlCall } from "../../src/author/import/curl.js";
import { looksLikeCurl, splitCommands } from "../../src/author/import/curl-script.js";

const read = (file) => Buffer.from(`in\n${file}`);
const parse = async (command) => curlCall(splitCommands(command)[0].words, read);
const form = (...fields) => ({ kind: "form", fields });

it.each([
  ["curl localhost:3000", { method: "GET", path: "/" }],
  ["$ curl -sSL 'http://a/b c?q=é#top' | jq .", { path: "/b%20c?q=%C3%A9", follow: true }],
  ["curl -XDELETE $API/orders/1 > out.txt", { method: "DELETE", path: "/orders/1" }],
  ["curl -I --url a/b", { method: "HEAD", path: "/b" }],
  [
    "curl -G a/b?x=1 -d y=2 --data-urlencode 'z=a&b'",
    { method: "GET", path: "/b?x=1&y=2&z=a%26b", payload: undefined },
  ],
  ["curl a -d x=1 -d 'y=a+b'", { method: "POST", payload: form(["x", "1"], ["y", "a b"]) }],
  ["curl a -d @f", { payload: { kind: "text", text: "inf" } }],
  ["curl a --data-binary @f", { payload: { text: "in\nf" } }],
  ["curl a --data-raw @f", { payload: { text: "@f" } }],
  ["curl a -T f", { method: "PUT", payload: { text: "in\nf" } }],
  ['curl a \\\r\n  --data-raw $\'{"a":"it\\\'s; #1"}\'', { payload: { kind: "json", json: { a: "it's; #1" } } }],
  [`curl a --json '{"id":9007199254740993}'`, { payload: { json: { id: { digits: "9007199254740993" } } } }],
  [`curl a --json '{"a":1,"a":2}'`, { payload: { kind: "text", text: '{"a":1,"a":2}' } }],
  [
    "curl a -F 'note=x;y' -F 'pic=@dir/p.png;type=image/png'",
    {
      payload: {
        fields: [
          ["note", "x;y"],
          ["pic", { filename: "p.png", type: "image/png" }],
        ],
      },
    },
  ],
  [
    "curl a -u me:pw -b a=1 -H 'X-A:  b: c' -H 'Accept:'",
    {
      headers: [
        ["authorization", "Basic bWU6cHc="],
        ["cookie", "a=1"],
        ["x-a", "b: c"],
        ["host", "a"],
      ],
    },
  ],
])("reads %j", async (command, call) => {
  expect(looksLikeCurl(command)).toBe(true);
  expect(await parse(command)).toMatchObject(call);
});

it("finds each command of a script", () => {
  expect(splitCommands("#!/bin/sh\n# it's a list\ncurl a ;\ncurl b \\\n -v && curl c")).toEqual([
    { line: 3, words: ["a"] },
    { line: 4, words: ["b", "-v"] },
    { line: 5, words: ["c"] },
  ]);
});

it.each([
  ["curl -s", "0 addresses"],
  ["curl a -d x y", "2 addresses"],
  ["curl a -H", "needs a value"],
  ["curl a -H nocolon", "Name: value"],
  ["curl a --ntlm", "--ntlm cannot be imported"],
  ["curl 'a", "never closed"],
  ['curl ^"a^" ^\n -v', "quoted for Windows"],
])("refuses %j", (command, message) => expect(parse(command)).rejects.toThrow(message));
