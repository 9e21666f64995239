import { expect, it } from "vitest";
import { nameOfCall } from "../../src/explore/call-name.js";
import { describeOperation, isRead } from "../../src/explore/operation.js";
import { withoutLiteralIds } from "../../src/explore/stranger/naming.js";
import { thingsShown } from "../../src/explore/stranger/things.js";
import { toldBy } from "../../src/explore/told.js";
import { traitsOf } from "../../src/explore/traits.js";
import { UsualEffects } from "../../src/explore/usual-effects.js";
import { configOf, drillOf, projectOf, reviewed } from "../guard/support/project.js";

it.each([
  [
    'INSERT INTO "public"."Order" ("total") VALUES ($1) ON CONFLICT (id) DO UPDATE SET total = 1',
    "INSERT INTO Order",
    ["Order"],
  ],
  ["/* traceparent='00-4b' */ update only users set credit = 1", "UPDATE users", ["users"]],
  ["SELECT (SELECT 1), 'delete from x' FROM jobs FOR UPDATE SKIP LOCKED", "SELECT FROM jobs", []],
  ["SELECT * FROM jobs FOR NO KEY UPDATE OF jobs", "SELECT FROM jobs", []],
  [
    "WITH a AS (DELETE FROM carts RETURNING *) INSERT INTO orders SELECT * FROM a",
    "DELETE FROM carts",
    ["carts", "orders"],
  ],
  ["START TRANSACTION", "BEGIN", []],
  ['SAVEPOINT "s1403_x2"', "SAVEPOINT", []],
  ["ROLLBACK TO SAVEPOINT trx5", "ROLLBACK TO", []],
  ["BEGIN; UPDATE `shop`.`users` SET a = 1; COMMIT", "BEGIN; UPDATE users; COMMIT", ["users"]],
  ["CREATE TABLE a (b int REFERENCES c ON UPDATE CASCADE)", "CREATE", []],
  ["", "an empty query", []],
])("names %s", (sql, call, tables) => {
  expect(nameOfCall({ kind: "sql", sql, values: [] }, false)).toMatchObject({ call, tables });
});

function answer(status: number, content: unknown = "", location?: string) {
  const body = typeof content === "string" ? { text: content } : { json: content, text: JSON.stringify(content) };
  return { status, headers: location ? [["location", location]] : [], body };
}

it.each([
  [answer(201, { id: 1, error: null }), answer(201, { id: 2, error: null }), "success"],
  [answer(201, { id: 1, receipt: "a" }), answer(200, {}), "success"],
  [answer(200, { error: null }), answer(200, { error: "db" }), "failure"],
  [answer(200, { ok: true }), answer(200, { ok: false }), "failure"],
  [answer(200, { data: {} }), answer(200, { data: null, errors: [{ message: "no" }] }), "failure"],
  [answer(200, "<p>Saved"), answer(200, '<p class="error">Sorry'), "failure"],
  [answer(200, { mailed: true }), answer(200, { mailed: false }), "qualified"],
  [answer(201), answer(202), "deferred"],
  [answer(200, [{ id: 1 }, { id: 2 }]), answer(200, [{ error: "no" }, { id: 2 }]), "deferred"],
  [answer(200, [{ id: 1 }, { id: 2 }]), answer(200, [{ error: "no" }, { error: "no" }]), "failure"],
  [answer(302, "", "/orders/1"), answer(302, "", "http://localhost:1/orders/2"), "success"],
  [answer(302, "", "/cart"), answer(302, "", "/cart?failed=1"), "failure"],
  [answer(302, "", "/done"), answer(200, "<form>"), "failure"],
  [answer(409), answer(409), "refusal"],
  [answer(409), answer(201), "granted"],
  [answer(200), answer(401), "failure"],
])("reads an answer beside the usual one: %#", (usual, got, told) => {
  expect(toldBy(got, { once: [{ exchange: { answer: usual } }], twice: [] })).toBe(told);
});

it.each([
  ["an id", { order_id: 1 }, { order_id: 2 }, true],
  ["a reference", { note: "order 17" }, { note: "order 18" }, true],
  ["a count of attempts", { attempts: 1 }, { attempts: 2 }, true],
  ["an amount", { amount: "10.50" }, { amount: "21.00" }, false],
  ["money", { balance: "$90.00" }, { balance: "$80.00" }, false],
  ["a lock", { locked: true }, { locked: false }, false],
  ["a term", { until: "2040-01-31" }, { until: "2040-03-01" }, false],
])("weighs a row that differs in %s", (_, one, other, isSame) => {
  const traitsIn = (row: object) => {
    const before = Object.fromEntries(Object.keys(row).map((name) => [name, "2040-01-01"]));
    return [...traitsOf({ kind: "changed", table: { columns: [] }, row, before }, Date.parse("2031-01-01"))];
  };
  expect(String(traitsIn(one)) === String(traitsIn(other))).toBe(isSame);
});

it.each([
  ["wJnmlrIctK", 0],
  ["nobody", 1],
  [null, 1],
])("holds %s against a random id", (reader, missing) => {
  const reading = (value: string | null) => ({
    effects: [{ kind: "added", table: { name: "notes", columns: [] }, row: { reader: value }, before: {}, count: 1 }],
    now: 0,
  });
  const clean = reading("eEnS9UBFhS");
  expect(new UsualEffects({ once: [clean], twice: [] }).gap(reading(reader), clean).missing).toHaveLength(missing);
});

it.each([
  ["member", { message: "You are not a member" }, false],
  ["member", { role: "member" }, true],
  ["Salary plans", { message: "Salary plans is not yours" }, true],
])("looks for the owner's %s in %j", (typed, body, isShown) => {
  expect(thingsShown(answer(403, body), [{ values: {}, keys: [], typed: [typed] }]).length > 0).toBe(isShown);
});

const stepOf = (step: object) =>
  projectOf({ ...configOf({}), ...drillOf({ one: [step] }) }).drills[0].scenarios[0].steps[0];

it.each([
  [{ request: "POST /token", form: { grant_type: "refresh_token" } }, "POST /token (refresh_token)"],
  [{ request: "POST /index.php?action=save" }, "POST /index.php (save)"],
  [{ request: "POST /rpc", json: { method: "posts.delete" } }, "POST /rpc (posts.delete)"],
  [
    { request: "POST /graphql", json: { query: "mutation M($a: ID) { gone: deletePost(id: $a) }" } },
    "POST /graphql (deletePost)",
  ],
  [{ request: "POST /search", json: { query: "red shoes" } }, "POST /search"],
])("names the operation of %j", (step, name) => {
  expect(describeOperation(stepOf(step))).toBe(name);
});

it.each([
  [[{ isWrite: false }], [], true],
  [[{ isWrite: false }], [{ kind: "added" }], false],
  [[{ isWrite: true }], [], false],
  [[], [], false],
])("takes a POST with the calls %j and the effects %j for a read: %s", (calls, effects, is) => {
  expect(isRead({ step: stepOf({ request: "POST /notes" }), clean: { calls, effects } })).toBe(is);
});

it("finds the owner's id in a form", () => {
  const note = { kind: "notes", keys: ["id"], values: { id: 3 } };
  const { ids, step } = withoutLiteralIds(
    stepOf({ request: "POST /share", form: { note_id: 3, text: "hi" } }),
    [note],
    [],
  );
  expect([ids, step.form]).toEqual([["3"], { note_id: ["7000003"], text: ["hi"] }]);
});

it("the guard keeps the gate's checks and a fail step", async () => {
  const request = { request: "POST /a", expect: { status: 503 } };
  const failing = [{ fail: { dependency: "db", call: "COMMIT", way: "cut" } }, request];
  const files = (gate: string[], steps: object[]) => ({
    ...configOf({ gate, dependencies: { db: { type: "postgres" } } }),
    ...drillOf({ one: steps }),
  });
  const { loosenings, strict } = await reviewed(files(["explore", "cold"], failing), files(["cold"], [request]));
  expect(loosenings.map(({ what }) => what)).toEqual([
    "explore was taken out of the gate",
    expect.stringContaining("fail: COMMIT on db is cut off: the step was removed"),
  ]);
  const dependencies = { db: { type: "postgres" }, stats: { type: "tcp", url: "tcp://127.0.0.1:1" } };
  const withForeign = { ...files([], failing), ...configOf({ gate: ["explore"], dependencies }) };
  expect((await reviewed(files(["explore"], failing), withForeign)).loosenings).toMatchObject([
    { what: expect.stringContaining("does not start the new dependency stats") },
  ]);
  expect(strict.config.gate).toEqual(["explore", "cold"]);
  expect((await reviewed(files([], failing), files(["explore"], failing))).loosenings).toEqual([]);
});
