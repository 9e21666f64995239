/** `expect.effects` compares only what it names, and an empty mapping says that nothing changed there. */
import { expect, test } from "vitest";
import { capturable } from "../../../src/effects/capture.js";
import { wholeEffects } from "../../../src/effects/show.js";
import { added, called, changed, removed } from "../support.js";
import { judged } from "./support.js";

const ALL = [
  added("orders", { total: 5, note: "a" }),
  changed("users", { credit: 10, doc: { a: 1, b: 1 } }, { credit: 5, doc: { a: 2, b: 2 } }),
  removed("users", { credit: 0 }),
  { ...called("POST /charges?key=1", { amount: 5, password: "hunter22" }), details: { headers: { key: "k" } } },
];
const users = (pin: object) => ({ db: { users: { changed: [pin] } } });

test.each([
  [{}, ["orders added", "users changed", "users removed", "POST /charges call"]],
  [{ db: {} }, ["orders added", "users changed", "users removed"]],
  [{ db: { users: {} } }, ["users changed", "users removed"]],
  [{ db: { users: { removed: [] } } }, ["users removed"]],
  [{ db: { carts: {} }, rates: [] }, []],
  [{ db: { 'public."orders"': { added: [{ total: 5 }] } } }, []],
  [{ db: { orders: { added: [{ total: 6 }] } } }, ["orders added"]],
  [{ rates: [{ request: "POST /charges" }] }, ["POST /charges call"]],
  [{ cache: { orders: { added: [{ total: 5 }] } } }, ["orders added"]],
  [users({ credit: 5 }), []],
  [users({ credit: [10, 5] }), []],
  [users({ credit: [20, 15] }), ["users changed"]],
  [users({ doc: [{ a: 1 }, { a: 2 }] }), []],
  [{ payments: [{ request: "POST /charges", json: {}, headers: { key: "k" } }] }, []],
  [{ payments: [{ request: "POST /charges?key=1" }] }, []],
  [{ payments: [{ request: "POST /charges?key=2" }] }, ["POST /charges call"]],
  [{ payments: [{ request: "POST /charges", headers: { key: "other" } }] }, ["POST /charges call"]],
])("%j differs in %j", (effects, places) => {
  const { differences, additions } = judged({ expect: { effects } }, ALL);
  expect(differences.map(({ against, place, kind }) => `${against} ${place} ${kind}`)).toEqual(
    places.map((place) => `expect ${place}`),
  );
  expect(additions).toEqual([]);
});

test("what is ignored is not in the way, and is still found when it is asked for", () => {
  const setting = { ignored: { db: ["orders"] } };
  const count = (orders: object) =>
    judged({ expect: { effects: { db: { orders } } } }, ALL, setting).differences.length;
  expect([count({}), count({ added: [{ total: 5 }] }), count({ added: [{ total: 6 }] })]).toEqual([0, 0, 1]);
});

test.each([
  ["$.db.orders.added[0].total", [5]],
  ["$.db.users.changed[0].credit[1]", [5]],
  ["$.payments[0].headers.key", ["k"]],
  ["$.payments[*].request matching key=(\\d)", ["1"]],
  ["$.payments[*].request matching /\\w+", ["/charges"]],
  ["$.payments[*].request matching refunds", []],
  ["$.db.empty.added[0].note matching null", []],
  ["$.db.empty.added[0].note", [null]],
])("the capture %s finds %j", (query, values) => {
  expect(capturable(wholeEffects([...ALL, added("empty", { note: null })]), query)).toEqual(values);
});
