/** `recorded.queries` in a file: how it is written, read and refused. */
import fc from "fast-check";
import { expect, test } from "vitest";
import { queriesToPin } from "../../src/run/pin-queries.js";
import { drillOf, readDrill, refusal, requestsIn, save } from "../project/support.js";
import { exchange, step } from "../rules/support.js";
import { indexed, pinned, scan } from "./support.js";

const STEP = drillOf("- request: GET /");
const withItem = (item) => drillOf(`- request: GET /\n  recorded:\n    status: 200\n    queries:\n      - ${item}`);
const pinsIn = (text) => requestsIn(readDrill(text))[0].recorded.queries;
const linesIn = (file) => String(file).match(/(?<=^ {12}- ).*/gm);

test("a line holds the tables, the filter columns, the limit and the verdict", () => {
  expect(pinsIn(withItem("indexed: select b.orders where user_id, status; users; limit"))).toEqual([
    {
      verb: "select",
      tables: [
        { schema: "b", name: "orders", filters: ["status", "user_id"] },
        { name: "users", filters: [] },
      ],
      limit: true,
      indexed: true,
    },
  ]);
});

test("each statement has a line, and only scans and their look-alikes have a fingerprint", () => {
  const sent = [
    scan("select a from orders where lower(note) = $1"),
    indexed("select b from orders where id = $1"),
    indexed("select a from orders where note = $1"),
    indexed("select a from orders where id = $1"),
  ];
  const file = save(STEP, { status: 200, queries: pinned(...sent) });
  expect(linesIn(file)).toEqual([
    "{ indexed: select orders where id }",
    "{ indexed: select orders where id }",
    expect.stringMatching(/^\{ (indexed|scan): select orders where note @[\da-f]{8} \}$/),
    expect.stringMatching(/^\{ (indexed|scan): select orders where note @[\da-f]{8} \}$/),
  ]);
  expect(save(file, { status: 200, queries: pinned(...sent.toReversed()) })).toBeUndefined();
});

test("only what both runs sent is pinned, with no fingerprint where its text varies", () => {
  const run = (...queries) => step(exchange("GET /"), {}, { queries });
  const first = run(scan("select x1.a from orders x1"), indexed("select a from users where id = $1"));
  const queries = queriesToPin(first, run(scan("select x2.a from orders x2")));
  expect(linesIn(save(STEP, { status: 200, queries }))).toEqual(["{ scan: select orders }"]);
});

test("any name reads back the same", () => {
  const odd = fc.constantFrom(
    "limit",
    "where",
    "?",
    "a.b",
    "a; b",
    "a @0123abcd",
    "a @",
    "${{ port }}",
    "a\nb",
    "\\",
    "1",
  );
  const name = fc.oneof(odd, fc.string({ minLength: 1, unit: "binary" }), fc.string({ minLength: 1 }));
  fc.assert(
    fc.property(name, name, name, (schema, table, column) => {
      const tables = [
        { name: table, filters: [column] },
        { schema, name: table, filters: [] },
      ];
      const queries = [{ verb: "select" as const, tables, limit: false, indexed: true }];
      expect(pinsIn(save(STEP, { status: 200, queries }))).toEqual(queries);
    }),
  );
});

test("a pin of SQL is read, and gives way to a line", () => {
  const sql = "select a from orders where id = $1";
  const old = withItem(`{ sql: ${sql}, indexed: "true" }`);
  expect(pinsIn(old)).toEqual([{ sql, indexed: true }]);
  expect(linesIn(save(old, { status: 200, queries: pinned(indexed(sql)) }))).toEqual([
    "{ indexed: select orders where id }",
  ]);
});

test.each([
  ["indexd: select a", 'Did you mean "indexed"?'],
  ["indexed: selct a", 'Did you mean "select"?'],
  ["indexed: select a were b", "Expected `where` or `;`, but found `were`."],
  ["indexed: select a where b limit", "Expected `,` or `;`, but found `limit`."],
  ["indexed: select a where b,", "Expected a column, but the line ends."],
  ['indexed: select "a', 'Expected a table, but found `"`.'],
  ["indexed: select a; limit 5", "Expected nothing after `limit`, but found `5`."],
  ["scan: select a @12", "Expected 8 hexadecimal digits"],
  ["{ indexed: select a where b, c }", 'Unknown key "c"'],
  ["{ indexed: select a, scan: select a }", 'either "indexed" or "scan"'],
  ["indexed: true", 'either "indexed" or "scan"'],
  ["select a", "must be a mapping"],
  ["sql: select a", '"indexed" is missing'],
  ["{ sql: select a, indexed: maybe }", "must be true or false"],
])("%s is refused at its line", (item, cause) => {
  const said = refusal(() => readDrill(withItem(item)));
  expect(said).toMatch(/^a\.drill\.yaml:8: /);
  expect(said).toContain(cause);
});
