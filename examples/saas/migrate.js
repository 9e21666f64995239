import { readdirSync, readFileSync } from "node:fs";
import pg from "pg";

const db = new pg.Client(process.env.DATABASE_URL);
await db.connect();
await db.query("SET lock_timeout = '5s'; CREATE TABLE IF NOT EXISTS migrations (file text PRIMARY KEY)");
for (const file of readdirSync("migrations").sort()) {
  await db.query("BEGIN");
  const { rowCount } = await db.query("INSERT INTO migrations VALUES ($1) ON CONFLICT DO NOTHING", [file]);
  if (rowCount) await db.query(readFileSync(`migrations/${file}`, "utf8"));
  await db.query("COMMIT");
}
await db.end();
