import { beforeAll, describe, expect, it } from "vitest";
import { connect, session, sharedInstance } from "../dependencies/postgres/support.js";
import { missing } from "../support/needs.js";

const SCHEMA = `
  CREATE SCHEMA "Lib";
  CREATE TABLE "Lib".authors (id serial PRIMARY KEY, handle varchar(40) UNIQUE, "Full Name" text, born date);
  CREATE TABLE books (
    id serial PRIMARY KEY, author_id int, editor_id int, isbn text, title varchar(200), shelf int, slot int,
    state text, tags text[], added timestamptz, removed timestamptz
  );
  CREATE INDEX ON books (author_id);
  CREATE INDEX ON books (isbn);
  CREATE INDEX ON books (shelf, slot);
  CREATE INDEX ON books (removed);
  CREATE INDEX ON books (added);
  CREATE INDEX ON books (id) WHERE state = 'lost';
  CREATE VIEW shelved AS SELECT b.isbn, b.title, a.handle FROM books b JOIN "Lib".authors a ON a.id = b.author_id;
  CREATE TABLE loans (id int, day date, reader int, fee int) PARTITION BY RANGE (day);
  CREATE TABLE loans_old PARTITION OF loans FOR VALUES FROM (MINVALUE) TO ('2020-01-01');
  CREATE TABLE loans_new PARTITION OF loans DEFAULT;
  CREATE INDEX ON loans (reader);`;

const rows = (count: number) => `
  TRUNCATE "Lib".authors, books, loans;
  INSERT INTO "Lib".authors SELECT n, 'h' || n FROM generate_series(1, ${count}) n;
  INSERT INTO books (id, author_id, isbn, shelf, slot) SELECT n, n, n, 1, n FROM generate_series(1, ${count}) n;
  INSERT INTO loans SELECT n, '2021-01-01', n FROM generate_series(1, ${count}) n;
  ANALYZE "Lib".authors, books, loans;
  -- A change to the schema, so that no earlier verdict is reused.
  ALTER TABLE books ALTER title SET STATISTICS 100;`;

const INDEXED = [
  "SELECT * FROM books WHERE isbn = '1'",
  'SELECT "public"."books"."title" FROM "public"."books" WHERE "public"."books"."isbn" IN (\'1\', \'2\') ORDER BY id LIMIT 1',
  "SELECT * FROM \"Lib\".authors WHERE handle = 'a'",
  "SELECT * FROM books WHERE shelf = 1",
  "SELECT * FROM books WHERE (shelf, slot) > (1, 2) ORDER BY shelf, slot LIMIT 5",
  "SELECT * FROM books WHERE removed IS NULL AND isbn = '1'",
  "SELECT * FROM books WHERE state = 'lost'",
  "SELECT * FROM books WHERE isbn = '1' OR author_id = 2",
  "SELECT * FROM books ORDER BY added DESC, id DESC LIMIT 10",
  "SELECT * FROM books LIMIT 1",
  "SELECT min(added) FROM books",
  'SELECT * FROM books b JOIN "Lib".authors a ON a.id = b.author_id ORDER BY b.added LIMIT 10',
  "SELECT * FROM \"Lib\".authors a JOIN books b ON b.author_id = a.id JOIN loans l ON l.reader = b.id WHERE a.handle = 'a'",
  'SELECT (SELECT count(*) FROM books WHERE author_id = a.id) FROM "Lib".authors a WHERE id = 1',
  "SELECT * FROM shelved WHERE handle = 'a'",
  "SELECT * FROM loans WHERE reader = 1",
  "WITH gone AS (DELETE FROM books WHERE isbn = 'none' RETURNING id) SELECT * FROM gone",
  "INSERT INTO loans VALUES (1, now(), 1)",
];

const UNINDEXED = [
  ["SELECT * FROM books", "public.books"],
  ["SELECT count(*) FROM books", "public.books"],
  ["SELECT * FROM books WHERE slot = 1", "public.books", "(slot)"],
  ["SELECT * FROM books WHERE slot = 1 ORDER BY shelf LIMIT 1", "public.books", "(slot, shelf)"],
  ["SELECT * FROM books WHERE title = 'a'", "public.books", "(title)"],
  ["SELECT * FROM books WHERE upper(title) = 'A'", "public.books", "(upper(title))"],
  ["SELECT * FROM books WHERE removed IS NULL AND title = 'a'", "public.books", "(title)"],
  ["SELECT * FROM books WHERE isbn IS NOT NULL AND editor_id = 1", "public.books", "(editor_id)"],
  ["SELECT * FROM books WHERE state = 'found'", "public.books", "(state)"],
  ["SELECT * FROM books WHERE tags @> '{a}'", "public.books", "USING gin (tags)"],
  ["SELECT * FROM books WHERE title LIKE '%a'", "public.books"],
  ["SELECT * FROM books WHERE editor_id = 1 ORDER BY title DESC LIMIT 5", "public.books", "(editor_id, title)"],
  ["SELECT DISTINCT books.* FROM books WHERE editor_id = 1", "public.books", "(editor_id)"],
  ["SELECT * FROM books WHERE state IS NULL ORDER BY id LIMIT 5", "public.books", "(id) WHERE state IS NULL"],
  ['SELECT * FROM "Lib".authors WHERE "Full Name" = \'a\'', '"Lib".authors', '("Full Name")'],
  ['SELECT * FROM "Lib".authors a JOIN books b ON b.editor_id = a.id WHERE a.id = 1', "public.books", "(editor_id)"],
  ["SELECT * FROM shelved WHERE title = 'a'", "public.books", "(title)"],
  ["SELECT * FROM loans WHERE fee > 100", "public.loans", "(fee)"],
  ["UPDATE books SET state = 'x' WHERE editor_id = 9", "public.books", "(editor_id)"],
  ["INSERT INTO loans (id) SELECT id FROM books WHERE editor_id = 9", "public.books", "(editor_id)"],
];

for (const [provider, counts] of [
  ["local", [0, 1, 50]],
  ["embedded", [1]],
] as const) {
  describe.skipIf(provider === "local" && missing("postgres"))(`verdicts on ${provider} Postgres`, () => {
    const db = sharedInstance({ provider }, SCHEMA);

    async function judge(...statements: string[]) {
      const client = await session(db());
      const stop = db().queries.watch();
      for (const sql of statements) await client.query(sql);
      return stop();
    }

    describe.each(counts)("with %i rows, analysed", (count) => {
      beforeAll(async () => {
        const client = await connect(db().fields.url);
        await client.query(rows(count));
        await client.end();
      });

      it.each(INDEXED)("indexed: %s", async (sql) => {
        expect(await judge(sql)).toMatchObject([{ verdict: "indexed", scans: [] }]);
      });

      it.each(UNINDEXED)("unindexed: %s", async (sql, table, index) => {
        const [query] = await judge(sql);
        expect(query).toMatchObject({ verdict: "unindexed", scans: [{ table }] });
        expect(query.scans[0].suggestion).toBe(index && `CREATE INDEX ON ${table} ${index};`);
      });
    });

    it("suggests an index for each side of an OR, and they serve", async () => {
      const sql = "SELECT * FROM \"Lib\".authors WHERE \"Full Name\" = 'a' OR born = '2000-01-01'";
      const [{ scans }] = await judge(sql);
      expect(scans[0].indexes).toEqual([
        'CREATE UNIQUE INDEX authors_handle_key ON "Lib".authors USING btree (handle)',
        'CREATE UNIQUE INDEX authors_pkey ON "Lib".authors USING btree (id)',
      ]);
      expect(await judge(scans[0].suggestion, sql)).toMatchObject([{ verdict: "indexed" }]);
    });
  });
}
