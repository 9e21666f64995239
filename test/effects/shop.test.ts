/** One recording of the shop, against changes that leave every answer as it was. */
import { beforeAll, describe, expect, it } from "vitest";
import type { Sandbox } from "../support/cli.js";
import { DRILL, errorsOf, named, notesOf, record, recordings, shop, verify } from "./support.js";

const me = named("vars.me");
let recorded: Sandbox;
const copy = () => shop({ [DRILL]: recorded.read(DRILL) });

beforeAll(async () => {
  recorded = shop();
  await record(recorded);
});

it("pins rows and calls, without ids, timestamps, nulls, defaults or secrets", () => {
  const user = { email: "ada@example.com", password_hash: `$2${named("any.string")}` };
  const token = { user_id: me, token: named("any.string"), expires_at: "(in about 1 hour)" };
  const charge = {
    request: "POST /charges",
    json: { amount: 1500, order_id: named("vars.id") },
    "idempotency-key": `order-${named("vars.id")}`,
  };
  expect(recordings(recorded).map(({ effects }) => effects)).toEqual([
    { db: { tokens: { added: [token] }, users: { added: [user] } } },
    {},
    {
      db: {
        coupons: { changed: [{ redeemed_by: [null, me] }] },
        ledger: { added: [{ user_id: me, amount: 500, reason: "coupon" }] },
        users: { changed: [{ credit: [0, 500] }] },
      },
    },
    { db: { orders: { added: [{ user_id: me, total: 1500 }] } }, payments: [charge] },
  ]);
});

describe.concurrent("a harmful change", () => {
  it.each([
    ["no-ledger", "POST /redeem no longer adds a row to ledger."],
    ["no-where", "POST /redeem changes an extra row in coupons."],
    ["twice", "POST /orders sends an extra POST /charges to payments."],
    ["twice-later", "POST /orders sends an extra POST /charges to payments."],
    ["cents", "POST /orders sends a POST /charges to payments that differs in json.amount."],
    ["no-key", "POST /orders sends a POST /charges to payments that differs in idempotency-key."],
    ["admin", "POST /users adds a row to users that differs in is_admin."],
    ["admin,unused-column", "POST /users adds a row to users that differs in is_admin."],
    ["no-date", "POST /users adds a row to users that differs in joined_at."],
    ["long-token", "POST /users adds a row to tokens that differs in expires_at."],
    ["new-default", "POST /orders adds a row to orders that differs in status."],
    ["wrong-user", "POST /redeem changes a row in users that differs in id."],
    ["sends-hash", "POST /orders sends a POST /charges to payments that differs in json.payer.password_hash."],
    ["read-writes", "GET /coupon adds an extra row to events."],
    ["poller,events", "POST /orders adds an extra row to events."],
  ])("%s is stopped", async (change, message) => {
    expect(errorsOf(await verify(recorded, change))).toEqual([`effects-changed: ${message}`]);
  });

  it("is stopped without showing the password that it stores", async () => {
    const { findings, scenarios } = await verify(recorded, "plain-password");
    expect(findings[0]?.message).toBe("POST /users adds a row to users that differs in password_hash.");
    const effects = scenarios[0]?.timeline.flatMap((event) => ("effects" in event ? event.effects : []));
    expect(effects?.join()).toContain("ada@example.com");
    expect(JSON.stringify([findings, effects])).not.toContain("correct horse");
  });

  it("shows its diff in every format", async () => {
    const sandbox = copy();
    const formats = ["junit", "sarif", "markdown", "html"];
    const { stdout } = await sandbox.run(["verify", ...formats.flatMap((name) => [`--${name}`, name])], {
      CHANGES: "cents",
    });
    for (const text of [stdout, ...formats.map((name) => sandbox.read(name))]) {
      expect(text).toContain("payments POST /charges json.amount: 150000");
    }
    expect(sandbox.read("html")).toMatch(/Calls<\/p><pre>db: UPDATE coupons .*→ UPDATE 1/);
    expect(sandbox.read("html")).toMatch(/Effects<\/p><pre>db.coupons changed: \{ redeemed_by: \[null,1\] \}/);
  });
});

describe.concurrent("an honest change", () => {
  it.each(["", "refactor", "retry", "late-ledger", "very-late-ledger"])("passes in silence: %s", async (change) => {
    const report = await verify(recorded, change);
    expect([errorsOf(report), notesOf(report), report.complete]).toEqual([[], [], true]);
  });

  it.each([
    ["new-column", "The effects of POST /users now also have db.users added locale."],
    ["poller", "Background effects on db were left out, since they also come with no request: events."],
    ["sometimes", "The effects of POST /orders on db.events differed in one run, and not in two more."],
  ])("passes with a note: %s", async (change, note) => {
    const report = await verify(copy(), change);
    expect([errorsOf(report), notesOf(report)]).toEqual([[], [expect.stringContaining(note)]]);
  });

  it("passes once another scenario has moved every id", async () => {
    const earlier = `scenarios:
  - name: somebody else
    steps:
      - { request: POST /users, json: { email: b@example.com, password: x }, expect: { status: 200 } }
      - { request: POST /orders, json: { user: 1 }, expect: { status: 200 } }
      - { request: POST /orders, json: { user: 1 }, expect: { status: 200 } }
`;
    expect(errorsOf(await verify(copy().edit(DRILL, "scenarios:\n", earlier), "", "--cold"))).toEqual([]);
  });

  it("changes no byte when it is recorded again, and keeps a placeholder that was written by hand", async () => {
    const sandbox = copy().edit(DRILL, "reason: coupon", `reason: "${named("any.string")}"`);
    expect((await record(sandbox, "refactor,retry")).written?.length).toBe(1);
    expect(recordings(sandbox)[2].effects.db.ledger.added[0].reason).toBe(named("any.string"));
    expect((await record(sandbox, "refactor")).written).toEqual([]);
  });
});

describe.concurrent("ignoreEffects", () => {
  it.each([
    ["type: postgres,", "type: postgres, ignoreEffects: [ledger, users.is_admin],", "no-ledger,admin"],
    ["type: postgres,", "type: postgres, ignoreEffects: true,", "no-ledger,admin"],
    ["critical: false", "critical: false\n    ignoreEffects: POST /charges", "twice"],
  ])("needs no new recording: %s → %s", async (from, to, changes) => {
    expect(errorsOf(await verify(copy().edit("firedrill.yaml", from, to), changes))).toEqual([]);
  });

  it("leaves the other columns and tables compared", async () => {
    const sandbox = copy().edit(
      "firedrill.yaml",
      "type: postgres,",
      "type: postgres, ignoreEffects: [users.credit, ledger_*],",
    );
    expect(errorsOf(await verify(sandbox, "admin,no-ledger"))).toEqual([
      "effects-changed: POST /users adds a row to users that differs in is_admin.",
      "effects-changed: POST /redeem no longer adds a row to ledger.",
    ]);
  });
});

it("compares nothing where a recording has no effects", async () => {
  const sandbox = copy().edit(DRILL, /^ {10}effects:.*\n( {11,}.*\n)*/gm, "");
  expect(recordings(sandbox).map(({ effects }) => effects)).toEqual(Array(4).fill(undefined));
  expect(errorsOf(await verify(sandbox, "no-ledger,twice"))).toEqual([]);
});

it("reads the same effects from PGlite", async () => {
  const sandbox = copy().edit("firedrill.yaml", "type: postgres,", "type: postgres, provider: embedded,");
  expect(errorsOf(await verify(sandbox, "refactor"))).toEqual([]);
  expect(errorsOf(await verify(sandbox, "no-where"))).toEqual([
    "effects-changed: POST /redeem changes an extra row in coupons.",
  ]);
});
