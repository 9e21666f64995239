import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "drizzle-orm";
import { db } from "./db.js";

const DEADLINE_MS = 800;

/** @returns {Promise<import("./accounts.js").Reply>} */
export async function ready() {
  const writable = db.execute(sql`select current_setting('transaction_read_only') = 'off' as writable`).then(
    ({ rows }) => rows[0]?.writable === true,
    () => false,
  );
  const passes = await Promise.race([writable, sleep(DEADLINE_MS, false)]);
  return passes ? { status: 200, body: { status: "pass" } } : { status: 503, body: { status: "fail", db: "fail" } };
}
