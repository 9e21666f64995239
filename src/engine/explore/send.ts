/** One send of a request, and the wait for the calls that follow its reply. */

import type { RequestStep } from "../../model/drill.js";
import type { CallFault, Send } from "../../model/explore.js";
import type { ExchangeEvent } from "../../model/history.js";
import type { Caller } from "../client/caller.js";
import { until } from "../wait/until.js";
import type { CallWatch } from "./call-watch.js";
import { trapCall } from "./traps.js";

/** How much later than usual a call may come, and still be failed. */
export const LATE_CALL_MS = 100;

export interface Sent extends Send {
  isDelivered: boolean;
}

/** Compares the answer with nothing, and keeps nothing of it. */
export async function sendBare(caller: Caller, step: RequestStep, uuid?: string): Promise<ExchangeEvent> {
  const bare = { ...step, expect: undefined, recorded: undefined, capture: undefined };
  return (await caller.fork().attempt(bare, { uuid })).exchange;
}

/** Returns once there has been no call for `lingerMs`, nor one since the reply. */
export async function awaitQuiet(watch: CallWatch, repliedAt: number, lingerMs: number): Promise<void> {
  const { session } = watch;
  const isQuiet = (): boolean => session.crashed || Math.min(watch.quietMs, performance.now() - repliedAt) >= lingerMs;
  await until(isQuiet, lingerMs + session.config.service.detectWithin, session.signal);
}

interface Sending {
  lingerMs: number;
  fault?: CallFault;
  /** Unset unless the service has workers. */
  awaitJobs?(): Promise<unknown>;
}

/** Has `send` send a request, fails one of its calls if asked to, and returns once it and its jobs have been quiet for `lingerMs`. */
export async function sendWatched(
  watch: CallWatch,
  send: () => Promise<ExchangeEvent>,
  { lingerMs, fault, awaitJobs }: Sending,
): Promise<Sent> {
  const { session } = watch;
  const { signal } = session;
  watch.nextSend();
  const trap = fault && trapCall(watch, fault);
  let isDelivered = false;
  void trap?.caught.then((call) => {
    isDelivered = call !== undefined;
  });
  let exchange: ExchangeEvent;
  try {
    exchange = await send();
    watch.answered();
    if (trap) await until(() => isDelivered || session.crashed, lingerMs + LATE_CALL_MS, signal);
    if (fault?.worker && !isDelivered) await awaitJobs?.();
  } finally {
    trap?.release();
  }
  const repliedAt = exchange.endedAt;
  if (exchange.answer.status !== null) await awaitQuiet(watch, repliedAt, lingerMs);
  else if (exchange.answer.why !== "timeout") await session.checkPulse();
  if (awaitJobs && exchange.answer.status !== null) {
    await awaitJobs();
    await awaitQuiet(watch, repliedAt, lingerMs);
  }
  return { exchange, calls: watch.calls(repliedAt), isDelivered };
}
