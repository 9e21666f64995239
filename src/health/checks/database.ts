import type { Check } from "../check.js";
import { expectKeys } from "../options.js";
import { reasonFor } from "../reason.js";

/** The least time between two new connections, and so how old the verdict on them can be. */
const CONNECT_INTERVAL_MS = 1000;
/** How many dead connections one probe may clear out of a pool. */
const MAX_STALE = 3;
const NOT_NEW = "connect must make a new connection, not reuse one of the app's";

type Connect<Connection> = () => Connection | Promise<Connection>;

export interface DatabaseOptions<Connection> {
  /**
   * Makes a new connection, which the check uses once and closes; called once a second at most.
   * With `false` only the app's own connections are tried, and a full server goes unnoticed.
   */
  connect: Connect<Connection> | false;
  /** Whether the server must accept writes. Nothing is written either way. The default is true. */
  writable?: boolean;
}

/** The part of a database check that depends on the driver. Each function rejects to fail. */
interface Driver<Connection> {
  /** Tries the app's own pool or client. */
  shared(signal: AbortSignal): Promise<void>;
  /** Tries a new connection, and closes it on every path. */
  fresh(connection: Connection, signal: AbortSignal): Promise<void>;
}

/** Rejects bad options. `shared` is the key of the app's pool or client. */
export function expectDatabaseOptions(caller: string, options: DatabaseOptions<unknown>, shared: string): void {
  expectKeys(caller, options, [shared, "connect"], ["writable"]);
  if (typeof options.connect !== "function" && options.connect !== false) {
    throw new TypeError(`${caller}: connect must be a function that makes a new connection, or false`);
  }
}

/**
 * A pool and a new connection see different faults: a full server refuses only the new one, while a pool can be
 * exhausted or tied to an old primary. The new one goes first, so a server that is down or hung costs the pool nothing.
 */
export function databaseCheck<Connection>(
  own: object,
  connect: Connect<Connection> | false,
  driver: Driver<Connection>,
): Check {
  let last: { at: number; verdict: Promise<void> } | undefined;

  async function tryFresh(make: Connect<Connection>, signal: AbortSignal): Promise<void> {
    try {
      const connection = await make();
      if (connection === own) throw new TypeError(NOT_NEW);
      await driver.fresh(connection, signal);
    } catch (error) {
      // Past the deadline, the driver's error only says that we closed the connection.
      throw signal.aborted ? signal.reason : error;
    }
  }

  return async (signal) => {
    if (connect && (!last || performance.now() - last.at >= CONNECT_INTERVAL_MS)) {
      last = { at: performance.now(), verdict: tryFresh(connect, signal) };
    }
    await last?.verdict;
    signal.throwIfAborted();
    await driver.shared(signal);
  };
}

/** A connection from the app's pool says nothing of new ones, and closing it would cost the pool a place. */
export function expectUnpooled(connection: unknown): void {
  const pooled = connection as { release?(): void } | undefined;
  if (!pooled?.release) return;
  pooled.release();
  throw new TypeError(NOT_NEW);
}

/**
 * Checks a connection out and uses it. After a restart a pool may still hand out dead connections, which says nothing
 * of the server, so those are tried again. `use` must give back or discard what it gets.
 */
export async function skippingStale<Connection>(
  signal: AbortSignal,
  checkOut: () => Promise<Connection>,
  use: (connection: Connection) => Promise<void>,
): Promise<void> {
  for (let stale = 0; ; stale++) {
    const connection = await checkOut();
    try {
      return await use(connection);
    } catch (error) {
      if (signal.aborted || stale === MAX_STALE || reasonFor(error) !== "unreachable") throw error;
    }
  }
}

/** Closes a driver's socket outright. The drivers' own ways wait for a reply that a hung server never sends. */
export function destroySocket(owner: unknown): void {
  (owner as { stream?: { destroy?(): void } } | undefined)?.stream?.destroy?.();
}
