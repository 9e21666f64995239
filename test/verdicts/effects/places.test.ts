/** Where an effect is, and which others it is like. */
import { describe, expect, test } from "vitest";
import { Redactor } from "../../../src/core/redactor.js";
import { underPinnedTables, withSecretsAsIds } from "../../../src/effects/key-tables.js";
import { isBookkeeping, placeInSignature, placeOfCall, signatureOf } from "../../../src/effects/places.js";
import { disagreements, occasional } from "../../../src/effects/steadiness.js";
import { added, called, changed, mailed, NOW, removed } from "../support.js";

test.each([
  [{ request: "POST /v12/orders/17/chat.post?a=1" }, "POST /v12/orders/*/chat.post"],
  [{ request: "GET /a/${{ vars.id }}/v1x/1a" }, "GET /a/*/*/*"],
  [{ args: ["--force", "a"] }, "--force"],
  [{ args: ["a1.pdf"] }, "*"],
  [{ args: [""] }, "*"],
  [{}, "*"],
  [{ subject: "Hello" }, "messages"],
])("the place of %j is %s", (call, place) => {
  expect(placeOfCall(call)).toBe(place);
});

const kind = (value: unknown) => added("t", { kind: value });
const hook = (json: object) => called("POST /hook", json);

test.each([
  ["ids and numbers", added("t", { n: 1, ref: "a1", code: "1a" }), added("t", { code: "2b", ref: "b2", n: 2 }), true],
  ["random letters", kind("aBcD"), kind("eFgH"), true],
  ["long texts", kind("a".repeat(41)), kind("b".repeat(41)), true],
  ["words deep in a body", hook({ data: { name: "ada" }, n: 1 }), hook({ data: { name: "bob" } }), true],
  ["the end of a subject", mailed("Your digest Monday"), mailed("Your  digest Friday"), true],
  ["a word", kind("order.was paid"), kind("order.was sent"), false],
  ["a word in capitals", kind("PAID_UP"), kind("SENT_OUT"), false],
  ["the columns that are set", added("t", { a: 1 }), added("t", { b: 1 }), false],
  ["the kind of change", added("t"), removed("t"), false],
  ["a word in a body", hook({ type: "paid" }), hook({ type: "sent" }), false],
  ["the start of a subject", mailed("Your digest"), mailed("Your receipt"), false],
])("whether two effects that differ in %s are one habit", (_, one, other, expected) => {
  expect(signatureOf(one, NOW) === signatureOf(other, NOW)).toBe(expected);
});

test("only a row that is marked so is bookkeeping", () => {
  expect([{ ...added("t"), isBookkeeping: true }, added("t"), called("POST /a")].map(isBookkeeping)).toEqual([
    true,
    false,
    false,
  ]);
});

const [a, b, bump] = [added("a"), called("POST /b"), changed("a", { n: 0 }, { n: 1 })];

test.each([
  ["alike", [[a, b], []], [[b, a], []], [], []],
  ["with equal rows as one", [[a, a]], [[{ ...a, count: 2 }]], [], []],
  ["with a late row", [[a, b], []], [[b], [a]], ["db.a"], []],
  ["with a call only in the first", [[a, b]], [[a]], ["payments.POST /b"], ["payments.POST /b"]],
  ["with more rows in the second", [[a]], [[{ ...a, count: 2 }]], ["db.a"], ["db.a"]],
  ["with a change that the next step may hide", [[bump]], [[]], ["db.a"], []],
  [
    "with a random code that looks like a word",
    [[added("a", { code: "xK3mPq" })]],
    [[added("a", { code: "Hmkqpz" })]],
    [],
    [],
  ],
  ["with two states", [[added("a", { state: "open" })]], [[added("a", { state: "paid" })]], ["db.a", "db.a"], []],
  ["with a row that comes and goes", [[a], [removed("a")]], [[], []], ["db.a", "db.a"], []],
])("two runs %s", (_, one, other, disagreeing, sometimes) => {
  expect([...disagreements([one, other], NOW)].map(placeInSignature)).toEqual(disagreeing);
  expect([...occasional([one, other], NOW)].map(placeInSignature)).toEqual(sometimes);
});

describe("a key of Redis", () => {
  const key = (name: string, table = name) => added(`cache/${table}`, { key: name, value: 1, expires: null });
  const pinning = (table: string, pins: object = { added: [{ value: 1 }] }) => ({
    effects: { cache: { [table]: pins } },
  });
  const tableOf = (effect: unknown, step: object) => underPinnedTables([effect], "cache", step)[0].table?.name;
  const recorded = pinning("cart:*");

  test.each([
    ["the table that is pinned", key("cart:word"), { recorded }, "cart:*"],
    ["the one that is expected", key("cart:word"), { expect: recorded }, "cart:*"],
    [
      "the one that is unpinned",
      key("cart:word"),
      { recorded: { unpinned: ["other.*:word", "cache.cart:*"] } },
      "cart:*",
    ],
    ["that of its database", key("cart:word", "12/cart:word"), { recorded: pinning("12/cart:*") }, "12/cart:*"],
    [
      "its own, if that is named too",
      key("cart:word"),
      { expect: recorded, recorded: pinning("cart:word") },
      "cart:word",
    ],
    ["its own, if it has more parts", key("cart:a:b"), { recorded }, "cart:a:b"],
    ["its own, if it has no key", added("cache/t"), { recorded: pinning("*") }, "t"],
    ["its own, if it is a queue's", { ...key("cart:word"), isBookkeeping: true }, { recorded }, "cart:word"],
    ["its own, in another store", { ...key("cart:word"), dependency: "other" }, { recorded }, "cart:word"],
    ["none, if it is a call", called("POST /a", {}, "cache"), { recorded }, undefined],
  ])("goes under %s", (_, effect, step, table) => {
    expect(tableOf(effect, step)).toBe(table);
  });

  const hash = changed("cache/h", { a: null, b: 1, c: 1 }, { key: "h", expires: null, a: 1, b: null, c: 2, d: 1 });
  const fields = (effects) => effects.map(({ kind, row, before }) => [kind, row, before]);

  test.each([[[{ n: 1 }, { field: "a" }]], [{ count: 9, columns: ["field"] }]])(
    "is split into its fields where %j is pinned",
    (pins) => {
      const split = underPinnedTables([hash, key("h")], "cache", {
        recorded: pinning("h", { added: pins, removed: { count: 1 } }),
      });
      expect(fields(split)).toEqual([
        ["added", { key: "h", field: "a", value: 1 }, {}],
        ["removed", { key: "h", field: "b", value: 1 }, {}],
        ["changed", { key: "h", field: "c", value: 2 }, { value: 1 }],
        ["added", key("h").row, {}],
      ]);
      expect(split[0].table.columns.map(({ name, isKey, isGenerated }) => [name, isKey, isGenerated])).toEqual([
        ["key", true, false],
        ["field", true, false],
        ["value", false, false],
      ]);
    },
  );

  test("stays whole where no field is pinned", () => {
    expect(
      underPinnedTables([hash], "cache", { recorded: pinning("h", { added: [{ a: 1 }], removed: { count: 1 } }) }),
    ).toEqual([hash]);
  });

  test("names neither a table nor a column after a secret", () => {
    const redactor = new Redactor();
    redactor.add("KEY", "opensesame");
    const plain = added("cache/user:opensesame", { key: "k", expires: null, a: 1 });
    const secret = added("cache/h", { key: "h", expires: null, opensesame: 1 });
    const others = [added("user:opensesame"), called("POST /a", {}, "cache")];
    expect(withSecretsAsIds([plain, secret, ...others], "cache", redactor)).toMatchObject([
      { table: { name: "user:*" }, row: plain.row },
      { kind: "added", row: { field: "opensesame", value: 1 } },
      ...others,
    ]);
  });
});
