import { Problem } from "./problem.js";

/** What a waiting caller is told: the step under way, since when, and how long it may take. */
export interface Phase {
  name: "compiling" | "queued" | "drafting";
  /** On the clock of `performance.now()`. */
  startedAt: number;
  budgetMs: number;
}

/** The party that waits for some work. Its signal fires when it leaves. */
export interface Caller {
  signal: AbortSignal;
  onPhase(phase: Phase): void;
  onText(text: string): void;
}

const TIMEOUTS = { compile: "compile_timeout", request: "draft_timeout" } as const;

/**
 * Runs `work` on a clock of its own, which starts now. When the budget is spent, the signal that `work` was given
 * fires with a 504 that names the budget and holds the text that `work` has noted so far.
 */
export async function withinBudget<T>(
  budget: keyof typeof TIMEOUTS,
  budgetMs: number,
  outer: AbortSignal,
  work: (signal: AbortSignal, note: (text: string) => void) => Promise<T>,
): Promise<T> {
  const startedAt = performance.now();
  const clock = new AbortController();
  let soFar = "";
  const timer = setTimeout(() => {
    const detail = `The agent had not finished when the ${budget} budget of ${budgetMs / 1000} s ran out.`;
    const elapsed = Math.round(performance.now() - startedAt);
    const extras = { budget, budget_ms: budgetMs, elapsed_ms: elapsed, raw_text: soFar };
    clock.abort(new Problem(TIMEOUTS[budget], detail, extras));
  }, budgetMs);
  try {
    return await work(AbortSignal.any([outer, clock.signal]), (text) => {
      soFar += text;
    });
  } finally {
    clearTimeout(timer);
  }
}
