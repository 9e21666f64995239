import { expect, test } from "vitest";
import { isUnrecorded } from "../../../src/explore/growth.js";
import { withFewerFields } from "../../../src/explore/race/fewer-fields.js";
import { added, callTo, changed, request, run, sql } from "../support.js";

const EDIT = changed("users", { city: null, full_name: "a" }, { id: 1, city: "Oslo", full_name: "b" });
const FIELDS = { city: "Oslo", fullName: "b", version: 1 };

test.each(["json", "form"])("an edit loses the last field of its %s that changes a column", (part) => {
  const step = request("PATCH /me", { [part]: FIELDS });
  expect(withFewerFields(step, run([EDIT]))).toEqual({ ...step, [part]: { city: "Oslo", version: 1 } });
});

test("an edit of three fields keeps two", () => {
  const edit = changed("users", { ...EDIT.before, age: 1 }, { ...EDIT.row, age: 2 });
  expect(withFewerFields(request("PATCH /me", { json: { ...FIELDS, age: 2 } }), run([edit]))?.json).toEqual(FIELDS);
});

test("an edit keeps its version, though that changes too", () => {
  const edit = changed("users", { ...EDIT.before, version: 1 }, { ...EDIT.row, version: 2 });
  expect(withFewerFields(request("PATCH /me", { json: FIELDS }), run([edit]))?.json).toEqual({
    city: "Oslo",
    version: 1,
  });
});

test.each([
  ["has one such field", { city: "Oslo", id: 1 }, [EDIT]],
  ["has no fields", ["city", "fullName"], [EDIT]],
  ["adds its row", FIELDS, [added("users", EDIT.row)]],
  [
    "puts each in another row",
    FIELDS,
    [changed("a", { city: null }, EDIT.row), changed("b", { full_name: "a" }, EDIT.row)],
  ],
])("a request that %s has no such twin", (_, json, effects) => {
  expect(withFewerFields(request("PATCH /me", { json }), run(effects))).toBeUndefined();
});

const PINS = ["DELETE FROM links WHERE domain_id = $1", "UPDATE stock SET n = $1 WHERE id = $2"].map((text) => ({
  sql: text,
  indexed: true,
}));

test.each([
  ["DELETE FROM links WHERE id = ?", true],
  ["SELECT * FROM links WHERE domain_id = ? LIMIT ?", true],
  ["UPDATE prices SET n = ? WHERE id = ?", true],
  ["DELETE FROM links WHERE domain_id = ?", false],
  ["UPDATE stock SET n = n - ? WHERE id = ? AND n >= ?", false],
  ["SELECT * FROM tags, links WHERE links.id = ?", true],
  ["SELECT a, b FROM links", false],
  ["INSERT INTO lines SELECT * FROM carts WHERE id = ?", false],
])("%s is new to the recording: %s", (text, expected) => {
  expect(isUnrecorded(sql(text, { gist: `db: ${text}` }), PINS)).toBe(expected);
});

test("a call that is no statement is not", () => {
  expect(isUnrecorded(callTo("rates", "GET /links"), PINS)).toBe(false);
});
