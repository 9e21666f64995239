/** How a branch can ask less of a step's effects. */
import { expect, test } from "vitest";
import { LeftOut } from "../../../src/effects/left-out.js";
import {
  expectedEffects,
  leftOutColumns,
  recordedEffects,
  unpinnedEffects,
  untouchedStores,
} from "../../../src/steps/request/effects-policy.js";
import { added, NOW } from "../support.js";
import { CONTEXT } from "./support.js";

const context = {
  ...CONTEXT,
  baseDependencies: [
    ...CONTEXT.baseDependencies,
    { name: "old", type: "mysql" },
    { name: "log", type: "postgres", ignoreEffects: true },
  ],
};
const loosenings = (policy, key: string, base: object, branch: object): string[] =>
  policy.compare(base[key], branch[key], { name: key, base, branch, context }).map(({ what }) => what);

const [A, B, ANY] = [{ n: 1 }, { n: 2 }, { n: "${{ any.number }}" }];
const t = (pins: object) => ({ db: { t: pins } });
const rows = (pins: object) => t({ added: pins });
const SUMMARY = { count: 2, columns: ["n"], each: A };
const CHANGED = ["effects db.t added was changed"];

test.each([
  ["in another order", [A, B], [B, A], []],
  ["with a new column", [A], [{ ...A, m: 1 }], []],
  ["with a placeholder", [A, B], [B, ANY], ["effects db.t added $.n was replaced by a placeholder"]],
  ["with a row fewer", [A, B], [A], CHANGED],
  ["with none", [A], [], ["effects db.t added was removed"]],
  ["with a first row", [], [A], ["effects db.t added was added"]],
  ["with a count", [A], [{ ...A, count: 1 }], ["effects db.t added $.count was changed"]],
  ["as a count", [A, A], SUMMARY, CHANGED],
  ["as a count, where there were none", [], { count: 1 }, CHANGED],
  ["as a count of none", [], { count: 0 }, []],
  ["as a count of none, where there was one", [A], { count: 0 }, CHANGED],
  ["counted as before", SUMMARY, SUMMARY, []],
  ["listed, where they were counted", SUMMARY, [A, A], []],
  ["listed with another value", SUMMARY, [A, B], ["effects db.t added $.n was changed"]],
  ["counted otherwise", SUMMARY, { ...SUMMARY, count: 3 }, CHANGED],
  ["counted with a column fewer", { ...SUMMARY, columns: ["n", "m"] }, SUMMARY, CHANGED],
  ["counted with no columns", SUMMARY, { count: 2, each: A }, CHANGED],
  ["counted with nothing in common", SUMMARY, { count: 2, columns: ["n"] }, ["effects db.t added $.n was removed"]],
  ["counted with columns at last", { count: 2 }, SUMMARY, []],
])("rows %s", (_, was, now, expected) => {
  for (const policy of [expectedEffects, recordedEffects])
    expect(loosenings(policy, "effects", { effects: rows(was) }, { effects: rows(now) })).toEqual(expected);
});

test.each([
  [undefined, {}, 0],
  [{}, {}, 0],
  [{ db: {} }, {}, 0],
  [t({}), { db: {} }, 0],
  [rows([]), t({}), 0],
  [t({}), t({ added: [], changed: [], removed: [] }), 0],
  [rows([A]), t({ added: [A], removed: [B] }), 0],
  [{}, undefined, 1],
  [{}, { db: {} }, 1],
  [{ db: {} }, { payments: [] }, 1],
  [{ db: {} }, t({}), 1],
  [t({}), { db: { u: {} } }, 1],
  [t({}), rows([]), 1],
  [t({ added: [], removed: [] }), rows([]), 1],
  [rows([A]), {}, 1],
  [{ payments: [A] }, { payments: [B] }, 1],
])("expect, from %j to %j, has %i loosenings", (was, now, count) => {
  expect(loosenings(expectedEffects, "effects", { effects: was }, { effects: now })).toHaveLength(count);
});

const call = (request: string) => ({ payments: [{ request }] });

test.each([
  [{}, rows([A]), 0],
  [{ effects: {} }, undefined, 1],
  [{ effects: {} }, rows([A]), 1],
  [{ effects: rows([A]) }, {}, 1],
  [{ effects: {} }, call("POST /a"), 1],
  [{ effects: {}, unpinned: ["payments.POST /a"] }, call("POST /a"), 0],
  [{ effects: {}, unpinned: ["db.t"] }, rows([A]), 0],
  [{ effects: {} }, { log: { t: { added: [A] } } }, 0],
  [{ effects: {} }, { new: { t: { added: [A] } } }, 1],
  [{ effects: {}, unpinned: ["new"] }, { new: { t: { added: [A] } } }, 0],
])("a recording, from %j to %j, has %i", (base, now, count) => {
  expect(loosenings(recordedEffects, "effects", base, { effects: now })).toHaveLength(count);
});

test.each([
  [{ effects: {} }, ["db.t", "payments"], 2],
  [{ effects: {}, unpinned: ["db.t"] }, ["db.t"], 0],
  [{}, ["db.t"], 0],
  [{ effects: {} }, ["new", "old", "log.t", "cache"], 0],
])("to %j, unpinning %j has %i", (base, unpinned, count) => {
  expect(loosenings(unpinnedEffects, "unpinned", base, { unpinned })).toHaveLength(count);
});

test.each([
  [{ effects: {} }, 1],
  [{ effects: {}, untouched: ["cache"] }, 0],
  [{ effects: {}, unpinned: ["cache"] }, 0],
  [{ effects: { cache: {} } }, 0],
  [{}, 0],
])("a store that was untouched, and is %j, has %i that no other key reports", (branch, count) => {
  expect(loosenings(untouchedStores, "untouched", { untouched: ["cache"] }, branch)).toHaveLength(count);
});

test.each([
  ["keeps its mark", rows([A]), true, 0],
  ["loses it", rows([A]), false, 1],
  ["loses it in a changed row", t({ changed: [A] }), false, 1],
  ["loses it in counted rows", rows({ count: 9 }), false, 1],
  ["is pinned in its place", rows([{ c: null }]), false, 0],
  ["is among the counted columns", t({ changed: { count: 9, columns: ["c"] } }), false, 0],
  ["goes with its table", {}, false, 0],
])("a column that was left out %s", (_, effects, isMarked, count) => {
  const leftOut = { "db.t": LeftOut.marksFor([{ effect: added("t", { c: null }), pinned: [] }], NOW) };
  expect(loosenings(leftOutColumns, "leftOut", { leftOut }, { effects, ...(isMarked && { leftOut }) })).toHaveLength(
    count,
  );
});
