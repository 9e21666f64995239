import { readdir, readFile } from "node:fs/promises";
import pg from "pg";
import { setting } from "./config.js";

const FOLDER = new URL("migrations/", import.meta.url);

// A migration that waits for a lock makes all traffic queue behind it, so it gives up early.
const client = new pg.Client({
  connectionString: setting("DATABASE_URL"),
  connectionTimeoutMillis: 5000,
  lock_timeout: 1000,
});

/** @param {string} name @returns {Promise<void>} */
async function apply(name) {
  const sql = await readFile(new URL(name, FOLDER), "utf8");
  const atomic = !sql.startsWith("-- no transaction\n");
  if (atomic) await client.query("BEGIN");
  await client.query(sql);
  // An interrupted concurrent build leaves an unusable index, which IF NOT EXISTS then passes over.
  const [invalid] = (await client.query("SELECT indexrelid::regclass AS name FROM pg_index WHERE NOT indisvalid")).rows;
  if (invalid) throw new Error(`${name}: index ${invalid.name} is invalid; drop it and migrate again`);
  await client.query("INSERT INTO schema_migrations (name) VALUES ($1)", [name]);
  if (atomic) await client.query("COMMIT");
  console.log(`applied ${name}`);
}

await client.connect();
try {
  const [lock] = (await client.query("SELECT pg_try_advisory_lock(hashtext('schema_migrations')) AS taken")).rows;
  if (!lock.taken) throw new Error("another migration is running");
  await client.query(
    "CREATE TABLE IF NOT EXISTS schema_migrations (name text PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())",
  );
  const applied = new Set((await client.query("SELECT name FROM schema_migrations")).rows.map((row) => row.name));
  for (const name of (await readdir(FOLDER)).sort()) {
    if (name.endsWith(".sql") && !applied.has(name)) await apply(name);
  }
} finally {
  // Closing the session also rolls back a failed migration and frees the lock.
  await client.end();
}
