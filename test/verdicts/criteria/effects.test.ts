import { expect, test } from "vitest";
import { countNamesakes, describeCallFault, isSameCall } from "../../../src/criteria/call-faults.js";
import * as effects from "../../../src/criteria/effects.js";

test.each([
  ["postgres", ["isDatabase", "hasEffects"]],
  ["mysql", ["isDatabase"]],
  ["mongodb", ["isDatabase"]],
  ["redis", ["hasEffects", "holdsKeys"]],
  ["s3", ["hasEffects"]],
  ["http", ["hasEffects", "changesElsewhere"]],
  ["command", ["hasEffects", "changesElsewhere"]],
  ["smtp", ["hasEffects", "changesElsewhere"]],
  ["tcp", []],
])("what holds of %s", (type, expected) => {
  expect(
    [effects.isDatabase, effects.hasEffects, effects.holdsKeys, effects.changesElsewhere]
      .filter((holds) => holds({ type }))
      .map(({ name }) => name),
  ).toEqual(expected);
});

test.each([
  [{ url: "a" }, true],
  [{ url: "a", start: "b" }, false],
  [{ start: "b" }, false],
  [{}, false],
])("whether the server of %j may hold somebody's data", (dependency, expected) => {
  expect(effects.isForeign(dependency)).toBe(expected);
});

test.each([
  ["$.mail[0].text", undefined, "mail"],
  ["$['my-db'].a", "code (\\d+)", "my-db"],
  ["$.a[?@.b == 'x matching \\'y']", "z matching w", "a"],
  ['$..a[?@.b == "x matching \\"y"]', "z", undefined],
  ["a $.b", undefined, undefined],
])("the capture %s, matching %s, is of %s", (path, pattern, dependency) => {
  expect(effects.splitEffectQuery(pattern ? `${path}  matching  ${pattern}` : path)).toEqual({ path, pattern });
  expect(effects.dependencyIn(path)).toBe(dependency);
});

test.each([
  [{}, [], false],
  [{ expect: { status: 200 }, capture: { id: "$.id" } }, [], false],
  [{ expect: { effects: {} } }, [], true],
  [{ capture: { code: "effect:$.mail" } }, [["code", "$.mail"]], true],
])("whether %j cannot be judged without its effects", (step, captures, expected) => {
  expect([effects.effectCaptures(step), effects.asksForEffects(step)]).toEqual([captures, expected]);
});

test("differences have one cause if they are in one place, whatever their values", () => {
  const one = { against: "recorded", dependency: "db", place: "a", kind: "added", got: "1" };
  const isAlike = (other: object) => effects.causeOf(one) === effects.causeOf({ ...one, ...other });
  expect([{ got: "2" }, { place: "b" }, { kind: "removed" }].map(isAlike)).toEqual([true, false, false]);
});

test.each([
  [["app.Jobs", "other"], 9],
  [["outbox"], 5],
  [["job"], 0],
  [["db"], 0],
  [["mail"], 0],
])("%j is looked at unasked within %i ms", (tables, ms) => {
  const calls = { "db: SELECT * FROM JOBS": 2, 'db: UPDATE "jobs" (worker mail)': 9, "db: DELETE FROM outbox": 5 };
  expect(effects.pollGap({ calls }, tables)).toBe(ms);
});

const EVAL = { dependency: "cache", call: "EVAL", nth: 1, worker: "a" };

test.each([
  [{ call: "evalsha" }, true, 1],
  [{ worker: "b" }, true, 1],
  [{ nth: 2 }, false, 1],
  [{ worker: undefined }, false, 0],
  [{ dependency: "other" }, false, 0],
  [{ call: "GET" }, false, 0],
])("whether a call with %j is the same, and whether it is a namesake", (other, isSame, count) => {
  expect([isSameCall(EVAL, { ...EVAL, ...other }), countNamesakes([{ ...EVAL, ...other }], EVAL)]).toEqual([
    isSame,
    count,
  ]);
});

test.each([
  [{ dependency: "db", call: "COMMIT", nth: 1, way: "cut" }, "COMMIT on db is cut off"],
  [{ ...EVAL, nth: 2, way: "hang", retries: true }, 'EVAL #2 on cache in worker "a" hangs each time'],
])("a fault is told by its call: %j", (fault, words) => {
  expect(describeCallFault(fault)).toBe(words);
});
