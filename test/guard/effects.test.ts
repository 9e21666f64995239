import { describe, expect, test } from "vitest";
import { configOf, drillOf, reviewed } from "./support/project.js";

const ANY_NUMBER = "${{ any.number }}";
const row = { amount: 500, reason: "coupon" };
const charge = { request: "POST /charges", json: { amount: 1500 } };
const ledger = (...added: object[]) => ({ db: { ledger: { added } } });

function config(db: object = {}) {
  const pay = { type: "http", start: "serve" };
  return configOf({ dependencies: { db: { type: "postgres", ...db }, pay, cache: { type: "redis" } } });
}

async function loosenings(was: object, now: object, db: object = {}, dbNow = db) {
  const files = (step: object, entry: object) => ({
    ...config(entry),
    ...drillOf({ one: [{ request: "POST /a", ...step }] }),
  });
  return (await reviewed(files(was, db), files(now, dbNow))).loosenings.map(({ what }) => what.replace(/^.*?: /, ""));
}

const recorded = (effects?: object, more: object = {}) => ({ recorded: { status: 200, effects, ...more } });
const expected = (effects?: object) => ({ expect: { status: 200, effects } });

describe("recorded.effects", () => {
  test.each([
    [ledger(row), undefined, "recorded effects was removed"],
    [{}, undefined, "recorded effects was removed"],
    [ledger(row), {}, "recorded effects db.ledger added was removed"],
    [{}, ledger(row), "recorded effects db.ledger added was added"],
    [ledger(row), ledger({ ...row, amount: 5 }), "recorded effects db.ledger added $.amount was changed"],
    [ledger(row), ledger({ amount: 500 }), "recorded effects db.ledger added $.reason was removed"],
    [
      ledger(row),
      ledger({ ...row, amount: ANY_NUMBER }),
      "recorded effects db.ledger added $.amount was replaced by a placeholder",
    ],
    [ledger(row), { db: { ledger: { added: { count: 1 } } } }, "recorded effects db.ledger added was changed"],
    [
      { db: { t: { changed: { count: 9, columns: ["a"] } } } },
      { db: { t: { changed: { count: 9 } } } },
      "recorded effects db.t changed was changed",
    ],
    [{ pay: [charge] }, { pay: [{ ...charge, count: 2 }] }, "recorded effects pay $.count was changed"],
    [{ pay: [charge] }, { pay: [charge, charge] }, "recorded effects pay was changed"],
  ])("%j to %j is a loosening", async (was, now, what) => {
    expect(await loosenings(recorded(was), recorded(now))).toEqual([what]);
  });

  test.each([
    [recorded(), recorded(ledger(row), { unpinned: ["db.events"] })],
    [recorded(ledger(row, { amount: 1 })), recorded(ledger({ amount: 1 }, { ...row, note: "new" }))],
    [recorded(ledger({ amount: ANY_NUMBER })), recorded(ledger(row))],
    [recorded({ pay: [] }, { unpinned: ["db"] }), recorded(ledger(row))],
    [recorded({}), recorded({ db: {} }, { unpinned: ["cache"] })],
    [
      recorded(ledger(row), { leftOut: { "db.ledger": "abc.." } }),
      recorded(ledger(row), { leftOut: { "db.ledger": "abcXYdef~~" } }),
    ],
  ])("%j to %j is none", async (was, now) => {
    expect(await loosenings(was, now)).toEqual([]);
  });

  test("unpinning, and a wider mark for a column, are loosenings", async () => {
    const was = recorded(ledger(row), { leftOut: { "db.ledger": "abcXY" } });
    expect(
      await loosenings(was, recorded(ledger(row), { leftOut: { "db.ledger": "abc.." }, unpinned: ["pay"] })),
    ).toEqual([
      "a column that is left out of db.ledger is gone, or holds something else",
      "the effects on pay were pinned and are now unpinned",
    ]);
  });

  test("dropping the key of a changed row is one", async () => {
    const effects = { db: { users: { changed: [{ credit: [0, 5] }] } } };
    expect(await loosenings(recorded(effects, { keys: { "db.users": [{ name: "ada" }] } }), recorded(effects))).toEqual(
      ["recorded effects db.users changed $.name was removed"],
    );
  });

  test("pinning a table that the base ignored is none", async () => {
    expect(await loosenings(recorded({}), recorded(ledger(row)), { ignoreEffects: ["ledger"] }, {})).toEqual([]);
  });
});

describe("expect.effects", () => {
  test.each([
    [ledger(row), undefined],
    [{}, { db: {} }],
    [{ db: {} }, { db: { ledger: {} } }],
    [{ db: { ledger: {} } }, ledger()],
    [{ ...ledger(row), pay: [] }, ledger(row)],
    [ledger(row), ledger({ amount: 500 })],
    [ledger(row), {}],
  ])("%j to %j is a loosening", async (was, now) => {
    expect(await loosenings(expected(was), expected(now))).toHaveLength(1);
  });

  test.each([
    [undefined, ledger(row)],
    [ledger({ amount: 500 }), { ...ledger(row), pay: [] }],
    [ledger(), {}],
  ])("%j to %j is none", async (was, now) => {
    expect(await loosenings(expected(was), expected(now))).toEqual([]);
  });
});

test.each([
  [undefined, true, ["its effects are now ignored"], undefined],
  [["a"], ["a", "b"], ["its effects on b are now ignored"], ["a"]],
  [["a"], true, ["its effects are now ignored"], ["a"]],
  [true, ["a"], [], ["a"]],
  [["a"], undefined, [], undefined],
])("ignoreEffects from %j to %j", async (was, now, whats, judgedBy) => {
  const { loosenings: found, strict } = await reviewed(config({ ignoreEffects: was }), config({ ignoreEffects: now }));
  expect(found.map(({ what }) => what)).toEqual(whats.map((what) => `Dependency db: ${what}`));
  expect(strict.config.dependencies[0]?.ignoreEffects).toEqual(judgedBy);
});
