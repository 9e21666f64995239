/** Two requests at once: each kind of race, and each honest way of having none. */
import { describe, expect, it } from "vitest";
import { missing } from "../support/needs.js";
import { explore, found, market, othersOf } from "./support.js";

const withoutServer = missing("postgres");

describe.concurrent.skipIf(withoutServer)("explore finds", () => {
  it.for([
    ["coupon", "coupon", "race POST /redemptions [db.accounts, db.coupons]"],
    ["coupon,hash", "coupon", "race POST /redemptions [db.accounts, db.coupons]"],
    ["stock", "stock", "race POST /purchases [db.stock]"],
    ["late-cancel", "too late to cancel", "race POST /shipments [db.shipments beside POST /cancellations]"],
    ["cart", "cart", "race POST /lines [db.carts]"],
    ["refund-twice", "refund", "race POST /refunds [db.ledger]"],
    ["quota", "quota", "race POST /exports [db.exports]"],
    ["quota,by-redirect", "quota", "race POST /exports [db.exports]"],
    ["oversell", "last in stock", "race POST /reservations [db.stock]"],
    ["pay", "pay", "race POST /payments [payments.POST /charges]"],
    ["join", "join", "race POST /members [db.members]"],
    ["invoice", "invoice", "race POST /invoices [db.invoices.number]"],
    ["link", "link", "race GET /links/abc [two successes]"],
    ["deadlock", "transfer", "race POST /transfers [a deadlock on db]"],
    ["save-all", "profile", "race PATCH /accounts/* [db.accounts]"],
    ["late-item", "ship", "race POST /items [db.shipments beside POST /shipments]"],
    ["handle", "handle", "race (warning) POST /handles [a server error]"],
    ["serializable,no-retry", "coupon", "race (warning) POST /redemptions [a server error]"],
    ["deadlock,retry-deadlock", "transfer", "race (warning) POST /transfers [a deadlock on db]"],
  ])("%s, and its drill shows it until it is mended", async ([change, scenario, finding], { expect }) => {
    const sandbox = market(scenario);
    const report = await explore(sandbox, change);
    expect(found(report)).toEqual([finding]);
    expect(report.exitCode).toBe(finding.includes("warning") ? 0 : 1);

    sandbox.write({ "market.drill.yaml": report.findings[0].replay });
    expect(found(await sandbox.report(["verify"], { CHANGES: change }))).toEqual([finding]);
    const mended = await sandbox.report(["verify"]);
    expect([found(mended), mended.exitCode]).toEqual([[], 0]);
  });

  it("a race that a pool of one does not prevent, and says when its drill's call is gone", async () => {
    const sandbox = market("stock");
    const report = await explore(sandbox, "stock,pool-of-one");
    expect(found(report)).toEqual(["race POST /purchases [db.stock]"]);
    const { findings } = await sandbox.write({ "market.drill.yaml": report.findings[0].replay }).report(["verify"]);
    expect(findings).toMatchObject([{ message: expect.stringContaining("made no call SELECT FROM stock") }]);
  });

  it("a race in drills that pin nothing, and gives a drill that runs", async () => {
    const sandbox = market();
    sandbox.write({
      "market.drill.yaml": `scenarios: [{ name: a, steps: [{ request: POST /lines }, { request: POST /invoices }] }]`,
    });
    sandbox.write({ "market.drill.yaml": (await explore(sandbox, "invoice")).findings[0].replay });
    expect(found(await sandbox.report(["verify"], { CHANGES: "invoice" }))).toEqual([
      "race POST /invoices [db.invoices.number]",
    ]);
  });

  it("a coupon that is used twice, and shows the calls side by side", async () => {
    const [finding] = (await explore(market("coupon"), "coupon")).findings;
    expect(finding.message).toBe(
      "When POST /redemptions is about to send UPDATE coupons to db and a second one comes, they get 200 and 200, and db.accounts has another credit and db.coupons has another version.",
    );
    expect(finding.detail).toEqual([
      "  A: POST /redemptions    │ B: POST /redemptions",
      "  db: BEGIN               │",
      "  db: SELECT FROM coupons │",
      "  (held)                  │",
      "                          │ db: BEGIN",
      "                          │ db: SELECT FROM coupons",
      "                          │ db: UPDATE coupons",
      "                          │ db: UPDATE accounts",
      "                          │ db: COMMIT",
      "✗ db: UPDATE coupons      │",
      "  db: UPDATE accounts     │",
      "  db: COMMIT              │",
      "A: POST /redemptions → 200 {}",
      "B: POST /redemptions → 200 {}",
      "One after the other: 200, then 409",
    ]);
    expect(finding.diff).toContain("- db.accounts changed: { credit: [1000,1500] }");
    expect(finding.diff).toContain("+ db.accounts changed: { credit: [1000,2000] }");
  });

  it("an accepted race that has more at stake, and does not call its entry spare", async () => {
    const entry = { rule: "race", route: "POST /redemptions", atStake: ["db.coupons"], reason: "known" };
    const sandbox = market("coupon").write({
      "firedrill.accepted.yaml": JSON.stringify({ version: 1, accepted: [entry] }),
    });
    const { findings, notes } = await explore(sandbox, "coupon");
    expect(findings).toHaveLength(1);
    expect(notes.map(({ message }) => message).filter((text) => text.includes("accepted"))).toEqual([
      "This is accepted, and now has more at stake, so it is reported: race on POST /redemptions: db.coupons. New: db.accounts.",
    ]);
  });

  it("a race once, when it is accepted, and then only a new one", async () => {
    const sandbox = market("coupon", "stock");
    sandbox.write({ "report.json": JSON.stringify(await explore(sandbox, "coupon")) });
    expect((await sandbox.run(["accept", "report.json", "--reason", "known"])).code).toBe(0);
    const report = await explore(sandbox, "coupon,stock");
    expect([found(report), report.known.length]).toEqual([["race POST /purchases [db.stock]"], 1]);
  });
});

describe.concurrent.skipIf(withoutServer)("explore passes", () => {
  it("row locks, ON CONFLICT, a second removal, a marked loser and last-write-wins, with every hold judged", async () => {
    const report = await explore(market(), "", "--strict");
    expect([found(report), report.exitCode, report.complete]).toEqual([[], 0, true]);
    const trials = othersOf(report, "race");
    expect(trials.filter(({ verdict }) => verdict !== "passed")).toEqual([]);
    expect(new Set(trials.map(({ route }) => route)).size).toBe(18);
  });

  it.for([
    ["advisory", "200 and 409, after a wait for a lock"],
    ["try-lock", "200 and 409, after a wait for a lock"],
    ["version", "409 and 200"],
    ["serializable", "409 and 200"],
    ["mutex", "200 and 409, after a wait in the service"],
    ["mutex,hash", "200 and 409, after a wait in the service"],
    ["pool-of-one", "200 and 409, after a wait in the service"],
    ["one-at-a-time", "200 and 409, after a wait in the service"],
    ["lock-timeout", "200 and 500"],
  ])("%s", async ([change, text], { expect }) => {
    const report = await explore(market("coupon"), change, "--strict");
    expect(found(report)).toEqual([]);
    const trial = othersOf(report, "race").find(({ name }) => name.startsWith("held before UPDATE coupons"));
    expect(trial).toMatchObject({ verdict: "passed", text: expect.stringContaining(text) });
  });

  it("a loser that takes its charge back", async () => {
    expect(found(await explore(market("pay"), "refund", "--strict"))).toEqual([]);
  });

  it("a service that acts otherwise when a call is slow, and says that it was not tried", async () => {
    const report = await explore(market("coupon"), "impatient", "--strict");
    expect(found(report)).toEqual([]);
    expect(othersOf(report, "race").map(({ text }) => text)).toContain(
      "the service gives up on a call that is held for so long",
    );
  });
});

it("finds a race outside a transaction on PGlite, and says what it cannot try there", async () => {
  const sandbox = market("coupon", "stock").edit(
    "firedrill.yaml",
    "type: postgres",
    "type: postgres, provider: embedded",
  );
  const report = await explore(sandbox, "coupon,stock");
  expect(found(report)).toEqual(["race POST /purchases [db.stock]"]);
  const untried = othersOf(report, "race").filter(({ verdict }) => verdict === "not tried");
  expect(untried.map(({ text }) => text)).toEqual(
    Array(4).fill(expect.stringContaining("PGlite runs one transaction")),
  );
});

it("tries no race with the rule off", async () => {
  const report = await explore(market("stock").edit("firedrill.yaml", "crash: off", "race: off"), "stock");
  expect([found(report), othersOf(report, "race")]).toEqual([[], []]);
});

it("is inconclusive where the cap on time comes before a suspect is confirmed", async () => {
  const sandbox = market("stock").edit("firedrill.yaml", "detectWithin: 500ms", "detectWithin: 10m");
  expect(await explore(sandbox, "stock", "--max-time", "40s")).toMatchObject({
    exitCode: 4,
    findings: [],
    error: { message: "A trial of POST /purchases looked wrong, and was not confirmed: the cap of 40s was reached." },
  });
});

it("races a read that sets a time, and not one that only moves it on", async () => {
  const steps = [
    { request: "GET /stock" },
    { request: "GET /stock/again" },
    { request: "POST /purchases", json: { sku: "lamp" } },
  ];
  const report = await explore(
    market().write({ "market.drill.yaml": JSON.stringify({ scenarios: [{ name: "a", steps }] }) }),
  );
  expect(report.explored.map(({ scenario }) => /step (\d)/.exec(scenario)[1])).toEqual(["1", "3"]);
});
