import { expect, test } from "vitest";
import { levelOf } from "../../../src/core/rules.js";

const OTHERS = ["lost-write", "partial-write", "duplicate-effect", "no-deadline", "no-recovery", "crash"];
const off = (rules: string[]) => Object.fromEntries(rules.map((rule) => [rule, "off"]));

test.each([
  [off(OTHERS), "off"],
  [off(OTHERS.slice(1)), "error"],
  [{ ...off(OTHERS), "fails-open": "warning" }, "warning"],
])("under the rules %j, fails-open is %s for the guard as for a run", (rules, level) => {
  expect([levelOf({ rules }, "fails-open"), levelOf({ rules }, "race")]).toEqual([level, "error"]);
});
