import { cancellable, ignore, untilAborted } from "../abort.js";
import type { Check } from "../check.js";
import { HealthError } from "../reason.js";
import {
  type DatabaseOptions,
  databaseCheck,
  destroySocket,
  expectDatabaseOptions,
  expectUnpooled,
  skippingStale,
} from "./database.js";

/** MariaDB before 11.1 has only the second name, and MySQL since 8 only the first. */
const SESSION_FLAG = "SHOW SESSION VARIABLES WHERE Variable_name IN ('transaction_read_only', 'tx_read_only')";

interface Connection {
  query(options: { sql: string; rowsAsArray: true }): Promise<[unknown, unknown]>;
  destroy(): void;
  connection?: unknown;
}

interface NewConnection extends Connection {
  on(event: "error", listener: () => void): unknown;
  end(): Promise<void>;
}

interface MysqlOptions extends DatabaseOptions<NewConnection> {
  /** The app's pool, from `mysql2/promise`. For a callback pool, pass `pool.promise()`. */
  pool: { getConnection(): Promise<Connection & { release(): void }> };
}

/**
 * Checks MySQL or MariaDB through `mysql2/promise`.
 *
 *     mysqlCheck({ pool, connect: () => mysql.createConnection({ uri, connectTimeout: 1000 }) })
 */
export function mysqlCheck(options: MysqlOptions): Check {
  expectDatabaseOptions("mysqlCheck", options, "pool");
  const { pool, connect, writable = true } = options;
  if ("promise" in pool) throw new TypeError("mysqlCheck: this is a callback pool; pass pool.promise()");

  /** Runs the queries and then `finish`. A connection that fails, perhaps inside a transaction, is destroyed. */
  async function use(connection: Connection, signal: AbortSignal, finish: () => unknown): Promise<void> {
    const destroy = (): void => {
      connection.destroy();
      destroySocket(connection.connection);
    };
    const work = async (): Promise<void> => {
      await (writable ? expectWritable(connection) : query(connection, "SELECT 1"));
      await finish();
    };
    try {
      // mysql2 never settles a query whose connection we destroyed.
      await cancellable(signal, destroy, () => untilAborted(signal, work()));
    } catch (error) {
      destroy();
      throw error;
    }
  }

  return databaseCheck(pool, connect, {
    shared: (signal) =>
      skippingStale(
        signal,
        () => pool.getConnection(),
        async (pooled) => (signal.aborted ? pooled.release() : use(pooled, signal, () => pooled.release())),
      ),
    async fresh(connection, signal) {
      // The promise wrapper has `release` whether it is pooled or not.
      expectUnpooled(connection.connection);
      connection.on("error", ignore);
      await use(connection, signal, () => connection.end());
    },
  });
}

async function expectWritable(connection: Connection): Promise<void> {
  const flags = (await query(connection, SESSION_FLAG)) as [name: string, value: unknown][];
  if (flags.some(([, value]) => String(value) === "ON")) throw new HealthError("read-only", "the session is read-only");
  // The server refuses this under `read_only`, unless this user may write regardless. It overrides the session's flag.
  await query(connection, "START TRANSACTION READ WRITE");
  await query(connection, "ROLLBACK");
}

async function query(connection: Connection, sql: string): Promise<unknown> {
  const [rows] = await connection.query({ sql, rowsAsArray: true });
  return rows;
}
