import { setMaxListeners } from "node:events";
import { untilAborted } from "./abort.js";
import { limitBacklog } from "./backlog.js";
import type { Check, OptionalCheck } from "./check.js";
import { changeLogger, type Log } from "./log.js";
import { HealthError, reasonFor } from "./reason.js";
import { type CheckResult, type HealthReport, summarise } from "./report.js";

type Runner = (signal: AbortSignal) => Promise<[name: string, result: CheckResult]>;

/** Returns a function that runs all checks at once under one deadline. Callers that overlap share one round. */
export function readiness(
  checks: Record<string, Check | OptionalCheck>,
  timeoutMs: number,
  log: Log,
): () => Promise<HealthReport> {
  const runners = Object.entries(checks).map(([name, check]) => runner(name, check, log));
  let current: Promise<HealthReport> | undefined;

  async function round(): Promise<HealthReport> {
    const deadline = new AbortController();
    setMaxListeners(0, deadline.signal);
    const expire = (): void => deadline.abort(new HealthError("timeout", `no answer within ${timeoutMs} ms`));
    const timer = setTimeout(expire, timeoutMs);
    const results = await Promise.all(runners.map((run) => run(deadline.signal)));
    clearTimeout(timer);
    current = undefined;
    return summarise(results);
  }

  return () => {
    current ??= round();
    return current;
  };
}

/** The runner never rejects, and settles by the deadline whatever the check does. */
function runner(name: string, declared: Check | OptionalCheck, log: Log): Runner {
  const required = typeof declared === "function";
  const check = required ? declared : declared?.optional;
  if (typeof check !== "function") throw new TypeError(`createHealth: checks.${name} must be a function`);
  const run = limitBacklog(check);
  const note = changeLogger(name, log);

  return async (signal) => {
    try {
      expectPass(await untilAborted(signal, run(signal)));
      note({ status: "pass" });
      return [name, { status: "pass" }];
    } catch (error) {
      const result: CheckResult = { status: required ? "fail" : "warn", reason: reasonFor(error) };
      note(result, error);
      return [name, result];
    }
  };
}

/** Besides `false`, rejects the results of some easy slips, each of which would make a check that cannot fail. */
function expectPass(outcome: unknown): void {
  if (outcome === false) throw new HealthError("error", "the check returned false");
  // `() => httpCheck(url)` makes a check and never runs it.
  if (typeof outcome === "function") throw new HealthError("error", "the check returned a function, uncalled");
  if (outcome instanceof Error) throw outcome;
  // `() => fetch(url)` resolves whatever the status.
  const { ok, status } = Object(outcome) as { ok?: unknown; status?: unknown };
  if (ok !== false) return;
  if (typeof status === "number") throw new HealthError("bad-status", `answered ${status}`);
  throw new HealthError("error", "the check returned { ok: false }");
}
