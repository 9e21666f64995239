import fc from "fast-check";
import { expect, test } from "vitest";
import { checkJson, parseJson } from "../../src/core/parse-json.js";

const PIECES = [
  ...[
    "{",
    "}",
    "[",
    "]",
    ",",
    ":",
    '"a"',
    '"',
    "\\",
    "\\u12",
    "\\x",
    "0",
    "1",
    "-",
    "+",
    ".",
    "e",
    "true",
    "nul",
    "//",
    "/**/",
  ],
  ...[" ", "\n", "\t", "\v", "\f", "\0", "\u00a0", "\u2028", "\uFEFF", "'"],
];

function isJson(text: string) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

test("a text is checked as the native parser would judge it", () => {
  const agrees = (json: string, at: number, cut: number, pieces: string[]) => {
    const start = at % (json.length + 1);
    const text = json.slice(0, start) + pieces.join("") + json.slice(start + cut);
    expect(checkJson(text) !== undefined, JSON.stringify(text)).toBe(isJson(text));
    expect(parseJson(text) !== undefined, JSON.stringify(text)).toBe(isJson(text));
  };
  const pieces = fc.array(fc.constantFrom(...PIECES), { maxLength: 2 });
  fc.assert(fc.property(fc.json({ maxDepth: 2 }), fc.nat(), fc.nat(2), pieces, agrees), { seed: 1, numRuns: 5000 });
});

test.each([
  ['[{"a":1},{"a":{"a":1}}]', {}],
  ['{"a":{"b":1},"b":[],"a":2}', { duplicateKey: "a" }],
  ["[9007199254740993]", { exact: true }],
  [`${"[".repeat(101)}${"]".repeat(101)}`, { tooDeep: true }],
  ["[".repeat(101), undefined],
])("a check finds what the native parser would lose in %s", (text, found) => {
  expect(checkJson(text)).toEqual(found);
});
