import { describe, expect, test } from "vitest";
import { LIMITS } from "../../src/core/limits.js";
import { sha256 } from "../../src/util/digest.js";
import type { HeaderList } from "../../src/util/http.js";
import type { Json } from "../../src/util/json.js";
import { any, compare, json, NOW, raw, record, type Setting, UUIDS } from "./support.js";

const [NUMBER, STRING, TIME, UUID] = [any("number"), any("string"), any("timestamp"), any("uuid")];
const [U1, U2] = UUIDS;
const ID = "${{ vars.id }}";

function pinned(a: Json, b: Json, setting?: Setting) {
  const { recorded, flaky } = record(json(a), json(b), setting);
  expect(flaky).toEqual([]);
  return recorded.json;
}

describe("what differs is masked, and no more", () => {
  test.each<[Json, Json, Json]>([
    [1, 2, NUMBER],
    ["1", "2", STRING],
    [U1, "x7", STRING],
    ["upload", "download", STRING],
    ["knot", "x7", STRING],
    [{ code: "ABCD" }, { code: "P9Q1" }, { code: STRING }],
    [{ statement: "rent" }, { statement: "food" }, { statement: STRING }],
    [U1, U2, UUID],
    ["2001-01-01T00:00:00Z", "2001-01-01T00:00:01Z", any("instant")],
    ["2001-01-01T00:00:00", "2001-01-01T00:00:01", TIME],
    [`/orders/${U1}/items`, `/orders/${U2}/items`, `/orders/${UUID}/items`],
    ["took 1.5s for 3 rows", "took 2s for 3 rows", `took ${NUMBER}s for 3 rows`],
    ["ord_x7Kq9", "ord_Zp01a", `ord_${STRING}`],
    ["report-a8f3k.pdf", "report-9xk2m.pdf", `report-${STRING}.pdf`],
    ["see /t/a8f3k/edit.", "see /t/9xk2m/edit.", `see /t/${STRING}/edit.`],
    ["Your code is a8f3k.", "Your code is 9xk2m.", `Your code is ${STRING}.`],
    ["a-x9Y-7-Qp2-b", "a-kk3-7-1zT-b", STRING],
    ["ab1/cd2+e3==", "zz9/yy8+x7==", STRING],
    ["x1-up-y2", "zzz3", STRING],
    ["a b", "a x1 b", `a ${STRING}b`],
    ["a x1 b", "a b", `a ${STRING}b`],
    ["at 13:14:05 sharp", "at 13:14:06 sharp", `at ${STRING} sharp`],
    ["Tue Jan 02 2001 13:14:05 GMT", "Tue Jan 02 2001 13:14:06 GMT", `${STRING} GMT`],
    ["on Tue Jan  2 13:14:05 2001", "on Tue Jan  2 13:14:06 2001", `on ${STRING}`],
    ["on 1/2/2001, 3:14:05 PM", "on 1/2/2001, 3:14:06 PM", `on ${STRING}`],
    ["costs $$1", "costs $$2", `costs \${{ dollar }}\${{ dollar }}${NUMBER}`],
    [{ code: "X7K2" }, { code: "P9Q1" }, { code: STRING }],
    [
      [3, 1],
      [1, 7],
      [NUMBER, NUMBER],
    ],
    [
      [
        { n: "a", ms: 1, rtt: 1 },
        { n: "b", ms: 2, rtt: 2 },
      ],
      [
        { n: "a", ms: 2, rtt: 2 },
        { n: "b", ms: 1, rtt: 1 },
      ],
      [
        { n: "a", ms: NUMBER, rtt: NUMBER },
        { n: "b", ms: NUMBER, rtt: NUMBER },
      ],
    ],
  ])("%j and %j", (a, b, pattern) => expect(pinned(a, b)).toEqual(pattern));
});

describe("what two runs agree on", () => {
  test.each<[string, Json, Json]>([
    ["day", "2030-01-02", TIME],
    ["at", "Wed, 02 Jan 2030 03:04:05 GMT", TIME],
    ["at", NOW, NUMBER],
    ["at", NOW / 1000, NUMBER],
    ["file", `export ${NOW}`, `export ${NUMBER}`],
    ["ms", 0, NUMBER],
    ["dbMs", 1001, NUMBER],
    ["duration_seconds", 1, NUMBER],
    ["responseTime", 2, NUMBER],
    ["uptime", "1s", `${NUMBER}s`],
    ["note", "3 rows in 2 ms", `3 rows in ${NUMBER} ms`],
  ])("is masked if a clock gave it: %s: %j", (key, value, pattern) => {
    expect(pinned({ [key]: value }, { [key]: value })).toEqual({ [key]: pattern });
  });

  test("is otherwise pinned", () => {
    const data = {
      ...{ msgs: 1, page_seconds: 1, time_slots: 1 },
      ...{ id: U1, order_id: 1, born: "2029-12-25", timestamp: 1_000_000_000, times: 3, items: 2, status: "ok" },
      ...{
        durationMs: 215_000,
        durationSeconds: 215,
        timeoutMs: 500,
        maxLatency: 5,
        note: "5 msgs",
        no: null,
        yes: true,
      },
    };
    expect(pinned(data, data)).toEqual(data);
  });

  test("is pinned if the request sent it under that key", () => {
    const sent = { due: "2030-01-02", lapMs: 500, restMs: 7 };
    const answer = { ...sent, restMs: 8, ms: 500 };
    expect(pinned(answer, answer, { json: sent })).toEqual({ ...sent, restMs: NUMBER, ms: NUMBER });
  });

  test("is escaped if it looks like a template", () => {
    const data = { "${{ a }}": STRING };
    expect(pinned(data, data)).toEqual({ "$${{ a }}": `$${STRING}` });
  });
});

describe("flaky, and never noise", () => {
  test.each<[Json, Json, string, Setting?]>([
    [{ a: true }, { a: false }, "$.a"],
    [{ a: null }, { a: "x" }, "$.a"],
    [{ a: 1 }, { a: "1" }, "$.a"],
    [{ a: 1 }, {}, "$.a"],
    [{ a: {} }, { a: null }, "$.a"],
    [{ a: [] }, { a: null }, "$.a"],
    [{ a: "true" }, { a: "x" }, "$.a"],
    [{ a: "false" }, { a: "x" }, "$.a"],
    [{ a: null }, { a: 1 }, "$.a"],
    [[1, 2, 3], [3, 1, 2], "$"],
    [{}, { a: 1 }, "$.a"],
    [{ a: "up" }, { a: "gone" }, "$.a"],
    [{ a: "db is ready" }, { a: "db is not ready" }, "$.a"],
    [{ paymentStatus: "paid" }, { paymentStatus: "refunded" }, "$.paymentStatus"],
    [{ statusCode: 200 }, { statusCode: 503 }, "$.statusCode"],
    [{ state: "new" }, { state: "old" }, "$.state", { capture: { s: "$.state" }, known: { "vars.s": ["new", "old"] } }],
    [[1], [1, 2], "$"],
    [[1, 2], [2, 1], "$"],
    [
      [
        { id: U1, n: "a" },
        { id: "x1", n: "b" },
      ],
      [
        { id: "y2", n: "b" },
        { id: U2, n: "a" },
      ],
      "$",
    ],
  ])("%j and %j", (a, b, where, setting) => {
    expect(record(json(a), json(b), setting).flaky).toMatchObject([{ where }]);
  });

  test("a status code", () => {
    expect(record(raw(""), raw("", [], 503)).flaky).toEqual([{ where: "status", wanted: "200", got: "503" }]);
  });

  test("two pages that have little in common", () => {
    expect(record(raw("a ".repeat(1100)), raw("b,")).flaky).toMatchObject([{ where: "body" }]);
  });

  test("a binary or very large body, unless it is ignored", () => {
    const [a, b] = [raw(Buffer.from([0xff])), raw(Buffer.from([0xfe]))];
    expect(record(a, b).flaky).toMatchObject([{ hint: expect.stringContaining("ignore: [body]") }]);
    expect(record(a, b, { ignore: ["body"] })).toEqual({ recorded: { status: 200 }, flaky: [] });
    const large = raw("a".repeat(LIMITS.recordedBytes + 1));
    expect(record(large, large)).toEqual({ recorded: { status: 200, sha256: sha256(large.body.bytes) }, flaky: [] });
  });
});

describe("known values", () => {
  const serial = (...names: string[]) =>
    Object.fromEntries(names.map((name): [string, [Json, Json]] => [`vars.${name}`, [1, 1]]));
  test.each<[string, Setting, Json, Json]>([
    [
      "in what was asked for, and not in a count or another's id",
      { path: `/orders/${ID}?x=1`, known: serial("id") },
      { id: 1, quantity: 1, customer: { id: 1 }, items: [{ id: 1 }] },
      { id: ID, quantity: 1, customer: { id: 1 }, items: [{ id: 1 }] },
    ],
    ["not in another resource", { path: "/me", known: serial("id", "orderId") }, { id: 1 }, { id: 1 }],
    [
      "in a nested resource",
      { path: "/users/5/statements/", known: serial("statement_id", "user_id") },
      { id: 1 },
      { id: "${{ vars.statement_id }}" },
    ],
    ["under the later of two names", { path: `/orders/${ID}`, known: serial("order_id", "id") }, { id: 1 }, { id: ID }],
    ["in a list", { known: serial("id") }, { data: [{ id: 1 }, { id: 2 }] }, { data: [{ id: ID }, { id: 2 }] }],
    ["in a list under its name", { known: serial("id") }, { orders: [{ id: 1 }] }, { orders: [{ id: ID }] }],
    [
      "each under its owner",
      { known: serial("order_id", "categoryId") },
      { id: 1, category_id: 1, categories: [{ id: 1 }] },
      {
        id: "${{ vars.order_id }}",
        category_id: "${{ vars.categoryId }}",
        categories: [{ id: "${{ vars.categoryId }}" }],
      },
    ],
    [
      "masked where it is captured",
      { capture: { id: "$..id" }, known: serial("id") },
      { id: 1, o: { id: 1 } },
      { id: NUMBER, o: { id: 1 } },
    ],
    [
      "held against an earlier capture",
      { path: `/orders/${ID}`, capture: { again: "$.id" }, known: serial("id", "again") },
      { id: 1 },
      { id: ID },
    ],
    [
      "but a captured total is pinned",
      { capture: { total: "$.total" }, known: serial("total") },
      { total: 1 },
      { total: 1 },
    ],
    [
      "and so is a captured slug",
      { capture: { id: "$.id" }, known: { "vars.id": ["alice", "alice"] } },
      { id: "alice" },
      { id: "alice" },
    ],
  ])("a small id: %s", (_, setting, answer, pattern) => expect(pinned(answer, answer, setting)).toEqual(pattern));

  test("a generated id is put back everywhere but where it is captured", () => {
    const answer = (id: string) => ({ id, self: `/orders/${id}`, other: id, by: { [id]: 1 } });
    expect(pinned(answer(U1), answer(U2), { capture: { id: "$.id" }, known: { "vars.id": [U1, U2] } })).toEqual({
      id: UUID,
      self: `/orders/${ID}`,
      other: ID,
      by: { [ID]: 1 },
    });
  });

  test("a port that both runs had is put back only where a port goes", () => {
    const answer = { error: "refused 127.0.0.1:5000 after 5000 rows", dbPort: 5000, total: 5000, as: { port: "5000" } };
    expect(pinned(answer, answer, { known: { "db.port": [5000, 5000] } })).toEqual({
      error: "refused 127.0.0.1:${{ db.port }} after 5000 rows",
      dbPort: "${{ db.port }}",
      total: 5000,
      as: { port: STRING },
    });
  });

  test("the longest goes first, whole, and only if both runs have it", () => {
    const known: Setting["known"] = {
      "db.url": ["pg://h:4001/a", "pg://h:4002/a"],
      port: [4001, 4002],
      "vars.none": ["", ""],
    };
    const answer = (port: number) => [`to pg://h:${port}/a`, `on ${port}`, `n ${port}0`, `n 1${port}`, "4001 rows", ""];
    expect(pinned(answer(4001), answer(4002), { known })).toEqual([
      "to ${{ db.url }}",
      "on ${{ port }}",
      `n ${NUMBER}`,
      `n ${NUMBER}`,
      "4001 rows",
      "",
    ]);
  });

  test("a secret is never written, in any form", () => {
    const secret = "fake/pw+1";
    const answer = { a: `key ${secret}`, b: `k ${encodeURIComponent(secret)}`, [`x${secret}`]: 1 };
    const setting: Setting = {
      secret,
      known: { "env.KEY": [secret, secret] },
      json: answer,
      recorded: { status: 200, json: answer },
    };
    expect(pinned(answer, answer, setting)).toEqual({ a: "key ${{ env.KEY }}", b: `k ${STRING}` });
    expect(pinned({ pin: 123456 }, { pin: 123456 }, { secret: "123456" })).toEqual({ pin: NUMBER });
  });
});

describe("the step's own settings", () => {
  test("what is ignored keeps its type, and may come and go", () => {
    const ignore = ["$.a", "$.b", "$.c", "$.d"];
    expect(pinned({ a: "up", b: 1, c: U1, d: 1 }, { a: "down", b: null, c: U2 }, { ignore })).toEqual({
      a: STRING,
      b: any("value"),
      c: UUID,
    });
  });

  test("items in a free order are paired before they are masked", () => {
    const [a, b] = [
      [
        { id: 1, n: "a" },
        { id: 2, n: "b" },
      ],
      [
        { id: 3, n: "b" },
        { id: 4, n: "a" },
      ],
    ];
    expect(pinned(a, b, { unordered: ["$"] })).toEqual([
      { id: NUMBER, n: "a" },
      { id: NUMBER, n: "b" },
    ]);
  });

  test("what was pinned stays while it holds", () => {
    expect(pinned([2, 1], [2, 1], { unordered: ["$"], recorded: { status: 200, json: [1, 2] } })).toEqual([1, 2]);
    const recorded = { status: 200, json: { a: [NUMBER], b: 1, gone: 1 } };
    expect(pinned({ a: [1], b: 2, c: 3 }, { a: [1], b: 2, c: 3 }, { recorded })).toEqual({ a: [NUMBER], b: 2, c: 3 });
    const text = (a: string, b: string) =>
      record(raw(a), raw(b), { recorded: { status: 200, text: `a${STRING}` } }).recorded.text;
    expect([text("ab", "ab"), text("b", "b"), text("a 1", "b 1"), text("b 1", "a 1")]).toEqual([
      `a${STRING}`,
      "b",
      `${STRING} 1`,
      `${STRING} 1`,
    ]);
  });
});

describe("headers", () => {
  const response = (lines: string[]) =>
    raw(
      "",
      lines.map((line) => line.split(": ") as HeaderList[number]),
    );
  const [PAST, AHEAD] = ["Expires=Thu, 01 Jan 1970 00:00:00 GMT", "Expires=Thu, 02 Jan 2031 03:04:05 GMT"];
  test.each<[string, string[], string[] | undefined, object | undefined, Setting?]>([
    [
      "only those that callers act on",
      ["date: x", "etag: 1", "retry-after: 5", "access-control-max-age: 9"],
      undefined,
      { "retry-after": "5", "access-control-max-age": "9" },
    ],
    ["none that is ignored", ["location: /a"], undefined, undefined, { ignore: ["header:location"] }],
    [
      "any that was pinned",
      ["etag: 1", "x-v: 2"],
      undefined,
      { etag: NUMBER, "x-v": "2" },
      { recorded: { status: 200, headers: { etag: NUMBER, "x-v": "1" } } },
    ],
    ["a set in two orders", ["allow: HEAD, GET"], ["allow: GET, HEAD"], { allow: "GET, HEAD" }],
    ["a set in one order", ["allow: HEAD, GET"], undefined, { allow: "HEAD, GET" }],
    [
      "the id just made",
      ["location: /v/1/orders/1"],
      undefined,
      { location: `/v/1/orders/${ID}` },
      { capture: { id: "$.id" }, known: { "vars.id": [1, 1], "vars.user_id": [1, 1] } },
    ],
    [
      "a captured header, not as itself",
      [`location: /o/${U1}`],
      [`location: /o/${U2}`],
      { location: `/o/${UUID}` },
      { capture: { to: "header:location" }, known: { "vars.to": [`/o/${U1}`, `/o/${U2}`] } },
    ],
    [
      "cookies in any order",
      [`set-cookie: a=1; ${AHEAD}`, "set-cookie: b=2; Path=/"],
      ["set-cookie: b=3; Path=/", `set-cookie: a=4; ${AHEAD}`],
      { "set-cookie": [`a=${STRING}; Expires=${TIME}`, `b=${STRING}; Path=/`] },
    ],
    [
      "a cookie's new attribute",
      ["set-cookie: a=1; Secure"],
      undefined,
      { "set-cookie": [`a=${STRING}; Secure`] },
      { recorded: { status: 200, headers: { "set-cookie": [`a=${STRING}`] } } },
    ],
    [
      "not a captured count",
      ["location: /orders/1"],
      undefined,
      { location: "/orders/1" },
      { capture: { idle: "$.n" }, known: { "vars.idle": [1, 1] } },
    ],
    ["a deleted cookie", [`set-cookie: a=; ${PAST}`], undefined, { "set-cookie": [`a=; ${PAST}`] }],
    [
      "a new cookie",
      ["set-cookie: a=1", "set-cookie: b=2"],
      undefined,
      { "set-cookie": [`a=${STRING}`, `b=${STRING}`] },
      { recorded: { status: 200, headers: { "set-cookie": ["a=1"] } } },
    ],
  ])("%s", (_, first, second, headers, setting) => {
    const recording = record(response(first), response(second ?? first), setting);
    expect(recording).toEqual({ recorded: { status: 200, headers, text: "" }, flaky: [] });
  });

  test.each([
    [["location: /a"], [], "header location"],
    [["set-cookie: a=1"], ["set-cookie: a=1", "set-cookie: b=1"], "header set-cookie"],
    [["set-cookie: a=1"], ["set-cookie: a=1; Secure"], "header set-cookie"],
  ])("%j and %j are flaky", (first, second, where) => {
    expect(record(response(first), response(second)).flaky).toMatchObject([{ where }]);
  });
});

describe("edges", () => {
  test("a flaky difference shows both sides", () => {
    expect(record(json({ a: 1 }), json({})).flaky).toEqual([{ where: "$.a", wanted: "1", got: "(missing)" }]);
    expect(record(json([1]), json([1, 2])).flaky).toEqual([{ where: "$", wanted: "[1]", got: "[1,2]" }]);
    const [moved, bare] = [raw("", [["location", "/a"]]), raw("")];
    expect(record(moved, bare).flaky).toMatchObject([{ wanted: "/a", got: "(missing)" }]);
    expect(record(bare, moved).flaky).toMatchObject([{ wanted: "(missing)", got: "/a" }]);
  });

  test("bodies of two kinds are compared as the plainer kind", () => {
    expect(record(json({}), raw(Buffer.from([0xff]))).flaky).toMatchObject([{ where: "body sha256" }]);
    expect(record(raw("[1]"), raw("[1")).recorded.text).toBe(`[${STRING}`);
  });

  test("of two names for one value of eight characters, the later is put back", () => {
    const value = "abcd1234";
    const known: Setting["known"] = { "vars.a": [value, value], "vars.b": [value, value], "vars.flag": [true, true] };
    const answer = { whole: value, part: `see ${value}`, flag: "true", [value]: 1 };
    expect(pinned(answer, answer, { known, capture: { to: "header:location" } })).toEqual({
      whole: "${{ vars.b }}",
      part: "see ${{ vars.b }}",
      flag: "true",
      "${{ vars.b }}": 1,
    });
  });

  test("a port is not put back in a key that only starts like one", () => {
    const answer = { portions: 5000 };
    expect(pinned(answer, answer, { known: { port: [5000, 5000] } })).toEqual(answer);
  });

  test("an ignored number is a number", () => expect(pinned([1], [2], { ignore: ["$[0]"] })).toEqual([NUMBER]));

  test("random numbers that overlap are no reordering", () => {
    expect(pinned([1, 2, 3], [2, 3, 9])).toEqual([NUMBER, NUMBER, NUMBER]);
    expect(pinned([1, 2, 5], [2, 9, 5])).toEqual([NUMBER, NUMBER, 5]);
  });

  test("items in a free order go to the likest, wherever it is", () => {
    const items = (names: string, from: number) => [...names].map((n, i) => ({ n, id: from + i }));
    const pattern = [..."abc"].map((n) => ({ n, id: NUMBER }));
    expect(pinned(items("abc", 0), items("bac", 5), { unordered: ["$"] })).toEqual(pattern);
  });
});

describe("a time with a zone", () => {
  const at = (text: string) => json({ at: text });
  const { recorded } = record(at("2030-01-02T03:04:05.120Z"), at("2030-01-02T03:04:06.250Z"));

  test.each([
    ["2031-05-06T07:08:09Z", true],
    ["2031-05-06T09:08:09.5+02:00", true],
    ["2031-05-06T07:08:09.120", false],
    ["2031-05-06", false],
    ["Tue, 06 May 2031 07:08:09 GMT", false],
  ])("may become %s: %s", (text, isAllowed) => {
    expect(compare({ recorded }, at(text)).differences.length === 0).toBe(isAllowed);
  });

  test("stays as an earlier recording has it", () => {
    const earlier = { recorded: { status: 200, json: { at: TIME } } };
    expect(pinned({ at: "2030-01-02T03:04:05Z" }, { at: "2030-01-02T03:04:06Z" }, earlier)).toEqual({ at: TIME });
  });
});

test.each([
  ["0 seconds ago", "0 seconds ago", STRING],
  ["just now", "1 second ago", STRING],
  ["posted a few seconds ago by ada", "posted a few seconds ago by ada", `posted ${STRING} by ada`],
  ["<i>less than a minute ago</i>", "<i>less than a minute ago</i>", `<i>${STRING}</i>`],
  ["2s ago", "2s ago", STRING],
  ["valid for 15 minutes", "valid for 15 minutes", "valid for 15 minutes"],
  ["3 years ago", "3 years ago", "3 years ago"],
  ["as ago", "as ago", "as ago"],
])("of %s and %s, only a short age is masked", (first, second, pattern) => {
  expect(pinned(first, second)).toBe(pattern);
});
