import pg from "pg";
import { Problem } from "./problem.js";

const connectionString = process.env.DATABASE_URL;

export const pool = new pg.Pool({ connectionString, connectionTimeoutMillis: 1500, query_timeout: 1500 });
// Without this listener, losing an idle connection would end the process.
pool.on("error", (error) => console.error(`db: ${error.message}`));

/** @returns {pg.Client} */
export function newClient() {
  return new pg.Client(connectionString);
}

/**
 * @param {string} sql
 * @param {unknown[]} values
 * @returns {Promise<Record<string, unknown>[]>}
 */
export async function query(sql, values) {
  try {
    return (await pool.query(sql, values)).rows;
  } catch (error) {
    throw new Problem(503, "database_unavailable", "The order database cannot be used. Try again shortly.", error);
  }
}
