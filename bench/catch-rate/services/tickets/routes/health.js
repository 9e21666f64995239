import { query } from "../db.js";

/** @type {import("../http.js").Handler} */
export async function live(_req, res) {
  res.json({ status: "alive" });
}

/**
 * Only Postgres counts: without Redis or the provider, an instance still does useful work.
 * @type {import("../http.js").Handler}
 */
export async function ready(_req, res) {
  await query("SELECT 1");
  res.json({ status: "ready" });
}
