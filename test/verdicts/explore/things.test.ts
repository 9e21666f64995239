/** What the owner has made, and which of it an answer shows. */
import { describe, expect, test } from "vitest";
import {
  asReadBy,
  plainValue,
  tablesTouched,
  thingsMadeBy,
  thingsShown,
} from "../../../src/explore/stranger/things.js";
import { added, answer, called, changed, RESET, removed, request, run, sql } from "../support.js";

test.each([
  [5, "5"],
  ["-15.00", "-15"],
  ["5.01", "5.01"],
  ["v1.0", "v1.0"],
  ["0.00", undefined],
  ["", undefined],
  [true, undefined],
  [null, undefined],
])("%j is compared as %s", (value, plain) => {
  expect(plainValue(value)).toBe(plain);
});

describe("what a request made", () => {
  const post = request("POST /teams/1/notes/2", { json: { title: "Plans", tag: "four", zip: "12345", at: "1 Elm 2" } });

  test("is each row that it added, with the texts that were typed and the names that it goes by", () => {
    const row = {
      pk_a: 3,
      team: 1,
      user_id: 9,
      userid: 9,
      slug: "p",
      user_name: "ada",
      nickname: "a",
      keys: 1,
      state: "draft",
      ...post.json,
    };
    const note = added("app.notes", row, { pk_a: { isKey: true }, team: { isKey: true, references: "teams" } });
    expect(thingsMadeBy(post, run([note, removed("drafts"), called("POST /a")]))).toEqual([
      { kind: "notes", values: row, keys: ["pk_a", "slug", "user_name"], typed: ["Plans", "1 Elm 2"], isRow: true },
    ]);
  });

  test("is what it sent and got, where no rows are seen", () => {
    expect(
      thingsMadeBy(request("POST /notes/2", { form: { title: "Plans" } }), run([], answer(201, { id: 3 }))),
    ).toEqual([{ kind: "notes", values: { title: "Plans", id: 3 }, keys: ["id"], typed: ["Plans"], isRow: false }]);
  });

  test.each([
    ["it was refused", post, run([added("notes")], answer(400))],
    ["it got no answer", post, run([added("notes")], RESET)],
    ["it only changed a row", post, run([changed("notes", { n: 0 }, { n: 1 })])],
    ["it reads", request("GET /notes"), run()],
  ])("is nothing if %s", (_, step, clean) => {
    expect(thingsMadeBy(step, clean)).toEqual([]);
  });
});

const values = { id: 3, price: "12.00", size: 40, flag: 0 };
const NOTE = { kind: "notes", values, keys: ["id"], typed: ["Tom & Ann", "secret"], isRow: true };

test.each([
  ["a typed text within HTML", "<p>Tom &amp; Ann</p>", true],
  ["a typed word within HTML", "<p>a secret</p>", true],
  ["another page", "<p>3 12</p>", false],
  ["its id beside another value", { note: { id: 3, price: 12 }, other: {} }, true],
  ["its id alone", { id: 3, price: 13, flag: 0 }, false],
  ["its id twice", { id: 3, note_id: 3 }, false],
  ["its id's number as a count", { count: 3, price: 12 }, false],
  ["another value as an id", { id: 40, price: 12 }, false],
  ["two of its values in a list", { rows: [{ price: 12, size: 40 }] }, true],
  ["two of its values elsewhere", { stats: { price: 12, size: 40 } }, false],
])("whether an answer shows a thing by %s", (_, body, isShown) => {
  expect(thingsShown(answer(200, body), [NOTE])).toEqual(isShown ? [NOTE] : []);
});

test("no answer shows nothing", () => {
  expect(thingsShown(RESET, [NOTE])).toEqual([]);
});

test("a row shows by its values only where its table is read", () => {
  const [elsewhere, here] = [sql("SELECT 1 FROM users"), sql("SELECT 1 FROM notes")];
  expect(asReadBy([elsewhere], NOTE)).toEqual({ ...NOTE, values: {} });
  expect(asReadBy([elsewhere, here], NOTE)).toEqual(NOTE);
  expect(asReadBy([], { ...NOTE, isRow: false }).values).toEqual(values);
});

const edit = changed("notes", { size: 1 }, { id: 3, size: 2 });

test.each([
  ["its row is removed", removed("notes", { id: "3" }), [], ["notes"]],
  ["its row is changed", edit, ["secret"], ["notes"]],
  ["a row with no text of the owner's is changed", edit, [], []],
  ["its row is added", added("notes", { id: 3 }), ["secret"], []],
  ["another row is removed", removed("notes", { id: 4 }), [], []],
  ["a row that shares half its key is", removed("notes", { id: 3, size: 1 }, { size: { isKey: true } }), [], []],
  ["a row with no key is", removed("notes", { size: 40 }), [], []],
  ["another table's row is", removed("carts", { id: 3 }), [], []],
])("whether the owner's table is touched when %s", (_, effect, typed, tables) => {
  const things = [
    { ...NOTE, typed },
    { ...NOTE, kind: "others" },
  ];
  expect(tablesTouched(run([effect, called("POST /a")]), things)).toEqual(tables);
});
