/** A lookup was failed, and the request did all that it usually does. */
import { describe, expect, test } from "vitest";
import type { SeenCall } from "../../../src/model/explore.js";
import { answer, callTo, changed, sql } from "../support.js";
import { CHARGE, ORDER, type Story, verdict } from "./trial-support.js";

const read = (table: string, more = {}) => sql(`SELECT 1 FROM ${table}`, more);
const failed = (call: SeenCall): SeenCall => ({ ...call, way: "error", outcome: { kind: "error", code: "XX000" } });
const [QUOTA, INSERT] = [read("quotas"), sql("INSERT INTO orders VALUES (1)")];
const FOUND = "fails-open: SELECT FROM quotas";

/** With no fault, it makes the same calls. */
function making(...calls: SeenCall[]): Story {
  return { once: [ORDER], calls, usualCalls: calls.map((call) => ({ ...call, way: undefined })) };
}

/** With no fault, it only checks the quota and adds the order. */
const reacting = (...calls: SeenCall[]): Story => ({ ...making(failed(QUOTA), ...calls), usualCalls: [QUOTA, INSERT] });

const reading = (...calls: SeenCall[]): Story => ({ ...making(...calls), once: [], line: "GET /orders" });

const holds = (_: string, story: Story, expected: string) => expect(verdict(story)).toBe(expected);

describe("a write", () => {
  test.each<[string, Story, string]>([
    ["goes on without a lookup", making(read("users"), failed(QUOTA), read("prices"), INSERT), FOUND],
    ["notes the visit first", making(sql("UPDATE users SET seen = now()"), failed(QUOTA), INSERT), FOUND],
    ["logs the error", reacting(sql("INSERT INTO errors VALUES (1)"), callTo("rates", "POST /log"), INSERT), FOUND],
    ["reconnects", reacting(read("pg_type"), sql("SET timezone = 'UTC'"), INSERT), FOUND],
    ["asks again in vain", reacting({ ...QUOTA, outcome: { kind: "error", code: "25P02" } }, INSERT), FOUND],
    ["is to a store whose rows are not read", { ...making(failed(QUOTA), INSERT), once: [] }, FOUND],
    ["is a call", { ...making(failed(QUOTA), callTo("payments", "POST /charges")), once: [CHARGE] }, FOUND],
    ["calls elsewhere first", making(callTo("rates", "POST /log"), failed(QUOTA), INSERT), FOUND],
    [
      "does without settings",
      making(failed(sql("SELECT count(*) FROM user_settings")), INSERT),
      "mild fails-open: SELECT FROM user_settings",
    ],
    ["does without a ban's", making(failed(read("ban_settings")), INSERT), "fails-open: SELECT FROM ban_settings"],
    [
      "does without a fraud check",
      making(failed(callTo("payments", "GET /risk/*")), INSERT),
      "fails-open: GET /risk/*",
    ],
    [
      "is logged before a ban is looked for",
      making(INSERT, failed(read("bans")), INSERT),
      "fails-open: SELECT FROM bans",
    ],
    ["does without its place", making(failed(read("places")), INSERT), "mild fails-open: SELECT FROM places"],
    ...[
      "SELECT * FROM places WHERE name = ? AND banned = ?",
      "SELECT * FROM places WHERE id = ? AND owner_id = ?",
      "SELECT banned FROM places WHERE id = ?",
      "SELECT id, name, quota, used FROM places WHERE id = ?",
      "SELECT ? FROM places",
      "SELECT count(*) FROM places",
      "SELECT * FROM places JOIN orders USING (id)",
    ].map((text): [string, Story, string] => [
      `does without ${text}`,
      making(failed(sql(text)), INSERT),
      "fails-open: SELECT FROM places",
    ]),
    [
      "does without a whole row",
      making(failed(sql("SELECT id, name, city, role, motto FROM places")), INSERT),
      "mild fails-open: SELECT FROM places",
    ],
    [
      "does without a table that it writes after another call",
      making(failed(read("orders")), read("prices"), INSERT),
      "fails-open: SELECT FROM orders",
    ],
    ["has more effects than it has made so far", { ...making(failed(QUOTA), INSERT), once: [ORDER, CHARGE] }, FOUND],
    ["has been begun in vain", making({ ...INSERT, outcome: { kind: "error" } }, failed(QUOTA), INSERT), FOUND],
    [
      "logs the error, and reads as usual",
      {
        ...reacting(sql("INSERT INTO errors VALUES (1)"), read("prices"), INSERT),
        usualCalls: [QUOTA, read("prices"), INSERT],
      },
      FOUND,
    ],
    ["does without a lookup after its reply", making(failed(read("quotas", { afterReplyMs: 5 })), INSERT), "passes"],
    ["does without its key", making(failed(read("api_keys")), INSERT), "fails-open: SELECT FROM api_keys"],
    ["does without the members", making(failed(read("members")), INSERT), "fails-open: SELECT FROM members"],
    [
      "has been begun, and tells no members",
      making(INSERT, failed(sql("SELECT user_id FROM members")), INSERT),
      "mild fails-open: SELECT FROM members",
    ],
    ...[
      ["SELECT ? FROM members", "members"],
      ["SELECT name FROM role_permissions", "role_permissions"],
    ].map(([text, table]): [string, Story, string] => [
      `has been begun, and does without ${text}`,
      making(INSERT, failed(sql(text)), INSERT),
      `fails-open: SELECT FROM ${table}`,
    ]),
    ["does without another lookup", making(failed(callTo("payments", "GET /logo")), INSERT), "passes"],
    ["does without an optional check", making(failed(callTo("rates", "GET /risk")), INSERT), "passes"],
    ["does without the catalog", making(failed(read("pg_type")), INSERT), "passes"],
    ["does without a write", making(failed(sql("UPDATE members SET seen = now()")), INSERT), "passes"],
    ["asks again", reacting(QUOTA, INSERT), "passes"],
    ["asks twice anyway", making(failed(QUOTA), QUOTA, INSERT), "passes"],
    ["asks another table", reacting(read("plans"), INSERT), "passes"],
    ["asks a cache", reacting(callTo("cache", "GET"), INSERT), "passes"],
    ["has been made", making(INSERT, failed(QUOTA)), "passes"],
    [
      "has been begun",
      {
        ...making(INSERT, failed(QUOTA), sql("UPDATE users SET n = 1")),
        once: [ORDER, changed("users", { n: 0 }, { n: 1 })],
      },
      "passes",
    ],
    ["is left to a job", making(failed(QUOTA), { ...INSERT, isAwaited: false }), "passes"],
    [
      "owns up",
      { ...reacting(INSERT), usually: answer(201, { checked: true }), gets: answer(201, { checked: false }) },
      "passes",
    ],
    [
      "tells what it read",
      { ...reacting(INSERT), usually: answer(201, { left: 5 }), gets: answer(201, { left: null }) },
      "passes",
    ],
    ["tells another id", { ...reacting(INSERT), usually: answer(201, { id: 5 }), gets: answer(201, { id: 6 }) }, FOUND],
  ])("%s", holds);
});

describe("a read", () => {
  const members = failed(read("team_members"));

  test.each<[string, Story, string]>([
    ["goes on without asking who may", reading(members, read("orders")), "fails-open: SELECT FROM team_members"],
    ["does without its last lookup", reading(read("orders"), members), "passes"],
    ["does without another lookup", reading(failed(QUOTA), read("orders")), "passes"],
    ["only notes the visit", reading(failed(QUOTA), sql("UPDATE users SET seen = now()")), "passes"],
  ])("%s", holds);
});
