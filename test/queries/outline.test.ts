import fc from "fast-check";
import { beforeAll, describe, expect, it } from "vitest";
import { outlined, outlineKey } from "../../src/criteria/query-pins.js";
import { outlineOf } from "../../src/util/sql/outline.js";
import { writeOutline } from "../../src/util/sql/outline-text.js";
import { connect, session, sharedInstance } from "../dependencies/postgres/support.js";
import { missing } from "../support/needs.js";

const SCHEMA = `
  CREATE TABLE users (id int PRIMARY KEY, email text NOT NULL UNIQUE, born date, tags text[], profile jsonb);
  CREATE TABLE orders (id int PRIMARY KEY, user_id int, status text, total int, created timestamptz);
  CREATE TABLE items (order_id int, sku text, "limit" int, "Unit ""net"" price" int);
  CREATE TABLE "Order" (id int, "userId" int);
  CREATE SCHEMA "the books";
  CREATE TABLE "the books".orders (id int, year int);
  CREATE VIEW paid AS SELECT * FROM orders WHERE status = 'paid';
  CREATE TABLE events (day date, kind text) PARTITION BY RANGE (day);
  CREATE TABLE events_old PARTITION OF events FOR VALUES FROM (MINVALUE) TO ('2020-01-01');
  CREATE TABLE events_new PARTITION OF events DEFAULT;`;

const TUNED = `
  CREATE INDEX ON orders (user_id);
  CREATE INDEX ON orders (id) WHERE status = 'new';
  CREATE INDEX ON items (order_id, sku);
  INSERT INTO orders SELECT n, n % 7, 'paid' FROM generate_series(100, 600) n;
  ANALYZE;`;

const LINES = `
SELECT * FROM orders WHERE user_id = 1 AND status = 'new' ORDER BY created DESC LIMIT 5
  select orders where status, user_id; limit
SELECT "Order"."id" AS "Order_id" FROM "orders" "Order" WHERE (("Order"."user_id" = 1)) AND ("Order"."status" IN ('a', 'b'))
  select orders where status, user_id
SELECT DISTINCT "d"."o_id" AS "ids" FROM (SELECT "o"."id" AS "o_id", "i"."sku" AS "i_sku" FROM "orders" "o" LEFT JOIN "items" "i" ON "i"."order_id"="o"."id" WHERE "o"."user_id" = 1) "d" ORDER BY "o_id" ASC LIMIT 10 OFFSET 10
  select items; orders where user_id; limit
SELECT "public"."Order"."id" FROM "public"."Order" WHERE ("public"."Order"."userId" = 1 AND 1=1) LIMIT 1 OFFSET 0
  select Order where userId; limit
SELECT "users"."id" FROM "users" WHERE EXISTS(SELECT 1 AS "a" FROM "orders" U0 WHERE U0."user_id" = ("users"."id") LIMIT 1) AND UPPER("users"."email"::text) = UPPER('a')
  select orders; users where email
SELECT * FROM users WHERE id IN (SELECT user_id FROM orders WHERE total > 1)
  select orders where total; users
SELECT * FROM users u LEFT JOIN LATERAL (SELECT * FROM orders WHERE user_id = u.id LIMIT 1) o ON true WHERE o.total > 1
  select orders where total; users
SELECT * FROM orders JOIN users ON users.id = user_id WHERE email = 'a' AND status = 'new'
  select orders where status; users where email
SELECT (SELECT count(*) FROM orders o WHERE o.user_id = u.id) AS n FROM users u
  select orders; users
SELECT o.id FROM orders o LEFT JOIN users u ON u.id = o.user_id
  select orders; users
SELECT * FROM (orders o JOIN items i ON i.order_id = o.id), users u WHERE u.id = o.user_id
  select items; orders; users
SELECT * FROM orders JOIN users USING (id) CROSS JOIN items
  select items; orders; users
WITH mine (n, state) AS MATERIALIZED (SELECT id, status FROM orders WHERE user_id = 1 LIMIT 9) SELECT * FROM mine WHERE state = 'a'
  select orders where status, user_id; limit
WITH orders AS (SELECT * FROM orders) SELECT * FROM orders WHERE total = 1
  select orders where total
WITH RECURSIVE up AS (SELECT * FROM orders WHERE id = 1 UNION ALL SELECT o.* FROM orders o JOIN up ON o.total = up.id) SELECT * FROM up
  select orders where id, total
(SELECT id FROM users WHERE email = 'a') UNION (SELECT id FROM orders WHERE total = 1) FETCH FIRST 3 ROWS ONLY
  select orders where total; users where email; limit
SELECT DISTINCT ON (user_id) * FROM orders WHERE id = ANY('{1,2}'::int[]) LIMIT ALL
  select orders where id
SELECT * FROM users WHERE extract(year FROM born) = 1 AND tags[1] = 'a' AND profile->>'b' IS NOT DISTINCT FROM lower(email)
  select users where born, email, profile, tags
SELECT * FROM orders WHERE created AT TIME ZONE 'utc' > current_date - interval '1' day AND CAST(total AS double precision) BETWEEN 1 AND id
  select orders where created, id, total
SELECT * FROM orders WHERE created > timestamp with time zone '2020-01-01' + make_interval(days => 1) AND CASE WHEN total > 1 THEN true ELSE NOT status IS NULL END
  select orders where created, status, total
SELECT user_id FROM orders GROUP BY user_id HAVING sum(total) > 1
  select orders where total
SELECT max(id) FROM orders
  select orders
SELECT * FROM users WHERE email IS NOT NULL AND (true OR born IS NULL)
  select users where born, email
SELECT * FROM orders o JOIN unnest('{1}'::int[]) WITH ORDINALITY AS t (n, place) ON n = o.id
  select orders where id
SELECT * FROM orders o JOIN (VALUES (1), (2)) v (n) ON n = total FOR UPDATE OF o SKIP LOCKED
  select orders where total
SELECT * FROM events WHERE day = '2021-01-01'
  select events where day
SELECT * FROM paid WHERE user_id = 1
  select paid where user_id
SELECT * FROM "the books".orders, public.orders WHERE "the books".orders.id = public.orders.id AND year = 1
  select orders; "the books".orders where year
SELECT i.limit FROM items i WHERE i.limit = 1 AND "Unit ""net"" price" = 2
  select items where "Unit \\"net\\" price", "limit"
SELECT * FROM orders o JOIN users u ON (u.id = o.user_id AND (u.born IS NULL)) LEFT JOIN items i ON i.order_id = o.id WHERE o.user_id = 1
  select items; orders where user_id; users where born
SELECT * FROM users WHERE EXISTS (SELECT FROM orders WHERE user_id = users.id AND born IS NULL)
  select orders; users where born
SELECT * FROM orders WHERE user_id = coalesce(1, user_id) AND id = (SELECT max(order_id) FROM items)
  select items; orders where id, user_id
TABLE users
  select users
UPDATE users SET born = NULL FROM orders o WHERE o.user_id = users.id AND status = 'x' RETURNING email
  update users; orders where status
UPDATE orders o SET total = total + 1 WHERE id IN (SELECT id FROM orders WHERE status = 'x' LIMIT 2 FOR UPDATE)
  update orders where status; limit
DELETE FROM items USING orders o, users u WHERE order_id = o.id AND u.id = o.user_id
  delete items; orders; users
WITH gone AS (DELETE FROM items WHERE sku = 'x' RETURNING *) SELECT * FROM gone
  delete items where sku
INSERT INTO users AS u (id, email) VALUES (1, 'a') ON CONFLICT (id) DO UPDATE SET email = excluded.email WHERE u.born IS NULL
  insert users where born
INSERT INTO "Order" (id) SELECT id FROM orders WHERE id = 1
  insert Order; orders where id
MERGE INTO "Order" t USING orders s ON t.id = s.id WHEN MATCHED THEN UPDATE SET "userId" = s.user_id
  merge Order; orders`;

const CASES = [...LINES.matchAll(/^(\S.*)\n {2}(.*)/gm)].map(([, sql, line]) => [sql, line]);

for (const provider of ["local", "embedded"] as const) {
  describe.skipIf(provider === "local" && missing("postgres"))(`outlines on ${provider} Postgres`, () => {
    const db = sharedInstance({ provider }, SCHEMA);

    describe.each([
      ["empty tables", "SELECT 1"],
      ["indexes and statistics", TUNED],
    ])("with %s", (_, change) => {
      beforeAll(async () => {
        const client = await connect(db().fields.url);
        await client.query(change);
        await client.end();
      });

      it.each(CASES)("%s", async (sql, line) => {
        const client = await session(db());
        const stop = db().queries.watch();
        await client.query(sql);
        const [query] = await stop();
        expect(query.reason).toBeUndefined();
        expect(writeOutline(outlined(query))).toBe(line);
        // The guard has only the text of a query that was pinned as SQL.
        expect(outlineKey(outlineOf(query.sql))).toBe(outlineKey(outlined(query)));
      });
    });
  });
}

it("does not guess the table of an unqualified column in a join", () => {
  expect(writeOutline(outlineOf("select * from a join b on a.id = b.id where c = $1"))).toBe("select a; b; ? where c");
});

it("reads any depth of brackets", () => {
  const sql = `select * from a where ${"(".repeat(20_000)}b = $1${")".repeat(20_000)}`;
  expect(writeOutline(outlineOf(sql))).toBe("select a where b");
});

it("makes a line of any text, since a drill's `sql` can be edited", () => {
  const word = fc.constantFrom(...CASES.flatMap(([sql]) => sql.split(/ |(?=[(),.])|(?<=[(),.])/)));
  fc.assert(
    fc.property(fc.array(word, { maxLength: 30 }), (words) => {
      expect(writeOutline(outlineOf(words.join(" ")))).toMatch(/^(select|insert|update|delete|merge)/);
    }),
    { numRuns: 2000 },
  );
});
