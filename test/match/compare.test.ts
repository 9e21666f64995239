import { describe, expect, test } from "vitest";
import { pairUp } from "../../src/match/pairing.js";
import { compareAnswer, type Pins } from "../../src/match/response.js";
import { locate, queryProblem, valueAt } from "../../src/match/select.js";
import { containsText, matchesText } from "../../src/match/text-pattern.js";
import { sha256 } from "../../src/util/digest.js";
import type { HeaderList } from "../../src/util/http.js";
import { ExactNumber, equalJson, type Json } from "../../src/util/json.js";
import { any, compare, json, raw, scopeOf, UUIDS } from "./support.js";

const VALUES = { "vars.id": 7, "vars.key": "k" };
const places = (pinned: Json, got: Json, pins: Pins = {}) =>
  compare({ ...pins, recorded: { status: 200, json: pinned } }, json(got), VALUES).differences.map(
    ({ where }) => where,
  );

describe("text patterns", () => {
  test.each([
    ["", "", true],
    ["a", "ab", false],
    ["b", "ab", false],
    ["a.c", "abc", false],
    ["/o/${{ vars.id }}", "/o/7", true],
    ["/o/${{ vars.id }}", "/o/77", false],
    ["$${{ vars.id }}", "${{ vars.id }}", true],
    [`id ${any("uuid")}`, `id ${UUIDS[0]}`, true],
    [`id ${any("uuid")}`, `id x${UUIDS[0]}`, false],
    [any("uuid"), UUIDS[0].slice(1), false],
    [any("timestamp"), "2030-01-02T03:04:05.678+01:00", true],
    [any("timestamp"), "Wed, 02 Jan 2030 03:04:05 GMT", true],
    [any("timestamp"), "Invalid Date", false],
    [`${any("number")} ms`, "-1.5e3 ms", true],
    [`${any("number")} ms`, "NaN ms", false],
    [`${any("number")} ms`, " ms", false],
    [`${any("number")}.${any("number")}`, "1.2", true],
    [`${any("number")}5`, "15", false],
    [`a${any("string")}b${any("string")}c`, "a\nbbc", true],
    [`ab${any("string")}`, "ab", true],
    [`ab${any("string")}bc`, "abc", false],
    [`x${any("string")}`, "abc", false],
  ])("%j on %j: %s", (pattern, text, matches) => {
    expect(matchesText(pattern, text, scopeOf(VALUES))).toBe(matches);
  });

  test.each([
    ["order ${{ vars.id }}", true],
    ["order 8", false],
    [`order ${any("number")} is`, true],
    [`order ${any("uuid")}`, false],
  ])("contains %j: %s", (pattern, holds) => {
    expect(containsText(pattern, "the order 7 is here", scopeOf(VALUES))).toBe(holds);
  });

  test("many placeholders do not backtrack on a long text", () => {
    expect(matchesText(`${`${any("string")}a`.repeat(20)}b`, "a".repeat(10_000), scopeOf())).toBe(false);
  });
});

describe("JSON", () => {
  test.each<[string, Json, Json, string[], Pins?]>([
    ["a changed field", { a: { b: 1 }, c: 1 }, { a: { b: 2 }, c: 1 }, ["$.a.b"]],
    ["a retyped field", { a: 1, b: [], c: null }, { a: "1", b: {}, c: false }, ["$.a", "$.b", "$.c"]],
    ["a list that became text", { a: ["x"], b: [] }, { a: "x", b: "" }, ["$.a", "$.b"]],
    ["an ignored object that became null", { a: {} }, { a: null }, ["$.a"], { ignore: ["$.a"] }],
    ["null is not missing", { a: null }, {}, ["$.a"]],
    ["an inherited key is missing", { constructor: any("value") }, {}, ["$.constructor"]],
    ["any.value takes null", { a: any("value") }, { a: null }, []],
    ["placeholders keep types", [any("number"), any("string")], ["1", true], ["$[0]", "$[1]"]],
    ["a name keeps its type", ["${{ vars.id }}", "${{ vars.id }}"], [7, "7"], ["$[1]"]],
    ["a name as a key", { "${{ vars.key }}": 1 }, { k: 1 }, []],
    ["the last digit of a long id", new ExactNumber("9007199254740993"), 9007199254740992, ["$"]],
    [
      "another spelling of a number",
      new ExactNumber("1.00000000000000000010"),
      new ExactNumber("1.0000000000000000001"),
      [],
    ],
    ["a longer array", [1], [1, 2], ["$"]],
    ["a changed item", [1, 2], [1, 3], ["$[1]"]],
    ["another order", ["a", "b"], ["b", "a"], ["$"]],
    ["a free order", ["a", "b"], ["b", "a"], [], { unordered: ["$"] }],
    ["a free order still counts", ["a", "a", "b"], ["a", "b", "b"], ["$"], { unordered: ["$"] }],
    ["a placeholder leaves the literal its item", [any("string"), "a"], ["a", "b"], [], { unordered: ["$"] }],
    ["a free order does not reach inward", [[1, 2], [3]], [[3], [2, 1]], ["$"], { unordered: ["$"] }],
    [
      "ignore is exact",
      { id: 1, order_id: 1, o: { id: 1 } },
      { id: 2, order_id: 2, o: { id: 2 } },
      ["$.order_id", "$.o.id"],
      { ignore: ["$.id"] },
    ],
    ["ignore in a root array", [{ made: "a" }], [{ made: "b" }], [], { ignore: ["$[*].made"] }],
    [
      "ignored but missing or retyped",
      { a: 1, b: 1, c: {} },
      { b: "1", c: [] },
      ["$.a", "$.b", "$.c"],
      { ignore: ["$.a", "$.b", "$.c"] },
    ],
    ["ignored but no timestamp", { a: any("timestamp") }, { a: "soon" }, ["$.a"], { ignore: ["$.a"] }],
    [
      "an ignored name keeps only its type",
      { a: "${{ vars.id }}", b: "${{ vars.id }}" },
      { a: 8, b: "7" },
      ["$.b"],
      { ignore: ["$.a", "$.b"] },
    ],
    ["an ignored body", { a: 1 }, 2, [], { ignore: ["body"] }],
    ["an ignored header frees no field", { a: 1 }, { a: 2 }, ["$.a"], { ignore: ["header:a"] }],
  ])("%s", (_, pinned, got, differing, pins) => {
    expect(places(pinned, got, pins)).toEqual(differing);
  });

  test("an added field is a note, also in an array whose order is free, unless it is ignored", () => {
    const pins = { recorded: { status: 200, json: [{ a: 1 }, { a: 2 }] }, unordered: ["$"], ignore: ["$[*].c"] };
    expect(compare(pins, json([{ a: 2, b: 0, c: 0 }, { a: 1 }]))).toEqual({
      differences: [],
      additions: [{ where: "$[0].b", got: "0" }],
    });
  });

  test.each<[Json, string]>([
    [[2, 1], 'Only the order differs. If it does not matter, add unordered: ["$[\\"a b\\"]"].'],
    [[1], "Its length is 1, not 2."],
  ])("the hint for %j", (got, hint) => {
    expect(compare({ expect: { json: { "a b": [1, 2] } } }, json({ "a b": got })).differences).toMatchObject([
      { hint },
    ]);
  });

  test("a long array gets no hint, but its order can be free", () => {
    const long = [...Array(60).keys()];
    expect(places(long, long.toReversed())).toHaveLength(60);
    expect(places(long, long.toReversed(), { unordered: ["$"] })).toEqual([]);
  });

  test("a difference under many arrays is found without doubling the work at each", () => {
    const nest = (leaf: Json) => Array.from({ length: 80 }).reduce<Json>((inner) => [inner, 0], leaf);
    expect(places(nest(1), nest(2))).toEqual([`$${"[0]".repeat(80)}`]);
  });

  test.each<[Json, Json | undefined, boolean]>([
    [{ a: 1, b: [2] }, { b: [2], a: 1 }, true],
    [{ a: 1 }, { a: 1, b: 2 }, false],
    [{ a: 1, b: 1 }, { a: 1, b: 2 }, false],
    [[1], [1, 2], false],
    [[1, 1], [1, 2], false],
    [null, undefined, false],
    [{}, [], false],
    [0, "0", false],
  ])("equalJson(%j, %j) is %s", (a, b, equal) => expect(equalJson(a, b)).toBe(equal));

  test("pairing moves earlier patterns along to make room", () => {
    const fits = [[0, 1], [1, 2], [0]];
    expect(pairUp(3, (pattern, item) => fits[pattern]?.includes(item) ?? false)).toEqual([1, 2, 0]);
    expect(pairUp(2, (pattern) => pattern === 0)).toBeUndefined();
    expect(pairUp(3, (_, item) => item < 2)).toBeUndefined();
  });

  test("a JSONPath finds long numbers with their digits", () => {
    const document = { a: [{ id: new ExactNumber("9007199254740993") }] };
    expect(locate(document, "$..id").map((path) => String(valueAt(document, path)))).toEqual(["9007199254740993"]);
    expect(valueAt(document, ["a", "length"])).toBeUndefined();
    expect([queryProblem("$.a[0]"), queryProblem("$.a[")]).toEqual([undefined, expect.any(String)]);
  });
});

describe("headers", () => {
  const COOKIE = `s=${any("string")}; Expires=${any("timestamp")}; HttpOnly; SameSite=Lax`;
  const EXPIRES = "Expires=Wed, 02 Jan 2030 03:04:05 GMT";
  test.each<[string, string | string[], string[], boolean]>([
    ["content-type", "application/json", ["Application/JSON; charset=utf-8"], true],
    ["content-type", "text/html; charset=utf-8", ["text/html;charset=UTF-8"], true],
    ["content-type", "text/html; charset=utf-8", ["text/html"], false],
    ["content-type", "application/json", ["application/json-seq"], false],
    ["content-type", `multipart/mixed; boundary=${any("string")}`, ["multipart/mixed; boundary=X"], true],
    ["location", "/a", ["/A"], false],
    ["location", any("string"), [], false],
    ["allow", "GET, HEAD, POST", ["POST,GET", "HEAD"], true],
    ["allow", "GET, HEAD", ["GET, HEAD, POST"], false],
    ["www-authenticate", "Basic, Bearer", ["Bearer, Basic"], false],
    ["set-cookie", ["a=1", "b=2"], ["b=2", "a=1"], true],
    ["set-cookie", ["a=1", "b=2"], ["b=2"], false],
    ["set-cookie", ["a=1=2"], ["a=1=3"], false],
    ["set-cookie", ["a="], ["a=;"], true],
    ["set-cookie", ["a=1; Path=/A"], ["a=1; Path=/a"], false],
    ["set-cookie", [COOKIE], [`s=x; samesite=lax; httponly; ${EXPIRES}`], true],
    ["set-cookie", [COOKIE], [`t=x; SameSite=Lax; HttpOnly; ${EXPIRES}`], false],
    ["set-cookie", [COOKIE], [`s=; SameSite=Lax; HttpOnly; ${EXPIRES}`], false],
    ["set-cookie", [COOKIE], [`s=x; SameSite=Lax; Secure; ${EXPIRES}`], false],
    ["set-cookie", [COOKIE], [`s=x; SameSite=Lax; HttpOnly; ${EXPIRES}; Domain=a.test`], false],
  ])("%s: %j on %j: %s", (name, pinned, values, holds) => {
    const response = raw(
      "",
      values.map((value): HeaderList[number] => [name, value]),
    );
    const { differences } = compare({ recorded: { status: 200, headers: { [name]: pinned } } }, response);
    expect(differences.map(({ where }) => where)).toEqual(holds ? [] : [`header ${name}`]);
  });

  test("expect asks only for the cookie attributes that it lists", () => {
    const response = raw("", [["set-cookie", "a=1; Path=/; HttpOnly"]]);
    expect(compare({ expect: { headers: { "set-cookie": "a=1; HttpOnly" } } }, response).differences).toEqual([]);
  });
});

describe("answers", () => {
  const BYTES = Buffer.from([0xff, 0xfe]);
  test.each<[string, Pins, string | Buffer, object[]]>([
    [
      "status, said once",
      { expect: { status: 201 }, recorded: { status: 201 } },
      "",
      [{ where: "status", wanted: "201", got: "200" }],
    ],
    ["a recorded status", { recorded: { status: 201 } }, "", [{ where: "status" }]],
    ["a subset", { expect: { json: { a: 1 } } }, '{"a":1,"b":2}', []],
    ["ignore leaves expect alone", { expect: { json: { a: 1 } }, ignore: ["$.a"] }, '{"a":2}', [{ where: "$.a" }]],
    ["unordered reaches expect", { expect: { json: [1, 2] }, unordered: ["$"] }, "[2,1]", []],
    ["no JSON", { expect: { json: null } }, "", [{ got: "(empty)", hint: "The body is not JSON." }]],
    ["contains", { expect: { contains: ["a", "z"] } }, "abc", [{ where: "contains", wanted: "z", got: "abc" }]],
    ["names", { expect: { names: ["db", "cache"] } }, "db down", [{ wanted: "a body that says cache is failing" }]],
    ["on time", { expect: { maxLatency: 1 } }, "", []],
    ["late", { expect: { maxLatency: 0.4 } }, "", [{ where: "latency", got: "1ms" }]],
    ["a defect", { expect: { status: 200 } }, '{"a":1,"a":2}', [{ wanted: "a well-formed body" }]],
    ["a missing header", { expect: { headers: { etag: "1" } } }, "", [{ where: "header etag", got: undefined }]],
    [
      "an ignored header",
      { recorded: { status: 200, headers: { a: "1", b: "1" } }, ignore: ["header:a"] },
      "",
      [{ where: "header b" }],
    ],
    [
      "a changed line",
      { recorded: { status: 200, text: "a\nb" } },
      "a\nc",
      [{ where: "body, line 2", wanted: '"b"', got: '"c"' }],
    ],
    ["a changed first line", { recorded: { status: 200, text: "a\nb" } }, "c\nb", [{ where: "body, line 1" }]],
    [
      "an added line",
      { recorded: { status: 200, text: "a" } },
      "a\nb",
      [{ where: "body, line 2", wanted: "(the end)" }],
    ],
    ["a lost line", { recorded: { status: 200, text: "a\nb" } }, "a", [{ where: "body, line 2", got: "(the end)" }]],
    ["no longer empty", { recorded: { status: 200, text: "" } }, "a", [{ where: "body, line 1" }]],
    ["no longer text", { recorded: { status: 200, text: "" } }, BYTES, [{ got: "2 bytes that are not text" }]],
    ["the same bytes", { recorded: { status: 200, sha256: sha256(BYTES) } }, BYTES, []],
    ["other bytes", { recorded: { status: 200, sha256: sha256(BYTES) } }, "a", [{ where: "body sha256" }]],
  ])("%s", (_, pins, body, differences) => {
    expect(compare(pins, raw(body))).toMatchObject({ differences, additions: [] });
  });

  test.each<[Pins, string]>([
    [{ expect: { status: 503 }, recorded: { status: 200 } }, "503"],
    [{ recorded: { status: 200 } }, "200"],
    [{}, "an answer"],
  ])("no answer fails %j", (pins, wanted) => {
    const answer = { status: null, ms: 1000, why: "timeout", detail: "" } as const;
    const { differences } = compareAnswer(pins, answer, { scope: scopeOf(), wordsOf: () => [] });
    expect(differences).toEqual([{ where: "status", wanted, got: "no answer in 1s" }]);
  });
});
