import { inspect } from "node:util";
import { ignore } from "./abort.js";
import type { CheckResult } from "./report.js";

/** A check has begun to fail, fails for a new reason, or has recovered. */
export type HealthEvent = CheckResult & {
  check: string;
  /** All of it in one line. Unlike the body, it may name hosts and users. */
  message: string;
  /** What the check threw. */
  error?: unknown;
};

export type Log = (event: HealthEvent) => unknown;

/** The default log. An orchestrator's own events give a status code, but not which dependency failed. */
export function logToStderr(event: HealthEvent): void {
  console.error(event.message);
}

/** Returns a function that takes each result of one check, and logs those that differ from the one before. */
export function changeLogger(check: string, log: Log): (result: CheckResult, error?: unknown) => void {
  let lastReason: string | undefined;
  return (result, error) => {
    const reason = result.status === "pass" ? undefined : result.reason;
    if (reason === lastReason) return;
    lastReason = reason;
    const send = async (): Promise<unknown> =>
      reason === undefined
        ? log({ check, ...result, message: `health: ${check} recovered` })
        : log({ check, ...result, error, message: `health: ${check} failed (${reason}): ${describe(error)}` });
    // A broken log must not change the answer.
    send().catch(ignore);
  };
}

function describe(error: unknown): string {
  // A refused connection to a name with several addresses is an AggregateError with an empty message.
  if (error instanceof AggregateError && !error.message) return error.errors.map(describe).join("; ");
  return (error instanceof Error ? error.message || error.name : inspect(error)).replace(/\s+/g, " ");
}
