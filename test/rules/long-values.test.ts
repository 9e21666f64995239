import fc from "fast-check";
import { expect, test } from "vitest";
import { Redactor } from "../../src/core/redactor.js";
import { findingOf } from "../../src/guard/findings.js";
import { diffLines } from "../../src/match/excerpts.js";
import type { Pins } from "../../src/match/response.js";
import { showEffectDifferences } from "../../src/rules/show-effects.js";
import { any, compare, json, raw, UUIDS } from "../match/support.js";
import { exchange, findings, STEP_AT, scenario, step } from "./support.js";

const FILLER = "lorem ipsum dolor sit amet ".repeat(20);
const spread = (...words: string[]) => FILLER + words.map((word) => `${word} ${FILLER}`).join("");
const marksIn = (lines: string[] = []) => lines.map((line) => line[0] + (line.match(/⟦.*?⟧/g) ?? []).join(""));

function diffOf(recorded: Omit<Pins["recorded"], "status">, response, values = {}, redactor = new Redactor()) {
  const pins = { recorded: { status: 200, ...recorded } };
  const { differences } = compare(pins, response, values);
  return findings(scenario([step(exchange("GET /a", response), pins, { differences, values })]), { redactor })[0].diff;
}

test("a long string is cut around its change", () => {
  expect(diffOf({ json: { a: spread("price is 10") } }, json({ a: spread("price is 19") }))).toEqual([
    "- $.a: …ipsum dolor sit amet price is ⟦10⟧ lorem ipsum dolor sit amet lo…",
    "+ $.a: …ipsum dolor sit amet price is ⟦19⟧ lorem ipsum dolor sit amet lo…",
  ]);
});

test.each([
  ["far apart", spread("a", "b", "c"), spread("x", "y", "z"), ["-⟦a⟧", "+⟦x⟧", "-⟦b⟧", "+⟦y⟧", "-⟦c⟧", "+⟦z⟧"]],
  ["near each other", spread("1 and 2"), spread("3 and 4"), ["-⟦1⟧⟦2⟧", "+⟦3⟧⟦4⟧"]],
  ["an added word", spread("is here"), spread("is not here"), ["-⟦⟧", "+⟦not ⟧"]],
  ["a space", spread("a b"), spread("a  b"), ["-⟦⟧", "+⟦ ⟧"]],
  [
    "within one long word",
    `${"A".repeat(900)}b${"C".repeat(900)}`,
    `${"A".repeat(900)}x${"C".repeat(900)}`,
    ["-⟦b⟧", "+⟦x⟧"],
  ],
  [
    "in text with no spaces",
    "価格は十円です".repeat(80),
    `${"価格は十円です".repeat(79)}価格は百円です`,
    ["-⟦十⟧", "+⟦百⟧"],
  ],
  ["an emoji", spread("😀"), spread("😁"), ["-⟦😀⟧", "+⟦😁⟧"]],
  ["between escapes", spread('\nmode="prod"'), spread('\nmode="debug"'), ["-⟦prod⟧", "+⟦debug⟧"]],
])("each change in a line is marked: %s", (_, wanted, got, marks) => {
  expect(marksIn(diffOf({ json: wanted }, json(got)))).toEqual(marks);
});

test("changes past the twelfth in one value are counted", () => {
  const diff = diffOf({ text: spread(...Array(15).fill("old")) }, raw(spread(...Array(15).fill("new"))));
  expect(diff.slice(23)).toEqual([expect.stringContaining("⟦new⟧"), "  body, line 1: and 3 more changes"]);
});

test("what fits a placeholder or a name is no change", () => {
  const page = (id: string, who: string, date: string, order: string, price: number) =>
    `${`<li id="row-${id}">by ${who} on ${date}, <a href="/orders/${order}">see</a></li>`.repeat(20)}<b>${price}</b>`;
  const text = page(any("uuid"), any("string"), any("timestamp"), "${{ vars.id }}", 10);
  const now = (order: string) => raw(page(UUIDS[0], "Ada King Lovelace", "Wed, 02 Jan 2030 03:04:05 GMT", order, 99));
  expect(marksIn(diffOf({ text }, now("7"), { "vars.id": 7 }))).toEqual(["-⟦10⟧", "+⟦99⟧"]);
  expect(marksIn(diffOf({ text }, now("8"), { "vars.id": 7 })).slice(0, 2)).toEqual(["-⟦${{ vars.id }}⟧", "+⟦8⟧"]);
});

test("a long list that has lost an item shows that item", () => {
  const list = (id, ms) => Array.from({ length: 900 }, (_, n) => ({ n, id, ms }));
  const diff = diffOf({ json: list(any("uuid"), any("number")) }, json(list(UUIDS[1], 4).toSpliced(700, 1)));
  expect(marksIn(diff)).toEqual([expect.stringContaining('"n":700,'), "+⟦⟧"]);
});

test("a placeholder for a string does not hide the item after it", () => {
  const diff = diffOf({ json: ["a", FILLER, any("string"), FILLER] }, json(["b", FILLER, "x", "extra", FILLER]));
  expect(marksIn(diff).join()).toMatch(/extra|"x"/);
});

test("values that have nothing in common are one change", () => {
  const diff = diffOf({ json: FILLER }, json("<p>Service sit unavailable</p> ".repeat(20)));
  expect(marksIn(diff)).toEqual([expect.stringMatching(/^-⟦lorem/), expect.stringMatching(/^\+⟦<p>Service/)]);
});

test("no cut shows a part of a secret", () => {
  const redactor = new Redactor();
  redactor.add("KEY", "QZQZ-QZQZ QZQZ/QZQZ");
  for (let distance = 0; distance < 40; distance++) {
    const text = (word: string) =>
      spread(["QZQZ-QZQZ QZQZ/QZQZ", word, "QZQZ-QZQZ QZQZ/QZQZ"].join(" ".repeat(distance + 1)));
    const diff = diffOf({ text: text("old") }, raw(text("new")), {}, redactor);
    expect(marksIn(diff)).toEqual(["-⟦old⟧", "+⟦new⟧"]);
    expect(diff.join()).not.toMatch(/[QZ]/);
  }
});

test("the lines of a secret stay redacted when a body is compared line by line", () => {
  const redactor = new Redactor();
  const secret = '{\n  "private_key": "QZQZ QZQZ",\n  "client_id": "QZQZQZQZ"\n}';
  redactor.add("ACCOUNT", secret);
  const diff = diffOf({ text: "a\nb\nc\nd" }, raw(secret), {}, redactor);
  expect(diff).toContain('+ body, line 2: "[redacted ACCOUNT]"');
  expect(diff.join()).not.toContain("QZ");
});

test("the short lines of a secret are not shown either", () => {
  const redactor = new Redactor();
  redactor.add("LOGIN", "QZ-user\nQZ-word");
  const diff = diffOf({ text: "a\nb\nc" }, raw("new\nlogin=QZ-user\nQZ-word\nend"), {}, redactor);
  expect(diff.filter((line) => line.startsWith("+")).map((line) => line.split(": ")[1])).toEqual([
    '"new"',
    '"[redacted]"',
    '"[redacted]"',
    '"end"',
  ]);
});

test("a secret that the body has escaped already is redacted", () => {
  const redactor = new Redactor();
  redactor.add("KEY", 'QZ"QZ\\QZ');
  const event = JSON.stringify({ key: 'QZ"QZ\\QZ' });
  for (const diff of [
    diffOf({ text: "data: 1" }, raw(`data: ${event}`), {}, redactor),
    diffOf({ json: [] }, json([{ event }]), {}, redactor),
  ]) {
    expect(diff[1]).toContain("[redacted KEY]");
    expect(diff.join()).not.toContain("QZ");
  }
});

test("a short pattern shows where a long value ends otherwise", () => {
  expect(diffOf({ json: `${any("string")} paid` }, json(`${FILLER}refused`))[1]).toMatch(/refused⟧"$/);
});

test.each([
  ["a space that does not break", "10 €", "10\u00a0€", '"10 €"', '"10\\u00a0€"'],
  ["a character of no width", "ab", "a\u200bb", '"ab"', '"a\\u200bb"'],
  ["an accent in two forms", "Zo\u00eb", "Zoe\u0308", '"Zo\\u00eb"', '"Zoe\\u0308"'],
  ["but not one that both have", "10\u00a0€", "11\u00a0€", '"10\u00a0€"', '"11\u00a0€"'],
])("a difference that cannot be seen is spelled out: %s", (_, wanted, got, should, is) => {
  expect(diffOf({ json: wanted }, json(got))).toEqual([`- $: ${should}`, `+ $: ${is}`]);
});

test("a long list that has lost an item names it, whatever else in it is ignored or new", () => {
  const list = (more) => Array.from({ length: 600 }, (_, n) => ({ n, ...more }));
  const pins = { recorded: { status: 200, json: list({ ms: 1 }) }, ignore: ["$[*].ms"] };
  const { differences } = compare(pins, json(list({ ms: 2, tag: "new" }).toSpliced(300, 1)));
  expect(differences[0].hint).toBe("Its length is 599, not 600. The first item that differs is $[300].");
});

test("two values that look alike once redacted say so", () => {
  const redactor = new Redactor();
  redactor.conceal({ values: ["Old-Token-123", "New-Token-456"], fields: [] });
  const diff = diffOf({ text: spread("Old-Token-123") }, raw(spread("New-Token-456")), {}, redactor);
  expect(diff.at(-1)).toBe("  They differ in what is redacted.");
});

test("a header, an effect and a loosened pin are cut around their change too", () => {
  const [wanted, got] = [spread("self"), spread("unsafe")];
  const effect = { against: "recorded", dependency: "db", place: "mail", kind: "added", part: "body" } as const;
  for (const diff of [
    diffOf({ headers: { "content-security-policy": wanted } }, raw("", [["content-security-policy", got]])),
    showEffectDifferences([{ ...effect, wanted, got }], new Redactor()),
    findingOf({ what: "It changed", was: wanted, now: got, at: STEP_AT }).diff,
  ])
    expect(marksIn(diff)).toEqual(["-⟦self⟧", "+⟦unsafe⟧"]);
});

test("long values that differ give short, well-formed lines that differ", () => {
  const piece = fc.constantFrom("a", "b", " ", ",", '"', "\\", "😀", "😁", "𐐀", "é", "x".repeat(70), "😀".repeat(95));
  const text = fc.array(piece, { maxLength: 12 }).map((pieces) => pieces.join(""));
  const holds = (before: string, a: string, b: string, after: string) => {
    fc.pre(a !== b);
    const lines = diffLines("", FILLER + before + a + after, FILLER + before + b + after);
    expect(lines[0]).toContain("⟦");
    for (const line of lines) expect(line).toMatch(/^\P{Cs}{1,300}$/u);
    const side = (sign: string) => lines.filter((line) => line.startsWith(sign)).map((line) => line.slice(1));
    if (!lines.some((line) => /⟦[^⟧]*…/.test(line))) expect(side("-")).not.toEqual(side("+"));
  };
  fc.assert(fc.property(text, text, text, text, holds), { seed: 1, numRuns: 1000 });
});
