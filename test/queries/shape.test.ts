import { expect, it } from "vitest";
import { Recent } from "../../src/dependencies/postgres/queries/recent.js";
import { shapeOf } from "../../src/dependencies/postgres/sql/shape.js";
import { tokenize } from "../../src/util/sql/tokens.js";

it.each([
  [
    "a = $1",
    "a = 5",
    "a = -5.5e3",
    "a = 'it''s'",
    "a = E'\\' -- '",
    "a = $x$ $$ ' $x$",
    "a = true",
    "a = $7",
    "a = x'1f'",
  ],
  ["a=$1", "a=-1", "a=.5"],
  ["a - $1", "a - 1"],
  ["a IN ($1)", "a IN (1, 2, 3)", "a IN ( $1,$2 )", "a IN (-1, NULL)"],
  ["a IN ($1::uuid)", "a IN ('a'::uuid, 'b'::uuid)"],
  ["(a, b) IN (($1, $2))", "(a, b) IN ((1, 2), (3, 4))"],
  ["a = ANY (ARRAY[$1])", "a = ANY (ARRAY[1, 2])"],
  ["VALUES ($1, default) RETURNING a, b", "VALUES (1, default), (2, default),(null, default) RETURNING a, b"],
  ["f($1, $2)", "f(1, 2)"],
  ["SELECT a FROM t", "SELECT a /* trace='7' /* in */ */\n  FROM t -- 9"],
  ['"it\'s 1" IS NOT NULL AND t1.b2 IS TRUE'],
  ["é->>$1 = $2", "é->>'k' = 'v'"],
])("%s", (shape, ...spellings) => {
  for (const sql of [shape, ...spellings]) expect(shapeOf(tokenize(sql))).toBe(shape);
});

it("takes any depth of brackets and any length of string", () => {
  expect(shapeOf(tokenize("(".repeat(50_000)))).toHaveLength(50_000);
  expect(shapeOf(tokenize(`'${"a''".repeat(300_000)}' ${"+".repeat(3)}`))).toBe("$1 +++");
});

it("remembers only so much, and the latest", () => {
  const recent = new Recent(10_000);
  const keys = Array.from({ length: 1000 }, (_, n) => `statement ${n}`);
  for (const key of keys) recent.remember(key, () => "old");
  const kept = keys.toReversed().findIndex((key) => recent.remember(key, () => "new") === "new");
  expect(kept).toBeGreaterThan(0);
  expect(kept).toBeLessThan(100);
});
