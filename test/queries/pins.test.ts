/** What the rule, the notes and the guard make of a step's queries against its pins, in both forms. */
import { describe, expect, test } from "vitest";
import { notesOn } from "../../src/rules/notes.js";
import { writePin } from "../../src/steps/request/query-lines.js";
import { drillOf, get, reviewed } from "../guard/support/project.js";
import { answer, evidence, exchange, findings, scenario, step } from "../rules/support.js";
import { indexed, pinned, pinnedAsSql, scan } from "./support.js";

const where = (filter) => `select a from orders where ${filter}`;
const wider = (sql) => sql.replace("select a", "select a, b");
const [ID, MINE, STATUS] = ["id = $1", "user_id = $1 and status = $2", "status = $1"].map(where);
/** These three have one outline. */
const [NOTE, LOWER, LIKE] = ["note = $1", "lower(note) = $1", "note like $1"].map(where);

const sending = (queries, pins, got = answer(200)) =>
  scenario([step(exchange("GET /a", got), { recorded: { status: 200, queries: pins } }, { queries })]);

describe.each([
  ["lines", pinned],
  ["SQL", pinnedAsSql],
])("against pins of %s", (_, pin) => {
  const fails = (was, now) => findings(sending(now, pin(...was))).some(({ severity }) => severity === "error");

  test.each([
    ["a dropped index", [indexed(ID)], [scan(ID)]],
    ["a filter that stops fitting", [indexed(NOTE)], [scan(LOWER)]],
    ["one of two look-alikes", [indexed(NOTE), indexed(LOWER)], [indexed(NOTE), scan(LOWER)]],
    ["the look-alike of a scan", [indexed(NOTE), scan(LIKE)], [scan(NOTE), scan(LIKE)]],
    ["look-alikes that trade verdicts", [indexed(NOTE), scan(LOWER)], [scan(NOTE), indexed(LOWER)]],
    ["a look-alike that outlives the scan", [indexed(NOTE), scan(LIKE)], [scan(NOTE)]],
    ["that, beside a new indexed one", [indexed(NOTE), scan(LIKE)], [scan(NOTE), indexed(LOWER)]],
    ["a second scan with one outline", [indexed(ID), scan(LIKE)], [indexed(ID), scan(LIKE), scan(LOWER)]],
    ["a new scan as its look-alike is mended", [indexed(ID), scan(NOTE)], [indexed(ID), indexed(NOTE), scan(LIKE)]],
    ["a filter dropped to look like a scan", [indexed(MINE), scan(STATUS)], [scan(wider(STATUS)), scan(STATUS)]],
    ["a dropped index, as a scan goes", [indexed(NOTE), scan(STATUS)], [scan(NOTE), indexed(LOWER)]],
  ])("the rule fails %s", (_, was, now) => {
    expect(fails(was, now)).toBe(true);
  });

  test.each([
    ["no change", [indexed(NOTE), scan(LIKE)], [scan(LIKE), indexed(NOTE)]],
    ["an added column", [indexed(NOTE), scan(LIKE)], [scan(wider(LIKE)), indexed(wider(NOTE))]],
    ["a scan with a new filter", [indexed(ID), scan(STATUS)], [indexed(ID), scan(MINE)]],
    ["an indexed look-alike that is gone", [indexed(NOTE), scan(LIKE)], [scan(LIKE)]],
  ])("the rule passes %s", (_, was, now) => {
    expect(fails(was, now)).toBe(false);
  });

  const notes = (was, now, got = undefined, more = {}) =>
    notesOn(evidence(sending(now.map(indexed), pin(...was.map(indexed)), got), more)).map(({ message }) => message);
  const COUNT = MINE.replace("select a", "select count(*)");
  const JOIN = "select a from orders o join users u on u.id = o.user_id where o.id = $1";

  test.each([
    [[MINE], [STATUS], "no longer filters orders by user_id"],
    [[`${JOIN} and o.user_id = $2`], [JOIN], "no longer filters orders by user_id"],
    [[STATUS], [MINE], "now filters orders by user_id"],
    [[ID], [MINE], "no longer filters orders by id; it now filters orders by status, user_id"],
    [[MINE, COUNT], [STATUS, COUNT], "no longer filters orders by user_id"],
    [[MINE, STATUS], [STATUS], "no longer filters orders by user_id"],
    [
      [`${JOIN} and u.org = $2`],
      [`${JOIN} and o.org = $2`],
      "no longer filters users by org; it now filters orders by org",
    ],
    [[ID, "select a from members where user_id = $1"], [ID], "no longer filters members by user_id"],
    [[`${MINE} limit $3`], [MINE], "no longer limits its query on orders"],
    [[MINE], [`${MINE} fetch first $3 rows only`], "now limits its query on orders"],
  ])("from %j to %j, a note says that the step %s", (was, now, change) => {
    expect(notes(was, now)).toEqual([`GET /a ${change}.`]);
  });

  test.each([
    ["an added column", [MINE], [wider(MINE)]],
    [
      "other words",
      [MINE],
      ['SELECT "O"."a" FROM "public"."orders" "O" WHERE "O"."status" IN ($1) AND "O"."user_id" = $2'],
    ],
    ["a column that is now qualified", [`${JOIN} and org = $2`], [`${JOIN} and u.org = $2`]],
    ["a join that is split", [JOIN], [ID, "select a from users where id = $1"]],
    ["what may be a poller's query", [MINE], [NOTE, MINE]],
    ["an answer from a cache", [MINE], []],
  ])("there is no note on %s", (_, was, now) => {
    expect(notes(was, now)).toEqual([]);
  });

  test("a step that failed gets a note on the queries that it sent, and `record` gets none", () => {
    expect(notes([ID, MINE], [ID], answer(500))).toEqual([]);
    expect(notes([MINE], [STATUS], answer(404))).toHaveLength(1);
    expect(notes([MINE], [STATUS], undefined, { recording: true })).toEqual([]);
  });
});

test("a recorded scan that is gone does not excuse an indexed query that became one", () => {
  const seen = sending([scan(STATUS)], pinned(indexed(MINE), scan(LIKE)));
  expect(findings(seen)).toMatchObject([{ severity: "error" }]);
});

describe.each([
  ["SQL to SQL", pinnedAsSql, pinnedAsSql],
  ["SQL to lines", pinnedAsSql, pinned],
  ["lines to lines", pinned, pinned],
  ["lines to SQL", pinned, pinnedAsSql],
])("the guard, from %s,", (_, before, after) => {
  const drill = (pins) => drillOf({ s: [get("/a", { recorded: { status: 200, queries: pins.map(writePin) } })] });
  const loosenings = async (was, now) =>
    (await reviewed(drill(before(...was)), drill(after(...now)))).loosenings.map(({ what }) => what);
  const ALL = [indexed(ID), indexed(wider(ID)), indexed(NOTE), scan(LIKE), scan(STATUS)];

  test.each([
    ["the same queries", ALL, ALL],
    ["an added column", [indexed(ID), scan(LIKE)], [indexed(wider(ID)), scan(LIKE)]],
    ["another filter", [indexed(MINE)], [indexed(STATUS)]],
    ["a scan that is mended", [indexed(NOTE), scan(LIKE)], [indexed(NOTE), indexed(LIKE)]],
  ])("allows %s", async (_, was, now) => {
    expect(await loosenings(was, now)).toEqual([]);
  });

  test.each([
    ["without its index", [indexed(ID)], [scan(ID)]],
    ["without its index", [indexed(NOTE), indexed(LOWER)], [indexed(NOTE), scan(LOWER)]],
    ["without its index", [indexed(NOTE), scan(LOWER)], [scan(NOTE), indexed(LOWER)]],
    ["without its index", [indexed(NOTE), scan(LIKE)], [scan(NOTE)]],
    ["gave way to a scan", [indexed(MINE)], [scan(STATUS)]],
    ["gave way to a scan", [indexed(MINE), scan(STATUS)], [scan(wider(STATUS)), scan(STATUS)]],
    ["was removed", [indexed(ID), indexed(MINE)], [indexed(ID)]],
    ["was removed", [indexed(NOTE), indexed(LOWER)], [indexed(NOTE)]],
    ["was removed", [indexed(NOTE), scan(LIKE)], [scan(LIKE)]],
  ])("says %s (%#)", async (what, was, now) => {
    expect(await loosenings(was, now)).toEqual([expect.stringContaining(what)]);
  });
});
