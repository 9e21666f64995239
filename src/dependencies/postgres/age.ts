import type { Ask } from "./own-connection.js";

export const WAS_RUNNING = "it was running before its `start` command was, and so may be somebody's";

/** A `start` command may be a tunnel. `since` is when that was launched, by `performance.now()`. */
export async function isOlderThan(since: number, ask: Ask): Promise<boolean> {
  const [{ ms = Infinity } = {}] = await ask<{ ms: number }>(
    "SELECT extract(epoch FROM clock_timestamp() - pg_postmaster_start_time())::float8 * 1000 AS ms",
  );
  return ms > performance.now() - since;
}
