/** Each rule of `explore`, tripped by a change that leaves every happy path as it was. */
import { describe, expect, it } from "vitest";
import { missing } from "../support/needs.js";
import { explore, found, shop } from "./support.js";

/** A random key lets a double click charge twice, as it does a retry. */
const CHARGED_TWICE = ["duplicate-effect", "race"].map((rule) => `${rule} POST /orders [payments.POST /charges]`);

describe.concurrent("explore finds", () => {
  it.for([
    ["swallow", "redeem a coupon", ["lost-write POST /redemptions [db.ledger]"]],
    ["swallow-charge", "place an order", ["lost-write POST /orders [payments.POST /charges]"]],
    ["swallow-retried", "place an order", ["lost-write POST /orders [payments.POST /charges]"]],
    ["credit-first", "redeem a coupon", ["partial-write POST /redemptions [db.users]"]],
    ["reply-first", "sign up", ["lost-write POST /users [db.profiles, db.users]"]],
    ["write-later", "sign up", ["partial-write POST /users [db.events]", "lost-write POST /users [db.events]"]],
    ["random-key", "place an order", CHARGED_TWICE],
    ["random-key,late-retry", "place an order", CHARGED_TWICE],
    ["seen-first", "rename", ["lost-write PUT /profiles/* [db.profiles]"]],
    ["scheduler", "sign up", ["partial-write POST /users [db.events]", "lost-write POST /users [db.events]"]],
    [
      "early-return",
      "an address is taken",
      ["no-recovery POST /users [an open transaction, with no fault on]", "no-recovery POST /users [db]"],
    ],
    ["no-refund", "donate", ["duplicate-effect POST /donations [payments.POST /charges]"]],
    ["no-timeout", "prices", ["no-deadline GET /prices [payments]"]],
    ["no-db-timeout", "sign up", ["no-deadline (warning) [db]"]],
    ["no-rollback", "sign up", ["no-recovery POST /users [db]"]],
    ["no-release", "sign up", ["no-recovery POST /users [db]"]],
    ["rollback-throws,big-pool", "sign up", ["no-recovery POST /users [db]"]],
  ] as const)("%s", async ([change, scenario, findings], { expect, skip }) => {
    // PGlite answers nobody while a transaction is open.
    if (change === "early-return" && missing("postgres")) skip();
    const report = await explore(shop(scenario), change);
    expect(found(report).sort()).toEqual([...findings].sort());
    expect(report.exitCode).toBe(findings[0].includes("warning") ? 0 : 1);
  });

  it("a crash, once, with the service's last words", async () => {
    const report = await explore(shop("sign up"), "no-listener");
    expect(found(report)).toEqual(["crash POST /users [db]"]);
    expect(report.findings[0].log.join("\n")).toContain("Unhandled 'error' event");
  });

  it.for(["local", "embedded"])("a dropped transaction on %s Postgres, and shows why", async (provider, { skip }) => {
    if (provider === "local" && missing("postgres")) skip();
    const sandbox = shop("redeem a coupon").edit(
      "firedrill.yaml",
      "type: postgres",
      `type: postgres, provider: ${provider}`,
    );
    const report = await explore(sandbox, "no-transaction");
    expect(found(report).sort()).toEqual([
      "partial-write POST /redemptions [db.ledger, db.users]",
      "partial-write POST /users [db.profiles]",
    ]);
    const { message, detail, diff, file, line } = report.findings.find(({ route }) => route === "POST /redemptions");
    expect([file, line]).toEqual(["shop.drill.yaml", 6]);
    expect(message).toBe(
      "When UPDATE users on db gets an error, POST /redemptions answers 503. Sent again it answers 409 and is left half done: db.ledger lacks a row and db.users lacks a change.",
    );
    expect(detail).toEqual([
      "  db: UPDATE coupons",
      "✗ db: UPDATE users  (got an error)",
      'POST /redemptions → 503 {"error":"try again shortly"}',
      'Sent again: POST /redemptions → 409 {"error":"refused"}',
    ]);
    expect(diff).toEqual([
      "  db.coupons changed: { redeemed_by: [null,1] }",
      '- db.ledger added: { user_id: 1, amount: 500, reason: "coupon" }',
      "- db.users changed: { credit: [0,500] }",
    ]);
  });

  it("a swallowed write that is not said to be best-effort", async () => {
    const report = await explore(shop("read a user").edit("firedrill.yaml", ", ignoreEffects: [views]", ""));
    expect(found(report)).toEqual(["lost-write GET /users/* [db.views]"]);
  });
});
