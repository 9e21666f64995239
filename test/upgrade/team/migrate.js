// Applies each file of migrations/ once, in a transaction of its own unless it says CONCURRENTLY.
import { readdirSync, readFileSync } from "node:fs";
import pg from "pg";

const db = new pg.Client(process.env.DATABASE_URL);
await db.connect();
await db.query("CREATE TABLE IF NOT EXISTS applied (file text PRIMARY KEY)");
for (const file of readdirSync("migrations").sort()) {
  const sql = readFileSync(`migrations/${file}`, "utf8");
  if ((await db.query("SELECT FROM applied WHERE file = $1", [file])).rowCount > 0) continue;
  if (!sql.includes("CONCURRENTLY")) await db.query("BEGIN; LOCK TABLE applied; SELECT count(*) FROM applied");
  await db.query(sql);
  await db.query("INSERT INTO applied VALUES ($1)", [file]);
  await db.query("COMMIT");
}
await db.end();
