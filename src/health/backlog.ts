import { ignore, untilAborted } from "./abort.js";
import type { Check } from "./check.js";

/** Calls of one check that may be unfinished at once. */
const MAX_UNFINISHED = 3;
/** An unfinished call stops counting after this long, so that one which never ends cannot block a check for good. */
const FORGET_AFTER_MS = 10_000;

/**
 * Not all work can be cancelled: a place in a pool's queue, a custom check that ignores its signal. Without a limit,
 * each probe of a hung dependency would add to the pile. At the limit, a call waits for an earlier one to end.
 */
export function limitBacklog(check: Check): (signal: AbortSignal) => Promise<unknown> {
  const unfinished = new Set<{ since: number }>();
  let wake = ignore;

  return async (signal) => {
    for (const call of unfinished) {
      if (performance.now() - call.since >= FORGET_AFTER_MS) unfinished.delete(call);
    }
    while (unfinished.size >= MAX_UNFINISHED) {
      // Rounds never overlap, so there is one waiter at most.
      await untilAborted(signal, new Promise<void>((resolve) => (wake = resolve)));
    }
    const call = { since: performance.now() };
    unfinished.add(call);
    try {
      return await check(signal);
    } finally {
      unfinished.delete(call);
      wake();
    }
  };
}
