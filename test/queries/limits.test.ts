/** A lost `LIMIT`: from the statements on the wire, through what `record` pins, to the rule and the guard. */
import { describe, expect, test } from "vitest";
import { notesOn } from "../../src/rules/notes.js";
import { lineOf } from "../../src/steps/request/query-lines.js";
import { limitSizeOf } from "../../src/util/sql/limits.js";
import { session, sharedInstance } from "../dependencies/postgres/support.js";
import { drillOf, get, reviewed } from "../guard/support/project.js";
import { evidence, exchange, findings, scenario, step } from "../rules/support.js";
import { missing } from "../support/needs.js";
import { pinned } from "./support.js";

const SCHEMA = `
  CREATE TABLE posts (id serial PRIMARY KEY, owner text, slug text, code text, live bool, gone date, parent int);
  CREATE INDEX ON posts (owner, id);
  CREATE INDEX ON posts (parent);
  CREATE UNIQUE INDEX ON posts (slug) WHERE live;
  CREATE INDEX ON posts (slug);
  CREATE UNIQUE INDEX ON posts (code) WHERE gone IS NULL AND live = false;
  CREATE INDEX ON posts (code, gone, live);
  CREATE TABLE tags (post int, name text);
  CREATE INDEX ON tags (post);
  CREATE INDEX ON tags (name);`;

type Statement = string | [string, ...unknown[]];

const MINE = "FROM posts p WHERE owner = 'a'";
const LIST = `SELECT * ${MINE}`;
const PAGE = `${LIST} LIMIT 20`;
const bound = (value: unknown): Statement => [`${LIST} LIMIT $1`, value];
const ONE = "SELECT * FROM posts WHERE id = 1 LIMIT 1";
const SLUG = "SELECT * FROM posts WHERE slug = 's'";
const CODE = "SELECT * FROM posts WHERE code = 'c' AND gone IS NULL";
const TAGGED = "SELECT * FROM posts p LEFT JOIN tags t ON t.post = p.id WHERE p.id = 1";

/** What it is, what was recorded, and what is sent now. */
type Case = [string, Statement, ...Statement[]];

const LOST_FOR_ANY_RECORDING: Case[] = [
  ["no limit", PAGE, LIST],
  ["LIMIT ALL", PAGE, `${LIST} LIMIT ALL`],
  ["an offset alone", PAGE, `${LIST} OFFSET 5`],
  ["an unrelated look-up beside it", PAGE, ONE, LIST],
  ["the column of a partial unique index", `${SLUG} LIMIT 20`, SLUG],
  ["half of that index's condition", `${CODE} LIMIT 20`, CODE],
  ["the opposite of its condition", `${SLUG} LIMIT 20`, `${SLUG} AND NOT live`],
  ["json_agg", PAGE, `SELECT json_agg(p) ${MINE}`],
  ["array_agg", PAGE, `SELECT coalesce(array_agg(id), '{}') ${MINE}`],
  ["string_agg in a subquery", PAGE, `SELECT (SELECT string_agg(slug, ',') ${MINE})  FROM (SELECT 1) one`],
  ["an array of rows", PAGE, `SELECT ARRAY(SELECT id ${MINE})`],
  ["a row's children, which had the limit", `${TAGGED} LIMIT 20`, TAGGED],
  [
    "a list that is reached by key from another",
    PAGE,
    "SELECT * FROM tags t JOIN posts p ON p.id = t.post WHERE t.name = 'x' AND p.owner = 'a'",
  ],
  [
    "children in the same table",
    "SELECT * FROM posts WHERE parent = 1 LIMIT 20",
    "SELECT * FROM posts p JOIN posts c ON c.parent = p.id WHERE p.id = 1",
  ],
];

const LOST: Case[] = [
  ...LOST_FOR_ANY_RECORDING,
  ["null", bound(20), bound(null)],
  ["a huge value", bound(20), bound(2147483647)],
  ["a huge number in the text", PAGE, `${LIST} LIMIT 999999`],
  ["a huge value the second time", bound(20), bound(20), bound(1_000_000)],
  ["a check with the same filter beside it", PAGE, `SELECT 1 ${MINE} LIMIT 1`, LIST],
  ["a limit outside json_agg", PAGE, `SELECT json_agg(p) ${MINE} LIMIT 20`],
];

const KEPT: Case[] = [
  ["no change", bound(20), bound(20)],
  ["a larger page", bound(20), bound(500)],
  ["a page of one", bound(20), bound(1)],
  ["a limit that was always null", bound(null), bound(null)],
  ["a null limit on a look-up", ONE, "SELECT * FROM posts WHERE id = 1 LIMIT NULL"],
  ["a count", PAGE, `SELECT count(*) ${MINE}`],
  ["EXISTS", `${LIST} LIMIT 1`, `SELECT EXISTS (${LIST})`],
  ["a new look-up beside it", PAGE, ONE, PAGE],
  ["a split", PAGE, `SELECT id ${MINE} LIMIT 20`, "SELECT * FROM posts WHERE parent IN (1, 2)"],
  ["a narrower page beside a new summary", PAGE, `${LIST} AND live LIMIT 20`, `SELECT live ${MINE} GROUP BY live`],
  ["a partial unique index with its condition", `${SLUG} AND live LIMIT 1`, `${SLUG} AND live`],
  ["the same, in other words", `${CODE} AND NOT live LIMIT 1`, `${CODE} AND NOT live`],
  ["json_agg of a page", PAGE, `SELECT json_agg(page) FROM (${PAGE}) page`],
  ["the same in a subquery", PAGE, `SELECT (SELECT json_agg(page) FROM (${PAGE}) page) FROM (SELECT 1) one`],
  ["a look-up with its children joined", ONE, TAGGED],
  [
    "a look-up with its children gathered",
    ONE,
    "SELECT *, (SELECT json_agg(name) FROM tags WHERE post = p.id) FROM posts p WHERE id = 1",
  ],
];

describe.skipIf(missing("postgres"))("a recorded limit", () => {
  const db = sharedInstance({ provider: "local" }, SCHEMA);

  async function sent(...statements: Statement[]) {
    const client = await session(db());
    const stop = db().queries.watch();
    for (const [sql, ...values] of statements.map((one) => [one].flat())) await client.query(String(sql), values);
    return stop();
  }

  async function judged([, was, ...now]: Case, isSized = true) {
    const pins = pinned(...(await sent(was))).map((pin) => (isSized ? pin : { ...pin, limitSize: undefined }));
    const queries = await sent(...now);
    const seen = scenario([step(exchange("GET /a"), { recorded: { status: 200, queries: pins } }, { queries })]);
    return {
      isLost: findings(seen).some(({ rule }) => rule === "unbounded-query"),
      notes: notesOn(evidence(seen)).map(({ message }) => message),
    };
  }

  test.for(LOST)("is lost with %s", async (one) => {
    expect((await judged(one)).isLost).toBe(true);
  });

  test.for(KEPT)("is kept or needless with %s", async (one) => {
    expect([(await judged(one)).isLost, (await judged(one, false)).isLost]).toEqual([false, false]);
  });

  test.for(LOST_FOR_ANY_RECORDING)("that has no size is lost with %s", async (one) => {
    expect((await judged(one, false)).isLost).toBe(true);
  });

  test("that has no size gets a note when it is null, as it may always have been", async () => {
    expect(await judged(["", bound(null), bound(null)], false)).toEqual({
      isLost: false,
      notes: [expect.stringContaining("lets every row of posts through")],
    });
    expect((await judged(["", bound(null), bound(null)])).notes).toEqual([]);
  });

  test.each([
    [1, "limit 1"],
    [20, "limit n"],
    [null, "limit all"],
  ])("of %s is written as %s", async (value, end) => {
    expect(pinned(...(await sent(bound(value)))).map(lineOf)).toEqual([`select posts where owner; ${end}`]);
  });
});

test.each([
  ["limit $1", [Buffer.from([127, 255, 255, 255])], "all"],
  ["limit $1", [Buffer.from([0, 0, 0, 0, 0, 0, 0, 20])], "n"],
  ["limit $1::bigint offset $2", [null, "5"], "all"],
  ["limit cast($1 as int)", ["9223372036854775807"], "all"],
  ["limit coalesce($1, 50)", [null], "n"],
  ["limit least($1, 50)", ["1000000"], "n"],
  ["limit nullif($1, 0)", ["0"], "all"],
  ["limit $1 / 1000", ["1000000"], "n"],
  ["limit (select size from settings)", [], "n"],
  ["fetch first ($1) rows only", [null], "all"],
  ["fetch first row only", [], "1"],
  ["where id in (select id from b limit 5) limit null", [], "n"],
  ["where exists (select from b limit 1) limit null", [], "all"],
  ["where a.limit = 1", [], undefined],
])("the size of %s with %j is %s", (end, values, size) => {
  expect(limitSizeOf(`select * from a ${end}`, values)).toBe(size);
});

test.each([
  ["limit n", ["limit all"], true],
  ["limit n", ["limit"], true],
  ["limit n", ["limit 1", ""], true],
  ["limit n", ["limit 1"], false],
  ["limit 1", ["limit n"], false],
  ["limit", ["limit n"], false],
  ["limit", ["limit all"], false],
  ["limit all", [""], false],
])("to record %s again as %j is a loosening: %s", async (was, now, isLoosening) => {
  const pinning = (...ends: string[]) => {
    const queries = ends.map((end) => ({ indexed: `select posts where owner${end && "; "}${end}` }));
    return drillOf({ s: [get("/a", { recorded: { status: 200, queries } })] });
  };
  const { loosenings } = await reviewed(pinning(was), pinning(...now));
  expect(loosenings.map(({ what }) => what)).toEqual(isLoosening ? [expect.stringContaining("without its limit")] : []);
});
