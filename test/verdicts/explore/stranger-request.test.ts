/** How the owner's request is turned into the stranger's, and into one for something that does not exist. */
import { describe, expect, test } from "vitest";
import {
  forged,
  hasOwnCredentials,
  isSameUser,
  isSignedIn,
  signedInAs,
} from "../../../src/explore/stranger/credentials.js";
import {
  namedVars,
  safeguardVars,
  unknownId,
  withoutLiteralIds,
  withUnknownIds,
} from "../../../src/explore/stranger/naming.js";
import { request, sql } from "../support.js";

describe("credentials", () => {
  test.each([
    ["authorization", "Bearer a", true],
    ["cookie", "csrf=1; sid=2", true],
    ["x-api-key", "a", true],
    ["apikey", "a", true],
    ["token", "a", true],
    ["x-jwt", "a", true],
    ["x-user", "ada", true],
    ["cookie", "csrf=1", false],
    ["x-csrf-token", "a", false],
    ["x-verificationtoken", "a", false],
    ["x-page-token", "a", false],
    ["x-api-key-version", "1", false],
    ["token-type", "a", false],
    ["x-cookie", "a", false],
    ["cookie-consent", "a", false],
  ])("whether %s: %s signs a request in", (name, value, expected) => {
    expect(isSignedIn([[name, value]], ["x-user", "x-csrf-token"])).toBe(expected);
  });

  test("nothing that says who the owner is goes with the stranger's request", () => {
    const owner = { accept: "a", "x-api-key": "o", "x-user": "o", "x-csrf-token": "c", cookie: "sid=o;xsrf=o; csrf=o" };
    expect(signedInAs(owner, { cookie: "user=s; csrf=s" }, ["x-user"])).toEqual({
      ...{ accept: "a", "x-csrf-token": "c" },
      cookie: "user=s; csrf=s; xsrf=o",
    });
    expect(signedInAs({ authorization: "o", cookie: "sid=o" }, {}, [])).toEqual({});
  });

  test("a forgery spoils each proof, and no safeguard", () => {
    expect(forged({ authorization: "a", "x-csrf": "b", cookie: "sid=c; csrf=d" })).toEqual({
      ...{ authorization: "ax0", "x-csrf": "b" },
      cookie: "sid=cx0; csrf=d",
    });
  });

  test.each([
    [{ cookie: "a=1; sid=s; csrf=1" }, { cookie: "sid=s; csrf=2" }, true],
    [{ cookie: "sid=o; lang=en" }, { cookie: "sid=s; lang=en" }, false],
    [{ "x-user": "o" }, { "x-user": "s" }, false],
  ])("whether %j is the user of %j", (owner, stranger, expected) => {
    expect(isSameUser(owner, stranger)).toBe(expected);
  });

  test.each([
    [{ form: { code: "a", grant_type: "b" } }, true],
    [{ json: { grantType: "b" } }, true],
    [{ json: { grant_types: "b", no_grant_type: "c" } }, false],
  ])("whether %j signs itself in", (body, expected) => {
    expect(hasOwnCredentials(request("POST /token", body))).toBe(expected);
  });
});

test.each([
  [3, 7_000_003],
  ["12", "7000012"],
  ["ord_xa19", "ord_xb20"],
  ["my-post.", "my-paaa."],
  ["12ab", "13ba"],
  ["/notes/3/edit", "/notes/7000003/edit"],
  ["3/edit", "7000003/edit"],
  ["http://host:80/notes/plan/", "http://host:80/notes/paba/"],
  [null, null],
])("an unknown id has the form of %j", (id, unknown) => {
  expect(unknownId(id)).toBe(unknown);
  expect(withUnknownIds({ a: id, b: 1 }, ["a"])).toEqual({ a: unknown });
});

describe("a captured value", () => {
  const V = "${{ vars.v }}";
  const named = (line: string, more: object, source = "$.id") =>
    namedVars(request(line, more), [request("GET /"), request("POST /a", { capture: { v: source } })], ["x-user"]);

  test.each([
    [`GET /notes/${V}`, {}],
    [`GET /tokens/${V}`, {}],
    [`GET /notes?token=1&note=${V}`, {}],
    ["POST /a", { json: { note: { id: V } } }],
    ["POST /a", { json: { token_id: V } }],
    ["POST /a", { json: { authorization: V } }],
    ["POST /a", { form: { note: V } }],
    ["POST /a", { multipart: { note: V } }],
    ["POST /a", { body: `note=${V}` }],
    ["POST /a", { headers: { "x-note": V } }],
  ])("names something in %s %j", (line, more) => {
    expect(named(line, more)).toEqual(["vars.v"]);
  });

  test.each([
    [`GET /a?page=1&token=${V}`, {}, "$.id"],
    ["POST /a", { body: `a=1&csrf=${V}` }, "$.id"],
    ["POST /a", { json: { password: V } }, "$.id"],
    ["POST /a", { json: { token_valid: V } }, "$.id"],
    ["POST /a", { headers: { "x-user": V } }, "$.id"],
    [`GET /a/${V}`, {}, "$.accessToken"],
    ["GET /a/${{ vars.other }}", {}, "$.id"],
  ])("names nothing in %s %j, from %s", (line, more, source) => {
    expect(named(line, more, source)).toEqual([]);
  });

  test("is a safeguard by where it is put", () => {
    const form = { _csrf: V, nonce: "${{ uuid }}", note: "${{ vars.note }}" };
    expect(safeguardVars(request("POST /a", { form }))).toEqual(["vars.v"]);
  });
});

describe("an id that is spelled out", () => {
  const things = [
    { kind: "notes", keys: ["id", "slug"], values: { id: 3, slug: "plan", size: 4 } },
    { kind: "carts", keys: ["id"], values: { id: 8 } },
  ];
  const [notes, users] = [sql("SELECT 1 FROM notes"), sql("SELECT 1 FROM users")];

  test.each([
    ["/notes/3", [], "/notes/7000003"],
    ["/my-notebook/3", [], "/my-notebook/7000003"],
    ["/notes/4", [], "/notes/4"],
    ["/users/3", [], "/users/3"],
    ["/no/3", [], "/no/3"],
    ["/memos/3", [users, notes], "/memos/7000003"],
    ["/users/3", [users, notes], "/users/3"],
    ["/p/plan", [], "/p/paba"],
    ["/notes?id=3&page=3", [], "/notes?id=7000003&page=3"],
    ["/a?note=3&slug=plan&q=plan", [], "/a?note=7000003&slug=paba&q=plan"],
    ["/notes?user_id=3", [], "/notes?user_id=3"],
  ])("%s is for the owner's only if that is what it speaks of", (path, calls, expected) => {
    const { step, ids } = withoutLiteralIds(request(`GET ${path}`), things, calls);
    expect([step.path, step.json, ids.length > 0]).toEqual([expected, undefined, path !== expected]);
  });

  test("is found in JSON", () => {
    const { step } = withoutLiteralIds(request("POST /a", { json: { noteId: 3, count: 3, id: null } }), things, []);
    expect(step.json).toEqual({ noteId: 7_000_003, count: 3, id: null });
  });
});
