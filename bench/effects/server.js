import { createServer } from "node:http";
import pg from "pg";

const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });

/** @type {Record<string, (n?: string) => Promise<unknown>>} */
const routes = {
  "POST /orders": async (n) => {
    await pool.query("UPDATE accounts SET credit = credit - 5 WHERE id = $1", [n]);
    await pool.query("INSERT INTO ledger (account, amount) VALUES ($1, -5)", [n]);
    await fetch(`${process.env.PAYMENTS_URL}/charges`, { method: "POST", body: '{"amount":5}' });
  },
  "GET /accounts": (n) => pool.query("SELECT credit FROM accounts WHERE id = $1", [n]),
  "POST /interest": () => pool.query("UPDATE accounts SET credit = credit + 1"),
};

if (process.argv[2] === "seed") {
  await pool.query(`
    CREATE TABLE accounts (id serial PRIMARY KEY, email text, about text, credit integer, made timestamptz DEFAULT now());
    CREATE TABLE ledger (id serial PRIMARY KEY, account integer REFERENCES accounts, amount integer);
    INSERT INTO accounts (email, about, credit)
    SELECT n || '@example.com', repeat(md5(n::text), 6), 100 FROM generate_series(1, ${Number(process.env.ROWS)}) n`);
  for (let count = 0; count < 30; count++) await pool.query(`CREATE TABLE other_${count} (id integer PRIMARY KEY)`);
  await pool.end();
} else {
  createServer(async ({ method, url = "" }, response) => {
    const [, name, n] = url.split("/");
    await routes[`${method} /${name}`]?.(n);
    response.end("done");
  }).listen(process.env.PORT);
}
