import { expect, test } from "vitest";
import { lostLimits } from "../../../src/criteria/lost-limit.js";
import { pairWithPins } from "../../../src/criteria/query-pins.js";
import { indexed, pinned } from "../../queries/support.js";

const select = (filter: string, table = "orders") => `select a from ${table} where ${filter}`;
const loose = (filter: string, more = {}) => ({ ...indexed(select(filter)), ...more });
const page = (filter: string, limitSize = "n", more = {}) => ({
  ...indexed(`${select(filter)} limit $9`),
  limitSize,
  isBounded: limitSize !== "all",
  ...more,
});
const [MINE, OPEN, BOTH] = ["user_id = $1", "state = $1", "user_id = $1 and state = $2"];
const TOTAL = { ...indexed(`select count(*) from orders where ${MINE}`), isBounded: true };
const lookUp = (table: string, ...by: string[]) => ({
  lookUps: [
    { table: "users", by: ["user_id"] },
    { table, by },
  ],
});

test.each([
  ["kept", [page(MINE)], [page(MINE)], []],
  ["dropped", [page(MINE)], [loose(MINE)], [0]],
  ["sent as null", [page(MINE)], [page(MINE, "all")], [0]],
  ["never there", [page(MINE, "all"), loose(OPEN)], [loose(MINE), loose(OPEN)], []],
  ["kept at one row", [page(MINE, "1")], [page(MINE, "1"), loose(BOTH, { isBounded: true }), loose("id = $1")], []],
  ["widened from one row to a page", [page(MINE, "1")], [page(MINE), loose("id = $1")], []],
  ["kept beside a new query with the same filter", [page(MINE)], [page(MINE), loose(BOTH)], []],
  ["kept by the later of two", [page(BOTH), page(MINE)], [loose(BOTH), page(MINE)], [0]],
  [
    "kept by the one that is most like it",
    [page(MINE), page(BOTH)],
    [page(BOTH), loose("id = $1"), page(`${MINE} and day = $3`)],
    [],
  ],
  ["kept under a new filter", [page(MINE)], [page(BOTH)], []],
  ["dropped under a new filter", [page(MINE)], [loose(BOTH)], [0]],
  ["gone with its query", [page(MINE)], [indexed(select(MINE, "carts"))], []],
  ["gone, beside a query that never had one", [page(MINE), loose(OPEN)], [loose(OPEN)], []],
  ["dropped, and its total with it", [page(MINE), TOTAL], [loose(MINE)], [0]],
  ["dropped beside its total", [page(MINE), TOTAL], [loose(MINE), TOTAL], [0]],
  ["gone, and only its total left", [page(MINE), TOTAL], [TOTAL], []],
  ["kept beside a query for all the same rows", [page(MINE), loose(MINE)], [page(MINE), loose(MINE)], []],
  ["gone with a check that a list makes needless", [page(MINE, "1"), loose(MINE)], [loose(MINE)], []],
  ["needless for a total", [page(MINE)], [loose(MINE, { isBounded: true })], []],
  ["needless for a look-up by its key", [page(MINE)], [loose(MINE, lookUp("orders", "id", "user_id"))], []],
  ["dropped for a look-up by another", [page(MINE)], [loose(MINE, lookUp("orders", "id"))], [0]],
  ["dropped beside another table's look-up", [page(MINE)], [loose(MINE, lookUp("carts", "user_id"))], [0]],
  ["kept by one half of a split", [page(BOTH)], [page(MINE), loose("id = $1")], []],
  ["kept only by the half with fewer of its filters", [page(BOTH)], [page(MINE), loose(BOTH)], [1]],
  [
    "kept only on another table",
    [page(MINE)],
    [{ ...page(MINE), sql: `${select(MINE, "carts")} limit $2` }, loose(MINE)],
    [1],
  ],
  ["kept by only one of two", [page(MINE), page(BOTH)], [page(BOTH), loose(MINE)], [1]],
  ["kept by each of two", [page(MINE), page(BOTH)], [page(BOTH), page(MINE), loose("id = $1")], []],
  ["not taken over by a query for one row", [page(MINE)], [page(MINE, "1"), loose(MINE)], [1]],
  [
    "narrowed where the server cannot tell",
    [page(MINE)],
    [page(MINE, "1", { verdict: "unknown", isBounded: false })],
    [],
  ],
  ["dropped where the server cannot tell", [page(MINE)], [loose(MINE, { verdict: "unknown" })], [0]],
])("a recorded limit is %s", (_, recorded, sent, lost) => {
  expect(lostLimits(pinned(...recorded), sent)).toEqual(lost.map((index) => sent[index]));
});

test.each([
  ["1", 0],
  ["n", 0],
  ["all", 1],
])("a pin's limit may give way to one of size %s in %i pins too many", (size, count) => {
  expect(lostLimits(pinned(page(MINE)), pinned(page(MINE, size)))).toHaveLength(count);
});

test("a query on another table answers to no pin, whatever its filters", () => {
  const pins = pinned(loose(BOTH));
  const [elsewhere, reworded] = [indexed(select(BOTH, "carts")), loose("state = $1 and user_id = $2")];
  expect([...pairWithPins([elsewhere, reworded], pins).pinOf.keys()]).toEqual([reworded]);
});
