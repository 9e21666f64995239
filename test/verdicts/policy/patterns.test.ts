/** The parts that every key's policy is made of. */
import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { align, pairRest } from "../../../src/policy/align.js";
import { isSame } from "../../../src/policy/change.js";
import { excuses, kept, pinned } from "../../../src/policy/common.js";
import { contentOf } from "../../../src/policy/content.js";
import { compareHeaderPins, compareJsonPins, keepsLeaf } from "../../../src/policy/patterns.js";
import { respell } from "../../../src/policy/respell.js";

const [TEXT, NUMBER, VALUE, UUID, ID] = ["any.string", "any.number", "any.value", "any.uuid", "vars.id"].map(
  (name) => `\${{ ${name} }}`,
);

test.each([
  [1, 1, true],
  [NUMBER, 1, true],
  [VALUE, NUMBER, true],
  [TEXT, "a", true],
  [TEXT, UUID, true],
  [`/a/${UUID}`, `/a/${ID}`, true],
  [`/${TEXT}/${ID}`, `/a/${ID}`, true],
  [1, "1", false],
  [1, NUMBER, false],
  ["a", TEXT, false],
  [UUID, TEXT, false],
  [TEXT, VALUE, false],
  [TEXT, NUMBER, false],
  [ID, "${{ vars.other }}", false],
  [`/a/${ID}`, "/a/${{ vars.other }}", false],
  [ID, UUID, false],
  [`/a/${UUID}`, `/b/${ID}`, false],
  [`/a/${UUID}`, "/a/", false],
  [UUID, `${ID}/a`, false],
])("whether %j is kept by %j", (was, now, expected) => {
  expect(keepsLeaf(was, now)).toBe(expected);
});

test.each([
  [{ a: 1 }, { a: 1, b: 2 }, {}, []],
  [{ a: 1, b: null }, { a: 2 }, {}, ["$.a was changed", "$.b was removed"]],
  [{ a: VALUE }, {}, {}, ["$.a was removed"]],
  [{ a: UUID }, { a: "b" }, { ignore: ["$.a"] }, ["$.a was changed"]],
  [{ a: {} }, { a: [] }, {}, ["$.a was changed"]],
  [[1], [1, 2], {}, ["$ was changed"]],
  [[1, 2], [2, 1], {}, ["$[0] was changed", "$[1] was changed"]],
  [[1, 2], [2, 1], { unordered: ["$"] }, []],
  [[1, 2], [1, 1], { unordered: ["$"] }, ["$[1] was changed"]],
  [{ a: 1 }, { a: 2 }, { ignore: ["$.a"] }, []],
  [{ a: 1 }, { a: "b" }, { ignore: ["$.a"] }, ["$.a was changed"]],
  [{ a: UUID }, { a: TEXT }, { ignore: ["$.a"] }, ["$.a was changed"]],
  ["a", TEXT, {}, ["$ was replaced by a placeholder"]],
  ["a", ID, {}, ["$ was changed"]],
])("from %j to %j, where the base left free %j", (was, now, free, expected) => {
  expect(compareJsonPins("json", was, now, free).map(({ what }) => what)).toEqual(
    expected.map((what) => `json ${what}`),
  );
});

test.each([
  [{ "content-type": "text/html" }, { "content-type": "text/html; charset=utf-8" }, 0],
  [{ "set-cookie": ["a", "b"] }, { "set-cookie": ["c", "b", "a"] }, 0],
  [{ "content-type": "text/html" }, { "content-type": "text/plain; a" }, 1],
  [{ link: "a" }, { link: "a; b" }, 1],
  [{ "set-cookie": ["a", "b"] }, { "set-cookie": "a" }, 1],
  [{ etag: TEXT }, {}, 1],
])("headers, from %j to %j", (was, now, count) => {
  expect(compareHeaderPins("recorded", was, now)).toHaveLength(count);
});

test.each([
  [undefined, "a", 0, 0],
  ["a", "a", 0, 0],
  [VALUE, "a", 1, 0],
  [VALUE, undefined, 1, 1],
  ["a", "b", 1, 1],
])("from %j to %j, what is kept has %i loosenings, and what is pinned %i", (was, now, ...counts) => {
  expect([kept(), pinned()].map(({ compare }) => compare(was, now, { name: "a" }).length)).toEqual(counts);
});

test.each([
  [["a", "b"], ["b", "c"], ["c"], ["b"]],
  [undefined, ["a"], ["a"], []],
  [["a"], undefined, [], []],
])("of the excuses %j and %j, %j are new and %j stay", (was, now, added, both) => {
  const { compare, tighten } = excuses((entry) => entry);
  expect([compare(was, now, {}).map(({ what }) => what), tighten(was, now, {})]).toEqual([added, both]);
});

test.each([
  [{ a: 1, b: [{ c: 2, d: 3 }] }, { b: [{ d: 3, c: 2 }], a: 1, e: undefined }, true],
  [[1, 2], [2, 1], false],
  [{ a: null }, {}, false],
  ["1", 1, false],
  [undefined, null, false],
])("whether %j is the same as %j", (a, b, expected) => {
  expect(isSame(a, b)).toBe(expected);
});

test("a template has one spelling, and only a variable is renamed", () => {
  const value = { "${{vars.a}}": ["${{vars.b}} ${{uuid}} ${{ cache.a }} ${{ envy.a }} vars.a", 1] };
  expect(respell(value, new Map([["a", "z"]]))).toEqual({
    "${{ vars.z }}": ["${{ vars.b }} ${{ uuid }} ${{ cache.a }} ${{ envy.a }} vars.a", 1],
  });
});

const pointerTo = (text: string) =>
  `version https://git-lfs.github.com/spec/v1\noid sha256:${createHash("sha256").update(text).digest("hex")}\nsize 2\n`;

test.each([
  ["a\r\nb", "a\nb", true],
  ["\0a", pointerTo("\0a"), true],
  ["\0\r\n", "\0\n", false],
  ["\0a", `# ${pointerTo("\0a")}`, false],
  ["a", "b", false],
])("whether a checkout may have %j for %j", (a, b, expected) => {
  expect(contentOf(Buffer.from(a)) === contentOf(Buffer.from(b))).toBe(expected);
});

test.each([
  ["a1 b1", "x2 a2 y2 b2", "a1,a2,b1,b2"],
  ["a1", "a2 a3", "a1,a2"],
  ["a1 b1 c1", "b2 c2 a2", "b1,b2,c1,c2"],
  ["a1 b1", "c2", ""],
])("%s is aligned with %s as %s", (base, branch, pairs) => {
  expect(String([...align(base.split(" "), branch.split(" "), (was, now) => Number(was[0] === now[0]))])).toBe(pairs);
});

test("what is left is paired once, by the surest test first", () => {
  const tests = [(was: string, now: string) => was[0] === now[0], () => true];
  expect(
    Object.fromEntries(pairRest(["a1", "b1", "c1", "d1"], ["a2", "c2", "x2"], tests, new Map([["d1", "a2"]]))),
  ).toEqual({ d1: "a2", c1: "c2", a1: "x2" });
});

test("a time may come to need a zone, and not cease to", () => {
  const [loose, strict] = ["${{ any.timestamp }}", "${{ any.instant }}"];
  expect([keepsLeaf(loose, strict), keepsLeaf(strict, loose)]).toEqual([true, false]);
});
