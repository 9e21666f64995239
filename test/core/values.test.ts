import { describe, expect, test } from "vitest";
import { parseJson } from "../../src/core/parse-json.js";
import { Redactor } from "../../src/core/redactor.js";
import { describeDuration, parseDuration } from "../../src/util/duration.js";
import { describePath, ExactNumber, stringifyJson, toNumber } from "../../src/util/json.js";
import { shorten, suggest } from "../../src/util/text.js";

describe("JSON", () => {
  test.each([
    '{"id":9007199254740993}',
    "[0.10000000000000000001,1e400,-1e-400]",
    '{"__proto__":{"a":"9007199254740993"}}',
    '["\\"[",1.5]',
  ])("%s keeps every digit and key", (text) => {
    const parsed = parseJson(text);
    expect(parsed && "json" in parsed && stringifyJson(parsed.json)).toBe(text);
  });

  test.each([
    ['{"a":1,"\\u0061" :2}', { json: { a: 2 }, duplicateKey: "a" }],
    ['{"a":{"a":1},"b":[{"a":"a"},{"a":1}]}', { json: expect.anything() }],
    ["[".repeat(101) + "]".repeat(101), { tooDeep: true }],
    ['{"a":9007199254740993,"a":1}', { json: { a: 1 }, duplicateKey: "a", exact: true }],
    ['{"":1,"":1}', { json: { "": 1 }, duplicateKey: "" }],
    ["{a:1}", undefined],
    ["[1,] // a comment", undefined],
  ])("what is wrong with %s", (text, result) => expect(parseJson(text)).toEqual(result));

  test("a million levels do not overflow the stack", () => {
    expect(parseJson("[".repeat(1_000_000) + "]".repeat(1_000_000))).toEqual({ tooDeep: true });
  });

  test("a string of millions of escapes is read", () => {
    const text = `${"\n".repeat(7_000_000)}\\"\\`;
    const parsed = parseJson(JSON.stringify([text]));
    expect(parsed && "json" in parsed && String(parsed.json).length).toBe(text.length);
  });

  test("only what a double would round is kept as digits", () => {
    expect(["1.50", "1e3", "9007199254740993"].map(toNumber)).toEqual([1.5, 1000, new ExactNumber("9007199254740993")]);
  });

  test("a path reads as JSONPath", () => expect(describePath(["a", 0, "b c", "1"])).toBe('$.a[0]["b c"]["1"]'));
});

describe("the redactor", () => {
  const SECRET = `fake/pw+1 é<"'`;
  const redactor = new Redactor();
  redactor.add("KEY", SECRET);
  redactor.add("PART", "fake");
  redactor.add("SHORT", "abc");

  test.each([
    SECRET,
    encodeURIComponent(SECRET),
    "fake%2fpw%2b1+%c3%a9%3c%22%27",
    `fake/pw+1 \\u00e9<\\"'`,
    `fake\\/pw+1 é<\\"'`,
    "fake/pw+1 é&lt;&quot;&#39;",
    Buffer.from(SECRET).toString("base64"),
  ])("hides %s", (form) => expect(redactor.text(`abc ${form}.`)).toBe("abc [redacted KEY]."));

  test.each(["u", "us", "use"])("finds the password in Basic auth for the user %s", (user) => {
    expect(redactor.find(Buffer.from(`${user}:${SECRET}`).toString("base64"))).toEqual(["KEY"]);
  });

  test("reaches every string in plain data", () => {
    expect(redactor.deep({ a: [{ b: "fake" }, 1, null] })).toEqual({ a: [{ b: "[redacted PART]" }, 1, null] });
  });
});

test.each([
  ["250ms", 250],
  ["1.1s", 1100],
  ["2 m", 120_000],
  ["1h", 3_600_000],
  ["5", undefined],
  ["-1s", undefined],
])("the duration %s is %s ms", (text, ms) => expect(parseDuration(text)).toBe(ms));

test("durations are described in the unit that suits them", () => {
  expect([12.4, 1000, 1234].map(describeDuration)).toEqual(["12ms", "1s", "1.23s"]);
});

test.each([
  ["stauts", 'Did you mean "status"?'],
  ["JSON", 'Did you mean "json"?'],
  ["x", "Choose from: status, json."],
])("the suggestion for %s", (word, sentence) => expect(suggest(word, ["status", "json"])).toBe(sentence));

test("shortening never cuts a character in half", () => expect(shorten("a😀bc", 3)).toBe("a…"));

test("a response's value that ends in half an emoji is hidden like any other", () => {
  const value = "Token 4711 \u{1f511}".slice(0, -1);
  const redactor = new Redactor();
  redactor.conceal({ values: [value], fields: [] });
  expect(redactor.text(JSON.stringify({ note: value }))).toBe('{"note":"[redacted]"}');
});
