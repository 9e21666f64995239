import pg from "pg";
import { setting } from "./config.js";
import { HttpError } from "./http.js";

/** @typedef {<Row extends pg.QueryResultRow>(sql: string, values?: unknown[]) => Promise<Row[]>} Query */

/** SQLSTATEs that a retry may cure: lost connection, deadlock, no resources, timeout, shutdown, failover. */
const TRANSIENT = /^(08|40|53|57|55P03|25P03|25006)/;

export const pool = new pg.Pool({
  connectionString: setting("DATABASE_URL"),
  max: 10,
  connectionTimeoutMillis: 2000,
  statement_timeout: 2000,
  // The server's own timeout is no help when the network has gone silent.
  query_timeout: 2500,
  idle_in_transaction_session_timeout: 5000,
});

pool.on("error", (error) => console.error(`idle database connection lost: ${error.message}`));
// The pool does not listen to a connection that is checked out. Its error surfaces in the next query.
pool.on("connect", (client) => client.on("error", () => {}));

/** @param {unknown} error @returns {never} */
function unavailable(error) {
  throw new HttpError(503, "database_unavailable", "Try again shortly.", error);
}

/** @param {pg.Pool | pg.PoolClient} connection @returns {Query} */
function queryOn(connection) {
  return async (sql, values) => {
    try {
      return (await connection.query(sql, values)).rows;
    } catch (error) {
      if (error instanceof pg.DatabaseError && !TRANSIENT.test(error.code ?? "")) throw error;
      return unavailable(error);
    }
  };
}

export const query = queryOn(pool);

/**
 * Commits all of `work` or none of it.
 * @template T
 * @param {(tx: Query) => Promise<T>} work
 * @returns {Promise<T>}
 */
export async function transaction(work) {
  const client = await pool.connect().catch(unavailable);
  const tx = queryOn(client);
  let broken = false;
  try {
    await tx("BEGIN");
    const result = await work(tx);
    await tx("COMMIT");
    return result;
  } catch (error) {
    // A connection in an unknown state is closed, which rolls back too, and never reused.
    broken = error instanceof HttpError && error.status === 503;
    if (!broken) await tx("ROLLBACK").catch(() => (broken = true));
    throw error;
  } finally {
    client.release(broken);
  }
}
