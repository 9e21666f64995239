import { createHash } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { containsText, matchesText } from "../../src/match/text-pattern.js";
import { any, compare, raw, record, scopeOf } from "./support.js";

const idOf = (seed: string) => createHash("sha256").update(seed).digest("base64url").slice(0, 22);
const lines = (count: number, write: (n: number) => string) =>
  Array.from({ length: count }, (_, n) => write(n)).join("\n");
const page = (id: (n: number) => string, count: number) => lines(count, (n) => `<li id="${id(n)}">item ${n}</li>`);
const run = (seed: string, count: number) => page((n) => idOf(seed + n), count);

test.each([700, 3000])("a page with %i random ids is pinned but for them", (count) => {
  const { recorded, flaky } = record(raw(run("a", count)), raw(run("b", count)));
  expect(flaky).toEqual([]);
  expect(recorded.text?.replace(/id="[^"]*"/g, "id")).toBe(run("a", count).replace(/id="[^"]*"/g, "id"));
  expect(recorded.text?.split(any("string"))).toHaveLength(count + 1);
  const changed = run("a", count).replace("item 650<", "item 605<");
  expect(compare({ recorded }, raw(changed)).differences).toHaveLength(1);
});

test("a status that differs among many ids is still flaky", () => {
  const { flaky } = record(raw(`${run("a", 1500)} db: up`), raw(`${run("b", 1500)} db: down`));
  expect(flaky).toMatchObject([{ where: "body" }]);
  expect(flaky[0]?.hint).toBeUndefined();
});

test.each([
  ["id=Xk3f-ok-9QmZa2Lp", "id=b7Tq-Rw-c4HnV8sd", false],
  ["id=up-Xk3f9QmZa2Lpx", "id=b7TqYRwac4HnV8sd", false],
  ["db-1-up", "db-1-down", true],
  ["db:up id=Xk3f9QmZa2Lp", "db:down id=b7Tqc4HnV8sd", true],
  ["connected", "errorConnect504", true],
])("%s beside %s is a change of status: %s", (first, second, isFlaky) => {
  expect(record(raw(first), raw(second)).flaky.length > 0).toBe(isFlaky);
});

test("texts that differ in too many words are flaky, and the limit is named", () => {
  const { flaky } = record(raw(lines(1100, () => "apple")), raw(lines(1100, () => "pear")));
  expect(flaky).toMatchObject([{ where: "body", hint: expect.stringContaining("more than 2,000 words") }]);
});

test("free text in a pattern matches as a regular expression's would, however far it reaches", () => {
  const piece = fc.constantFrom("a", "b", "ab", "-".repeat(31), "-".repeat(130), "-".repeat(2100));
  const pattern = fc.array(fc.oneof(fc.constantFrom("a", "b", "-", "*"), fc.constant("*")), { maxLength: 6 });
  const agrees = (pieces: string[], parts: string[]) => {
    const [text, written] = [pieces.join(""), parts.join("").replaceAll("*", any("string"))];
    // Dashes are cut to more than a pattern can count, so that the expression need not backtrack over them.
    const [short, source] = [text.replace(/-+/g, "-".repeat(7)), parts.join("").replaceAll("*", ".*")];
    expect(matchesText(written, text, scopeOf())).toBe(new RegExp(`^${source}$`).test(short));
    expect(containsText(written, text, scopeOf())).toBe(new RegExp(source).test(short));
  };
  fc.assert(fc.property(fc.array(piece, { maxLength: 6 }), pattern, agrees), { seed: 1, numRuns: 1000 });
});
