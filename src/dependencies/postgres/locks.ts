import type { Ask } from "./own-connection.js";

/** `pg_blocking_pids` is asked too, since a backend that has just been granted its lock may not have woken yet. */
const WAITING = `
  SELECT left(query, 200) AS text FROM pg_catalog.pg_stat_activity
  WHERE datname = current_database() AND state = 'active' AND wait_event_type = 'Lock'
    AND cardinality(pg_catalog.pg_blocking_pids(pid)) > 0`;

/** How each statement begins that waits for a row, a table or an advisory lock. */
export async function waitingForLocks(ask: Ask): Promise<string[]> {
  return (await ask<{ text: string }>(WAITING)).map(({ text }) => text);
}
