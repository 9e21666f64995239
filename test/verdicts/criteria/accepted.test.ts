import { expect, test } from "vitest";
import { assignEntries, describeEntry, usualRunOf } from "../../../src/criteria/accepted.js";

const lost = (atStake: string[], severity = "error") => ({ rule: "lost-write", severity, atStake, steps: 1 });
const mismatch = (atStake: string[], line = 1) => ({ ...lost(atStake), rule: "mismatch", file: "a", line });

test.each([
  ["the one with fewer stakes", lost(["a"]), [lost(["a", "b"], "warning"), lost(["a", "b"]), lost(["a"])], 2],
  ["the one for a warning", lost(["a"], "warning"), [lost(["a"]), lost(["a"], "warning")], 1],
  ["fewer stakes before a lower severity", lost(["a"], "warning"), [lost(["a", "b"], "warning"), lost(["a"])], 1],
])("a finding takes the narrowest entry: %s", (_, finding, entries, index) => {
  expect(assignEntries([finding], entries).get(finding)).toBe(entries[index]);
});

test("the broadest finding chooses first", () => {
  const [narrow, broad] = [mismatch(["a"], 1), mismatch(["a", "b"], 2)];
  expect(assignEntries([narrow, broad], [mismatch(["a", "b"]), mismatch(["a", "c", "d"])]).size).toBe(2);
});

test("an entry is told by all that it names", () => {
  expect(describeEntry({ ...lost(["a", "b"], "warning"), route: "POST /a", dependency: "db" })).toBe(
    "lost-write (warning) on POST /a with db: a; b",
  );
  expect(describeEntry({ rule: "crash", severity: "error" })).toBe("crash");
});

test("only the kind of run that shows a rule can tell that it is gone", () => {
  expect(["race", "migration-fails", "mismatch"].map(usualRunOf)).toEqual(["explore", "upgrade", "verify"]);
});
