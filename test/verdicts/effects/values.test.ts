/** Times and secrets in rows and calls. */
import { describe, expect, test } from "vitest";
import { fitValue } from "../../../src/effects/fit-value.js";
import { daysMoved, isPresent, isTick, keepsTerm, mayBeCounted, termOf } from "../../../src/effects/moments.js";
import { isPasswordValue } from "../../../src/effects/secrets.js";
import { showEffect, showValue } from "../../../src/effects/show.js";
import { digestOf } from "../../../src/util/digest.js";
import { added, changed, DAY, fromNow, HOUR, MINUTE, NOW } from "../support.js";

const zoneless = (ms: number) => fromNow(ms).slice(0, -1);

describe("a clock", () => {
  test.each([
    [fromNow(-HOUR), true, true],
    [fromNow(MINUTE), true, true],
    [NOW, true, true],
    [Math.floor(NOW / 1000), true, true],
    ["2031-03-04T12:20:30+02:00", true, true],
    ["2031-03-04 05:20:30.12-05", true, true],
    ["2031-03-04T12:20:30+0200", true, true],
    ["2031-03-04T10:00:00Z", true, false],
    [zoneless(14 * HOUR), true, false],
    [zoneless(-14 * HOUR), true, false],
    ["2031-03-03", true, false],
    [fromNow(-HOUR - 1), false, false],
    [fromNow(MINUTE + 1), false, false],
    [zoneless(16 * HOUR), false, false],
    ["2031-03-04T12:20:30.123+00:00", false, false],
    ["2031-03-01", false, false],
    ["today", false, false],
    [5, false, false],
  ])("whether %s is the present, and surely so", (value, isLoosely, isSurely) => {
    expect([isPresent(value, NOW), isPresent(value, NOW, true)]).toEqual([isLoosely, isSurely]);
  });

  test.each([
    ["goes on to the present", fromNow(-DAY), fromNow(0), true],
    ["slides", fromNow(DAY), fromNow(DAY + 9 * MINUTE), true],
    ["is put off", fromNow(DAY), fromNow(DAY + 10 * MINUTE), false],
    ["is cut short", fromNow(DAY), fromNow(0), false],
    ["is set", null, fromNow(0), false],
    ["is cleared", fromNow(0), null, false],
  ])("whether a time that %s only ticks", (_, before, after, expected) => {
    expect(isTick(before, after, NOW)).toBe(expected);
  });

  test("a date moves by whole days, unless to the present", () => {
    const moved = (before: unknown, ms: number) => daysMoved(before, fromNow(ms), NOW);
    expect([moved(fromNow(5 * DAY), 2 * DAY + HOUR), moved(fromNow(5 * DAY), 0), moved(null, DAY)]).toEqual([
      -3,
      undefined,
      undefined,
    ]);
  });

  test.each([
    [-367, false],
    [-366, true],
    [735, true],
    [736, false],
  ])("whether a date %i days on may be counted from today", (days, expected) => {
    expect([mayBeCounted(fromNow(days * DAY), NOW), mayBeCounted("soon", NOW)]).toEqual([expected, false]);
  });

  test.each([
    [HOUR, 5, "(in about 1 hour)"],
    [55 * MINUTE, 5, "(in about 1 hour)"],
    [15 * MINUTE, 5, "(in about 15 minutes)"],
    [30 * DAY, 5, "(in about 30 days)"],
    [5 * MINUTE, 5, undefined],
    [-DAY, 5, undefined],
    [DAY, 0, undefined],
    [DAY, HOUR, undefined],
  ])("a time %i ms ahead that went on by %i ms has the term %s", (ahead, slide, term) => {
    expect(termOf([fromNow(ahead - slide), fromNow(ahead)], NOW)).toBe(term);
  });

  test.each([
    ["(in about 3 hours)", fromNow(HOUR), true],
    ["(in about 1 hour)", fromNow(3 * HOUR), true],
    ["(in about 30 minutes)", zoneless(-9 * HOUR), true],
    ["(in about 30 minutes)", zoneless(9 * HOUR), true],
    ["(in about 3 hours)", fromNow(HOUR - 1), false],
    ["(in about 1 hour)", fromNow(3 * HOUR + 1), false],
    ["(in about 1 hour)", "never", false],
    ["due (in about 1 hour)", fromNow(HOUR), false],
    ["(in about 1 hour) or so", fromNow(HOUR), false],
  ])("whether %s is kept by %s", (term, value, expected) => {
    expect(keepsTerm(term, value, NOW)).toBe(expected);
  });
});

const HEX = "9f86d081884c7d659a2feaa0c55ad015";
const BCRYPT = "$2b$10$N9qo8uLOickgx2ZMRZoMyeIjZAgcfl7p92ldGxad68LJZdL17lhWy";
const ANY = "${{ any.string }}";

test.each([
  ["note", digestOf("long"), "long", true],
  ["note", digestOf("long"), "other", false],
  ["note", digestOf("true"), true, false],
  ["note", ANY, 5, false],
  ["note", ANY, "", true],
  ["token", ANY, "", false],
  ["token", "", "", true],
  ["link", `/reset?t=${ANY}&u=${ANY}`, "/reset?t=a&u=undefined", false],
  ["link", `/null?t=${ANY}`, "/null?t=a", true],
  ["link", "/a?t=${{ any.value }}", "/a?t=null", true],
  ["password", "(a hash)", HEX, true],
  ["password", "(a hash)", HEX.slice(1), false],
  ["password", "(a hash)", "a".repeat(40), false],
  ["password", "(a hash)", "correct horse battery staple 12345", false],
])("whether the pin of %s, %s, is met by %j", (part, pattern, actual, expected) => {
  expect(fitValue(part, pattern, actual, { scope: () => 7, now: NOW }).differences.length === 0).toBe(expected);
});

test.each([
  [{ password: 1234, user: { passwords: ["a"] } }, '{ password: "[hidden]", user: {"passwords":["[hidden]"]} }'],
  [{ password: "", tokens: 12, token: "none" }, '{ password: "", tokens: 12, token: "none" }'],
  [{ password: ANY, pwd: "(a hash)" }, `{ password: "${ANY}", pwd: "(a hash)" }`],
  [{ secret: { value: HEX, name: HEX } }, `{ secret: {"value":"[hidden]","name":"${HEX}"} }`],
  [{ authorization: HEX, authorization_id: HEX }, `{ authorization: "[hidden]", authorization_id: "${HEX}" }`],
  [
    ["--password", "a", "b", "password", "c", "-password", "d"],
    '["--password","[hidden]","b","password","c","-password","[hidden]"]',
  ],
  [`${BCRYPT} /a?password=abc&b=1`, '"[hidden] /a?password=[hidden]&b=1"'],
  [`password: '${BCRYPT}', b`, `"password: '[hidden]', b"`],
  [`Authorization: Bearer ${HEX} b`, '"Authorization: Bearer [hidden] b"'],
  ["'password' = abc", `"'password' = [hidden]"`],
  [{}, "{}"],
])("%j is shown without its secrets", (value, shown) => {
  expect(showValue(value)).toBe(shown);
});

test("a row is shown by what it has to tell, or else by what was touched", () => {
  expect(showEffect(added("api_keys", { id: 1, key: HEX, note: null }), NOW)).toBe('{ key: "[hidden]" }');
  expect(showEffect(changed("t", { at: NOW - 1 }, { at: NOW, n: 1 }), NOW)).toBe(`{ at: [${NOW - 1},${NOW}] }`);
});

test.each([
  ["note", BCRYPT, true],
  ["password", "hunter22", true],
  ["password", 5, false],
  ["token", HEX, false],
])("whether %s: %j is a password", (name, value, expected) => {
  expect(isPasswordValue(value, [name])).toBe(expected);
});
