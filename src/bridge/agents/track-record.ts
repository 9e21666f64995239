import type { Problem, ProblemCode } from "../problem.js";

/** How many runs in a row must have failed before this failure is about the agent, and not about one prompt. */
const STRIKES: Partial<Record<ProblemCode, number>> = {
  agent_not_logged_in: 1,
  agent_rate_limited: 1,
  state_unwritable: 1,
  agent_failed: 2,
  agent_protocol: 2,
  compile_timeout: 2,
  draft_timeout: 2,
};
/** An outage is forgotten after this, since a caller that waits for readiness would otherwise never try again. */
const MEMORY_MS = 30_000;

/**
 * What the latest runs say of the next one. Probes may not run the agent, so this is all that they can know. An
 * unusable reply (422) never fails ready, and an outage never holds back a draft.
 */
export class TrackRecord {
  private failures = 0;
  private latest: { problem: Problem; at: number } | undefined;

  /** The agent gave a reply, whether or not it made a good draft. */
  answered(): void {
    this.failures = 0;
    this.latest = undefined;
  }

  failed(problem: Problem): void {
    const strikes = STRIKES[problem.code];
    if (strikes !== undefined && ++this.failures >= strikes) this.latest = { problem, at: performance.now() };
  }

  /** Why the next run is likely to fail too, if it is. */
  outage(): Problem | undefined {
    return this.latest && performance.now() - this.latest.at < MEMORY_MS ? this.latest.problem : undefined;
  }
}
