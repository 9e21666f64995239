/** The step that sends requests at once. */
import { describe, expect, it } from "vitest";
import { missing } from "../support/needs.js";
import { found, market } from "./support.js";

const REDEEM = "{ request: POST /redemptions, json: { code: WELCOME } }";

function drill(step: string) {
  return market().write({ "market.drill.yaml": `scenarios:\n  - name: at once\n    steps:\n      - { ${step} }\n` });
}

const sending = (count: number, rest: string) => drill(`together: [${Array(count).fill(REDEEM)}], ${rest}`);

describe.concurrent.skipIf(missing("postgres"))("together", () => {
  it("fails where more than one succeeds, and lists the answers", async () => {
    const { findings, exitCode } = await sending(5, "succeed: 1").report(["verify"], { CHANGES: "coupon" });
    expect(exitCode).toBe(1);
    expect(findings).toMatchObject([
      {
        rule: "mismatch",
        line: 4,
        message: "Of 5 requests that were sent together, 5 succeeded, not 1.",
        detail: Array(5).fill("POST /redemptions → 200"),
      },
    ]);
  });

  it("holds them again after a write that comes before the check", async () => {
    const { findings } = await sending(3, "succeed: 1").report(["verify"], { CHANGES: "coupon,touch" });
    expect(findings).toMatchObject([{ message: "Of 3 requests that were sent together, 3 succeeded, not 1." }]);
  });

  it.for(["", "touch", "advisory", "version", "serializable", "mutex", "pool-of-one"])(
    "passes with %j",
    async (CHANGES, { expect }) => {
      const report = await sending(5, "succeed: 1").report(["verify"], { CHANGES });
      expect([found(report), report.exitCode]).toEqual([[], 0]);
    },
  );

  it("fails a hold that meets no call, and lists the calls", async () => {
    const { findings } = await sending(2, "hold: { dependency: db, call: UPDATE vouchers }").report(["verify"]);
    expect(findings[0].message).toContain("made no call UPDATE vouchers to db that could be held");
    expect(findings[0].detail).toContain("db: UPDATE coupons");
  });
});

it.concurrent.for([
  [2, "", 'This "together" step checks nothing.'],
  [3, "hold: { dependency: db, call: COMMIT }", 'This "together" step checks nothing.'],
  [2, "succeed: 3", "3 requests cannot succeed, since the step sends 2."],
  [1, "succeed: 1", "at least two requests"],
  [2, "hold: { dependency: bd, call: COMMIT }", 'Unknown dependency "bd"'],
  [2, "succeed: 1, expect: { status: 200 }", '"expect" cannot be in the same step as "together".'],
] as const)("refuses %i requests with %j", async ([count, rest, message], { expect }) => {
  const { error } = await sending(count, rest).report(["verify"]);
  expect(error).toMatchObject({ file: "market.drill.yaml", line: 4, message: expect.stringContaining(message) });
});
