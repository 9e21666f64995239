/** Every route writes an order and its ledger entry in one transaction. */
import { createServer } from "node:http";
import pg from "pg";

const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });
pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));

/** @returns {Promise<number>} */
async function order() {
  const client = await pool.connect();
  try {
    await client.query("BEGIN");
    await client.query("INSERT INTO orders (total) VALUES (5)");
    await client.query("INSERT INTO ledger (amount) VALUES (5)");
    await client.query("COMMIT");
    client.release();
    return 201;
  } catch {
    await client.query("ROLLBACK").then(
      () => client.release(),
      () => client.release(true),
    );
    return 503;
  }
}

if (process.argv[2] === "migrate") {
  await pool.query(
    "CREATE TABLE orders (id serial PRIMARY KEY, total integer); CREATE TABLE ledger (id serial PRIMARY KEY, amount integer)",
  );
  await pool.end();
} else createServer(async (_, response) => response.writeHead(await order()).end()).listen(process.env.PORT);
