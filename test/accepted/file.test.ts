import { readFileSync } from "node:fs";
import { Ajv } from "ajv";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { parseAccepted } from "../../src/project/accepted.js";
import { type NewEntry, withEntries } from "../../src/project/append-accepted.js";
import { failureOf } from "../../src/run/conclude.js";
import { blocksOf } from "../docs/pages.js";

const NEW: NewEntry = {
  rule: "lost-write",
  severity: "error",
  route: "POST /b",
  atStake: ["db.b"],
  steps: 1,
  seenIn: "explore",
  reason: "later",
};
const item = (indent: string) =>
  ["- rule: lost-write", "  route: POST /b", "  atStake: [ db.b ]", "  reason: later"]
    .map((line) => `${indent}${line}\n`)
    .join("");
const JSON_ITEM = '{"rule":"lost-write","route":"POST /b","atStake":["db.b"],"reason":"later"}';
const OLD = "accepted:\n  - rule: crash   # why\n    reason: old\n";
const added = (text: string) => withEntries(Buffer.from(text), [NEW]).toString();

describe("adding an entry", () => {
  test.each([
    ["nothing", "", `version: 1\naccepted:\n${item("  ")}`],
    ["a comment alone", "# mine", `# mine\nversion: 1\naccepted:\n${item("  ")}`],
    ["no list", "version: 1 # one\n", `version: 1 # one\naccepted:\n${item("  ")}`],
    ["an empty key", "accepted: # none\nversion: 1\n", `accepted: # none\n${item("  ")}version: 1\n`],
    ["an empty list", "accepted: [] # none\n", `accepted: # none\n${item("  ")}`],
    ["comments", `${OLD}    # its own\n\n# the end\n`, `${OLD}    # its own\n${item("  ")}\n# the end\n`],
    ["no last line end", OLD.trimEnd(), OLD + item("  ").trimEnd()],
    [
      "dashes at the margin",
      "accepted:\n- { rule: crash, reason: a }\nversion: 1\n",
      `accepted:\n- { rule: crash, reason: a }\n${item("")}version: 1\n`,
    ],
    [
      "block text",
      "accepted:\n  - rule: crash\n    reason: |\n      a\n",
      `accepted:\n  - rule: crash\n    reason: |\n      a\n${item("  ")}`,
    ],
    [
      "JSON",
      '{"accepted": [{"rule": "crash", "reason": "a"}]}',
      `{"accepted": [{"rule": "crash", "reason": "a"}, ${JSON_ITEM}]}`,
    ],
    ["a mark and CRLF", `\ufeff${OLD}`.replaceAll("\n", "\r\n"), `\ufeff${OLD}${item("  ")}`.replaceAll("\n", "\r\n")],
  ])("keeps a file with %s as it is", (_, before, after) => expect(added(before)).toBe(after));

  test("keeps any text as text", () => {
    const text = fc
      .string({ unit: fc.constantFrom(..."a1 :#-\"'\n[]{}*&|>é\\"), minLength: 1 })
      .filter((each) => each === each.trim());
    const holds = (reason: string, stake: string) => {
      const [, entry] = parseAccepted(withEntries(Buffer.from(OLD), [{ ...NEW, reason, atStake: [stake] }]));
      expect(entry).toMatchObject({ reason, atStake: [stake] });
    };
    fc.assert(fc.property(text, text, holds), { seed: 1, numRuns: 300 });
  });
});

test("what is typed by hand is read as it was meant", () => {
  const text = "accepted:\n  - { rule: mismatch, route: post  /a, atStake: ' x ', steps: '2', reason: 0123 }\n";
  expect(parseAccepted(Buffer.from(text))).toMatchObject([
    { route: "POST /a", atStake: ["x"], steps: 2, reason: "0123", severity: "error", at: { line: 2 } },
  ]);
});

test.each([
  ["rule: weakened\n    reason: a", 4, "`weakened` cannot be accepted."],
  ["rule: lost-wirte\n    reason: a", 4, 'Did you mean "lost-write"?'],
  ["rule: crash", 4, '"reason" is missing.'],
  ["rule: crash\n    reason: ' '", 5, '"reason" must not be empty.'],
  ["rule: crash\n    reason: a\n    atstake: b", 6, 'Did you mean "atStake"?'],
  ["rule: crash\n    reason: a\n    route: /a", 6, "must be a method and a path"],
  ["rule: crash\n    reason: a\n    steps: 2", 6, '"steps" does not apply to crash'],
  ["rule: crash\n    reason: a\n    failing: COMMIT", 6, '"failing" applies only to lost-write.'],
  ["rule: lost-write\n    reason: a\n    perRow: 2", 6, '"perRow" applies only to unbounded-query.'],
])("%j is refused at its line", (entry, line, message) => {
  const attempt = Promise.resolve(Buffer.from(`${OLD}  - ${entry}\n`)).then(parseAccepted);
  return expect(attempt.catch(failureOf)).resolves.toMatchObject({
    exitCode: 2,
    error: { file: "firedrill.accepted.yaml", line, message: expect.stringContaining(message) },
  });
});

test("the manual's example loads and fits the JSON Schema, which refuses typos and `weakened`", () => {
  const { text } = blocksOf("docs/accepting.md").find(({ language }) => language === "yaml");
  const schema = JSON.parse(readFileSync("schemas/accepted.schema.json", "utf8"));
  const fits = new Ajv({ allowUnionTypes: true }).compile(schema);
  expect(parseAccepted(Buffer.from(text))).toHaveLength(2);
  const texts = [text, text.replace("atStake", "stake"), text.replace("lost-write", "weakened")];
  expect(texts.map((each) => fits(parse(each)))).toEqual([true, false, false]);
});
