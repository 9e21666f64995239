/** `warn` is the failure of an optional check. */
export type CheckResult = { status: "pass" } | { status: "warn" | "fail"; reason: string };

/** The body of an answer. It holds no times, hosts or error texts: the same state gives the same bytes. */
export interface HealthReport {
  status: "pass" | "warn" | "fail";
  /** Set once `drain` has been called; no check runs from then on. */
  reason?: "draining";
  checks: Record<string, CheckResult>;
}

/** The whole is as bad as its worst part. */
export function summarise(results: [name: string, result: CheckResult][]): HealthReport {
  const worst = (["fail", "warn"] as const).find((status) => results.some(([, result]) => result.status === status));
  return { status: worst ?? "pass", checks: Object.fromEntries(results) };
}
