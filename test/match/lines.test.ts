import fc from "fast-check";
import { expect, test } from "vitest";
import { gapsBetween } from "../../src/match/gaps.js";
import { compareLines } from "../../src/match/text-lines.js";
import { matchesText } from "../../src/match/text-pattern.js";
import { any, scopeOf, UUIDS } from "./support.js";

const scope = scopeOf({ "vars.id": 7 });
const said = (pattern: string[], text: string[]) =>
  compareLines(pattern.join("\n"), text.join("\n"), scope).map(
    ({ where, wanted, got }) => `${where}: ${wanted} ${got}`,
  );
const rows = (count: number, word = "row") => Array.from({ length: count }, (_, index) => `${word} ${index + 1}`);

test.each([
  [
    "three changed lines",
    [..."abcde"],
    [..."AbCdE"],
    ['body, line 1: "a" "A"', 'body, line 3: "c" "C"', 'body, line 5: "e" "E"'],
  ],
  ["two side by side", [..."abcd"], [..."aBCd"], ['body, line 2: "b" "B"', 'body, line 3: "c" "C"']],
  [
    "added lines, which do not shift the rest",
    [..."abcd"],
    [..."axybcD"],
    ['body, line 2: (no such line) "x\\ny"', 'body, line 6: "d" "D"'],
  ],
  ["a lost line", [..."abcd"], [..."acD"], ['body, line 2: "b" (no such line)', 'body, line 3: "d" "D"']],
  ["a lost final line break", ["a", ""], ["a"], ['body, line 2: "" (the end)']],
  ["a line that ends in CRLF", ["a", "b"], ["a\r", "b"], ['body, line 1: "a" "a\\r"']],
  [
    "lines with names, of which one no longer fits",
    [any("uuid"), "id ${{ vars.id }}", "x", "no ${{ vars.id }}"],
    [UUIDS[0], "id 7", "x", "no 8"],
    ['body, line 4: "no ${{ vars.id }}" "no 8"'],
  ],
  [
    "a placeholder that stands for several lines",
    ["<pre>", `${any("string")}</pre>`, "a", "b", "c"],
    ["<pre>", "1", "2", "3</pre>", "a", "b", "C"],
    ['body, line 7: "c" "C"'],
  ],
])("%s", (_, pattern, text, expected) => {
  expect(said(pattern, text)).toEqual(expected);
});

test("every one of thousands of changed lines is a difference", () => {
  const text = rows(9000).map((line, index) => (index % 3 === 0 ? `${line}!` : line));
  const differences = said(rows(9000), text);
  expect(differences).toHaveLength(3000);
  expect(differences.at(-1)).toBe('body, line 8998: "row 8998" "row 8998!"');
});

test("a long stretch that is rewritten is one difference", () => {
  const differences = compareLines(
    ["a", ...rows(900), "z"].join("\n"),
    ["a", ...rows(800, "x"), "z"].join("\n"),
    scope,
  );
  expect(differences.map(({ where }) => where)).toEqual(["body, lines 2 to 801"]);
});

test("a text has differences just where it does not match", () => {
  const piece = fc.constantFrom("a", "b", "7", "\n", "\n");
  const name = fc.constantFrom(any("string"), any("number"), "${{ vars.id }}", "${{\nvars.id }}");
  const joined = (pieces: fc.Arbitrary<string>) => fc.array(pieces, { maxLength: 10 }).map((all) => all.join(""));
  const agrees = (pattern: string, text: string) => {
    expect(compareLines(pattern, text, scope).length === 0).toBe(matchesText(pattern, text, scope));
  };
  fc.assert(fc.property(joined(fc.oneof(piece, piece, name)), joined(piece), agrees), { seed: 1, numRuns: 3000 });
});

test("what lies outside the gaps is the same on both sides", () => {
  const pieces = fc.array(fc.constantFrom(..."abc"), { maxLength: 30 });
  const rebuilds = (wanted: string[], got: string[]) => {
    const patched = [...wanted];
    for (const gap of gapsBetween(wanted, got, Object.is, "").toReversed())
      patched.splice(gap.wanted[0], gap.wanted[1] - gap.wanted[0], ...got.slice(...gap.got));
    expect(patched).toEqual(got);
  };
  fc.assert(fc.property(pieces, pieces, rebuilds), { seed: 1, numRuns: 1000 });
});

test("a long stretch of a pattern is never matched as a whole, which takes a pass for each placeholder", () => {
  let longest = 0;
  const noted = (pattern: string, text: string) => {
    longest = Math.max(longest, pattern.length);
    return pattern === text;
  };
  expect(gapsBetween(Array(3000).fill("a"), Array(4000).fill("b"), noted, "")).toHaveLength(1);
  expect(longest).toBe(1);
});

test("text that repeats itself takes a number of comparisons that is linear in its size", () => {
  const size = 400_000;
  const every = (step: number, odd: string) => Array.from({ length: size }, (_, i) => (i % step === 0 ? odd : "a"));
  let comparisons = 0;
  const counted = (a: string, b: string) => ++comparisons > 0 && a === b;
  expect(gapsBetween(every(1999, "x"), every(2003, "y"), counted, "\n").length).toBeGreaterThan(300);
  expect(comparisons).toBeLessThan(15 * size);
});
