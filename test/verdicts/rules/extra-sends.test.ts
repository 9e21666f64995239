/** From proven stray writes, takeovers, forgeries and growing calls to findings. */
import { describe, expect, test } from "vitest";
import { added, answer, changed, exchange, NOW, removed, request, run, sql } from "../support.js";
import { explored, found, proving, staked } from "./support.js";

describe("stray-write", () => {
  const edit = changed("notes", { n: 1 }, { n: 2 });
  const proof = (strays: unknown[], whose = "thing") => ({
    whose,
    maker: request("POST /notes"),
    exchange: exchange("PUT /notes/1"),
    strays,
    now: NOW,
  });
  const sending = (line: string, ...proofs: object[]) => explored(line, proving("bystander", ...proofs));

  test.each([
    [proof([edit]), "changes the row of db.notes that another POST /notes made", ["another thing's db.notes changed"]],
    [
      proof([edit, removed("tags")], "user"),
      "removes the row of db.notes and db.tags that another user's POST /notes made",
      ["another user's db.notes changed", "another user's db.tags removed"],
    ],
  ])("tells whose row it was, and what became of it: %#", (one, words, atStake) => {
    expect(found(sending("PUT /notes/1", one))).toMatchObject([
      { rule: "stray-write", severity: "error", message: `PUT /notes/* also ${words}.`, atStake },
    ]);
  });

  test("shows the request and the rows", () => {
    expect(found(sending("PUT /notes/1", proof([edit])))).toMatchObject([
      { detail: ["PUT /notes/1 → 200 fine"], diff: ["+ db.notes changed: { n: [1,2] }"] },
    ]);
  });

  test("is one finding for a route, with all that is at stake there", () => {
    const seen = [
      sending("PUT /notes/1", proof([edit])),
      sending("PUT /notes/2", proof([edit], "user")),
      sending("DELETE /notes/1", proof([removed("notes")])),
    ];
    expect(staked(seen)).toEqual([
      "error stray-write: another thing's db.notes changed; another user's db.notes changed",
      "error stray-write: another thing's db.notes removed",
    ]);
  });
});

test("a takeover names each table once, and shows what the stranger got and did", () => {
  const taken = [changed("domains", { user_id: 1 }, { user_id: 2 }), removed("aliases"), removed("aliases", { n: 2 })];
  const proof = { exchange: exchange("POST /domains"), taken, now: NOW };
  const [finding, ...others] = found(explored("POST /domains", proving("takeover", proof)));
  expect(others).toEqual([]);
  expect(finding).toMatchObject({
    rule: "owner-unchecked",
    severity: "error",
    message:
      "A stranger who sends the same POST /domains after the owner gets 200, and takes the owner's row of db.domains and db.aliases.",
    atStake: ["the owner of db.aliases", "the owner of db.domains"],
    detail: ["The stranger: POST /domains → 200 fine"],
  });
  expect(finding.diff).toContain("+ db.domains changed: { user_id: [1,2] }");
});

describe("forgery-accepted", () => {
  const proof = (how: string) => ({
    exchange: exchange("POST /hook"),
    effects: [added("payments")],
    now: NOW,
    how,
    proof: "signature",
    isMild: false,
  });
  const sending = (line: string, ...ways: string[]) => explored(line, proving("forgery", ...ways.map(proof)));

  test("tells each way that worked, and shows the work", () => {
    expect(found(sending("POST /hook", "a wrong", "no", "no"))).toMatchObject([
      {
        rule: "forgery-accepted",
        severity: "error",
        message: "POST /hook does all its work with a wrong signature, and with no signature.",
        atStake: ["a wrong signature", "no signature"],
        detail: ["POST /hook → 200 fine"],
        diff: ["+ db.payments added: { n: 1 }"],
      },
    ]);
  });

  test("warns where the work may be only a log, and that hides no surer case", () => {
    const seen = explored("POST /hook", proving("forgery", { ...proof("no"), isMild: true }, proof("a wrong")));
    expect(found(seen).map(({ severity, message }) => `${severity}: ${message}`)).toEqual([
      "warning: POST /hook seems to do its work with no signature.",
      "error: POST /hook does all its work with a wrong signature.",
    ]);
  });

  test("is one finding for each route", () => {
    expect(staked([sending("POST /hook", "no"), sending("POST /other", "a wrong")])).toEqual([
      "error forgery-accepted: no signature",
      "error forgery-accepted: a wrong signature",
    ]);
  });
});

describe("calls that grow with the rows", () => {
  const proof = (table: string) => ({
    write: request("POST /notes"),
    stride: 3,
    calls: [{ dependency: "db", call: `SELECT FROM ${table}`, gist: `select * from ${table}`, counts: [1, 4, 7] }],
  });
  const sending = (line: string, table: string, more = {}) =>
    explored(line, { ...proving("growth", proof(table)), ...more });

  test("are told with their counts", () => {
    expect(found(sending("GET /notes", "users"))).toMatchObject([
      {
        rule: "unbounded-query",
        message:
          "GET /notes sends SELECT FROM users to db once for each row (N+1): 1, then 4, then 7 times, with 3 more of POST /notes in between.",
        detail: ["1 → 4 → 7  select * from users"],
        next: expect.stringContaining("with a join"),
      },
    ]);
  });

  test("in a write may be recorded as meant", () => {
    const clean = run([added("orders")], answer(201), [sql("insert into orders values (1)")]);
    expect(found(sending("POST /orders", "users", { clean }))[0].next).toContain("firedrill record");
  });

  test("are one finding for a route", () => {
    expect(staked([sending("GET /a/1", "users"), sending("GET /a/2", "tags"), sending("GET /b", "tags")])).toEqual([
      "error unbounded-query: N+1 on db: SELECT FROM tags; N+1 on db: SELECT FROM users",
      "error unbounded-query: N+1 on db: SELECT FROM tags",
    ]);
  });
});
