/** Whether a stranger got at what is the owner's. */
import { describe, expect, test } from "vitest";
import { harmIn, isRecognised } from "../../../src/explore/stranger/judge.js";
import { added, answer, called, changed, exchange, RESET, redirect, removed, request, run, sql } from "../support.js";

const NOTE = {
  kind: "notes",
  values: { id: 3, title: "Salary plans" },
  keys: ["id"],
  typed: ["Salary plans"],
  isRow: true,
};
const [REFUSED, UNKNOWN] = [answer(403, { error: "no" }), answer(404, { error: "no" })];

type Send = [got: unknown, effects?: unknown[]];

/** `none`, `shown`, `done unseen`, or how many effects touch what is the owner's. */
function harm(line: string, owner: Send, stranger: Send, control?: Send, more = {}): string | number {
  const sent = ([got, effects = []]: Send) => ({ ...run(effects), exchange: exchange(line, got) });
  const sends = {
    step: request(line),
    owner: sent(owner),
    stranger: sent(stranger),
    control: control && sent(control),
  };
  const found = harmIn({ ...sends, unknownIds: ["7000003"], things: [NOTE], swept: [], ...more });
  return found ? found.effects.length || (found.isShown ? "shown" : "done unseen") : "none";
}

describe("reading what is named", () => {
  const [note, sum] = [answer(200, NOTE.values), answer(200, { total: 42, count: 2 })];
  const [pdf, file] = [answer(200, "%PDF 1"), redirect("/files/abc")];

  test.each([
    ["a refusal", note, REFUSED, UNKNOWN, "none"],
    ["no answer", note, RESET, UNKNOWN, "none"],
    ["the owner's note", note, note, UNKNOWN, "shown"],
    ["its title within a refusal", note, answer(403, { error: "Salary plans is not yours" }), UNKNOWN, "shown"],
    ["what any id gets", note, note, note, "none"],
    ["a title that the owner is not shown either", sum, answer(403, { hint: "Salary plans" }), UNKNOWN, "none"],
    ["the owner's total", sum, answer(200, { total: 42 }), answer(200, { total: 0 }), "shown"],
    ["a total of its own", sum, answer(200, { total: 7 }), answer(200, { total: 0 }), "none"],
    ["one of the owner's values in a refusal", sum, answer(403, { total: 42 }), UNKNOWN, "none"],
    ["two of them", sum, answer(403, { total: 42, count: 2 }), UNKNOWN, "shown"],
    ["the id that it asked for", answer(200, { id: 3 }), answer(200, { id: 3 }), UNKNOWN, "none"],
    ["the owner's file", pdf, pdf, UNKNOWN, "shown"],
    ["an empty answer", answer(200, ""), answer(200, ""), UNKNOWN, "none"],
    ["the owner's link", file, file, UNKNOWN, "shown"],
    ["a login page in its place", file, redirect("/login"), UNKNOWN, "none"],
    ["a redirect that any id gets", redirect("/notes/3"), redirect("/notes/3"), redirect("/notes/7000003"), "none"],
  ])("the stranger gets %s", (_, owner, stranger, control, expected) => {
    expect(harm("GET /notes/3", [owner], [stranger], [control])).toBe(expected);
  });

  test("a list shows the owner's things only by their texts", () => {
    expect(harm("GET /notes", [note], [note])).toBe("shown");
    expect(harm("GET /notes", [sum], [sum])).toBe("none");
  });

  test("one of the owner's things is enough", () => {
    const other = { ...NOTE, values: {}, typed: ["Holidays"] };
    const both = answer(200, ["Holidays", "Salary plans"]);
    expect(harm("GET /notes", [both], [answer(200, ["Holidays", "mine"])], undefined, { things: [NOTE, other] })).toBe(
      "shown",
    );
  });

  test("a text that the request holds may only be echoed", () => {
    const [echo, things] = [answer(200, { q: "Holidays" }), [{ ...NOTE, typed: ["Holidays", "Plans"] }]];
    expect(harm("GET /notes?q=Holidays", [echo], [echo], undefined, { things })).toBe("none");
  });
});

describe("changing what is named", () => {
  const edit = changed("notes", { title: "a" }, { id: 3, title: "b" });
  const [ok, log] = [answer(200, {}), (text: string, on: unknown = null) => added("audit", { text, note_id: on })];
  const ping = (path: string) => called(`POST ${path}`);

  test.each<[string, Send, Send, Send, string | number]>([
    ["is refused", [ok, [edit]], [REFUSED], [UNKNOWN], "none"],
    ["changes the row", [ok, [edit]], [ok, [edit]], [UNKNOWN], 1],
    [
      "changes it, and is then refused",
      [ok, [edit]],
      [REFUSED, [changed("notes", { title: "a" }, { title: "c" })]],
      [UNKNOWN],
      1,
    ],
    ["is told yes, and changes nothing", [ok, [edit]], [ok], [UNKNOWN], "none"],
    ["leaves what the owner does not", [ok, [edit]], [ok, [added("alerts")]], [UNKNOWN], "none"],
    ["leaves a record of its refusal", [ok, [log("done")]], [REFUSED, [log("denied")]], [UNKNOWN], "none"],
    ["leaves the owner's row, though refused", [ok, [log("done")]], [REFUSED, [log("done")]], [UNKNOWN], 1],
    ["leaves a row of its own, and succeeds", [ok, [log("done")]], [ok, [log("mine")]], [UNKNOWN], 1],
    ["leaves what it does for any id", [ok, [log("seen")]], [ok, [log("seen")]], [ok, [log("seen")]], "none"],
    ["leaves more than for any id", [ok, [log("seen")]], [ok, [log("seen"), log("seen")]], [ok, [log("seen")]], 2],
    ["hangs a row on any id at all", [ok, [log("a", 3)]], [ok, [log("a", 3)]], [ok, [log("a"), log("a", 7000003)]], 1],
    ["has its path logged", [ok, [log("/notes/3")]], [ok, [log("/notes/3")]], [ok, [log("/notes/7000003")]], "none"],
    ["passes any id on", [ok, [ping("/a/3")]], [ok, [ping("/a/3")]], [ok, [ping("/a/7000003")]], 1],
    ["succeeds where no effect can be seen", [ok], [ok], [UNKNOWN], "done unseen"],
    ["succeeds there for any id", [ok], [ok], [ok], "none"],
    ["is refused there", [ok], [REFUSED], [UNKNOWN], "none"],
    ["is not answered there", [ok], [RESET], [UNKNOWN], "none"],
    ["is led where the owner is", [redirect("/notes")], [redirect("/notes")], [UNKNOWN], "done unseen"],
    ["succeeds there, and is told where", [answer(201, {}, [["location", "/a"]])], [ok], [UNKNOWN], "done unseen"],
    ["is led to a login page", [redirect("/notes")], [redirect("/login")], [UNKNOWN], "none"],
    ["gets its form back", [redirect("/notes")], [ok], [UNKNOWN], "none"],
    [
      "is told the same words as the owner",
      [answer(200, { a: "b" }), [edit]],
      [answer(200, { a: "b" })],
      [UNKNOWN],
      "none",
    ],
  ])("the stranger %s", (_, owner, stranger, control, expected) => {
    expect(harm("PUT /notes/3", owner, stranger, control)).toBe(expected);
  });

  const gone = (id: number, table = "notes") => removed(table, { id });
  test.each([
    ["the owner's row", [gone(3), gone(4)], [gone(3), called("POST /a")], 1],
    ["a row of its own", [gone(3)], [gone(5)], "none"],
    ["a row of another table", [gone(3)], [gone(3, "carts")], "none"],
    ["a row that is not the owner's", [gone(3, "carts")], [gone(3, "carts")], "none"],
    ["nothing, and adds one", [added("notes", { id: 4 })], [added("notes", { id: 4 })], "none"],
    ["nothing", [], [], "none"],
  ])("a request that names nothing removes %s", (_, owner, stranger, expected) => {
    expect(harm("DELETE /notes", [ok, owner], [ok, stranger], undefined, { swept: ["notes"] })).toBe(expected);
  });
});

const [LOGIN, LOOKUP] = [sql("SELECT 1 FROM sessions"), sql("SELECT 1 FROM notes")];
const met = (got: unknown, ...calls: unknown[]) => run([], typeof got === "number" ? answer(got) : got, calls);

test.each([
  ["a 401", met(401), met(403), met(403), false],
  ["no answer", met(RESET), met(401), met(401), false],
  ["another status than a forgery", met(403), met(401), met(401), true],
  ["more calls than a forgery", met(403, LOGIN, LOOKUP), met(403, LOGIN), met(403), true],
  ["other calls than a forgery", met(403, LOOKUP), met(403, LOGIN), met(403), true],
  ["a forgery's calls in another order", met(403, LOOKUP, LOGIN), met(403, LOGIN, LOOKUP), met(401), false],
  ["a forgery's 400", met(400), met(400), met(401), false],
  ["a forgery's 500", met(500), met(500), met(401), false],
  ["a 404, where nobody gets a 401", met(404), met(404), met(401), true],
  ["everybody's 404", met(404), met(404), met(404), false],
  ["another redirect than a forgery", met(redirect("/home")), met(redirect("/login")), met(redirect("/login")), true],
  ["everybody's redirect", met(redirect("/login")), met(redirect("/login")), met(redirect("/login")), false],
])("whether a stranger who gets %s was taken for a user", (_, stranger, forgery, nobody, expected) => {
  expect(isRecognised(stranger, forgery, nobody)).toBe(expected);
});

test("what a request sent in its body is no fact of the owner's", () => {
  const sent = (json: object) => ({
    ...run(),
    exchange: exchange("POST /search", answer(200, json), {
      request: { path: "/search", body: '{"q":"Salary plans","id":3}' },
    }),
  });
  const echo = sent({ q: "Salary", id: 3 });
  const sends = { step: request("POST /search"), unknownIds: [], things: [{ ...NOTE, typed: ["Salary"] }], swept: [] };
  expect(harmIn({ ...sends, owner: echo, stranger: echo, control: sent({}) })).toBeUndefined();
});
