import { cancellable, ignore } from "../abort.js";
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

/** On for a standby and for a read-only default alike. It needs no table and leaves no state in the session. */
const QUERY = "SELECT current_setting('transaction_read_only')";

interface PgConnection {
  query(text: string): Promise<{ rows: unknown[] }>;
  on(event: "error", listener: () => void): unknown;
  off(event: "error", listener: () => void): unknown;
  connection?: unknown;
}

interface PgClient extends PgConnection {
  connect(): Promise<unknown>;
  end(): Promise<void>;
}

interface PgPoolClient extends PgConnection {
  release(discard?: boolean): void;
}

/** What `postgres()` of postgres.js returns. */
interface Sql {
  unsafe(text: string): PromiseLike<readonly unknown[]>;
  end(options: { timeout: number }): Promise<void>;
}

interface PostgresOptions extends DatabaseOptions<PgClient | Sql> {
  /** The app's `pg.Pool`, or its postgres.js `sql`. */
  pool: { connect(): Promise<PgPoolClient> } | Sql;
}

/**
 * Checks Postgres through pg or postgres.js.
 *
 *     postgresCheck({ pool, connect: () => new pg.Client(url) })
 *     postgresCheck({ pool: sql, connect: () => postgres(url) })
 */
export function postgresCheck(options: PostgresOptions): Check {
  expectDatabaseOptions("postgresCheck", options, "pool");
  const { pool, connect, writable = true } = options;

  function judge([row]: readonly unknown[]): void {
    // By position, since drivers can be set to rename columns.
    const [readOnly] = Object.values(row ?? {});
    if (writable && readOnly !== "off") throw new HealthError("read-only", "transaction_read_only is on");
  }

  return databaseCheck(pool, connect, {
    async shared(signal) {
      if ("unsafe" in pool) return judge(await pool.unsafe(QUERY));
      await skippingStale(
        signal,
        () => pool.connect(),
        (client) => usePooled(client, signal, judge),
      );
    },
    async fresh(client, signal) {
      expectUnpooled(client);
      judge(await ("unsafe" in client ? askNewSql(client, signal) : askNewClient(client, signal)));
    },
  });
}

async function usePooled(client: PgPoolClient, signal: AbortSignal, judge: (rows: unknown[]) => void): Promise<void> {
  if (signal.aborted) return client.release();
  let discard = true;
  client.on("error", ignore);
  try {
    const cancel = (): void => destroySocket(client.connection);
    judge((await cancellable(signal, cancel, () => client.query(QUERY))).rows);
    discard = false;
  } finally {
    // A read-only session is discarded too: after a failover, its replacement reaches the new primary.
    client.release(discard);
    client.off("error", ignore);
  }
}

function askNewClient(client: PgClient, signal: AbortSignal): Promise<unknown[]> {
  client.on("error", ignore);
  const cancel = (): void => destroySocket(client.connection);
  return cancellable(signal, cancel, async () => {
    try {
      await client.connect().catch(unlessConnected);
      return (await client.query(QUERY)).rows;
    } finally {
      await client.end();
    }
  });
}

/** The caller's `connect` may have connected the client already, and pg offers no way to ask. */
function unlessConnected(error: Error): void {
  if (!error.message.includes("already been connected")) throw error;
}

function askNewSql(sql: Sql, signal: AbortSignal): Promise<readonly unknown[]> {
  const close = (): Promise<void> => sql.end({ timeout: 0 }).catch(ignore);
  return cancellable(signal, close, async () => {
    try {
      return await sql.unsafe(QUERY);
    } finally {
      await close();
    }
  });
}
