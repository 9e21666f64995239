/** Samples an operation with its limit lifted, then forces it past the limit. */

import { StartError, UsageError } from "../../core/errors.js";
import { passes } from "../../criteria/answers.js";
import { howItMissedLimit } from "../../criteria/budget.js";
import type { Budget } from "../../model/drill.js";
import type { BudgetObservation, Trace } from "../../model/history.js";
import type { BudgetTask } from "../../model/task.js";
import { describeDuration } from "../../util/duration.js";
import { describeAnswer, describeRequest } from "../../util/http.js";
import { runBefore } from "../lifecycle/before.js";
import { awaitReady } from "../lifecycle/ready.js";
import type { Session } from "../session.js";
import type { FreshStart } from "./cold.js";
import { type Forced, forcePastLimit, stepOf } from "./force.js";

/** With a fault to make the work slow, a long limit is cut to this, so that it need not be sat out. */
const SHRUNK_MS = 500;

/** Work that is quicker than this cannot be made to outlast a timer with any certainty. */
const FORCIBLE_MS = 20;

/** A late answer may be the machine's doing, so it is tried this many times in all. */
const TRIES = 3;

/** The variables that set the budget's limit to `ms`. */
function limitedTo({ env }: Budget, ms: number): Record<string, string> {
  return env ? { [env]: String(Math.round(ms)) } : {};
}

/** Runs the parts of one budget, each in a fresh world, and keeps their traces. */
class BudgetRun {
  readonly traces: Trace[] = [];
  /** A probe could warm what is to be timed, so a cold budget sends none unless the service turns out to need the wait. */
  #probing: boolean;

  constructor(
    private readonly freshStart: FreshStart,
    private readonly budget: Budget,
  ) {
    this.#probing = !budget.cold;
  }

  /** The times of the request, in milliseconds, with its limit out of the way. */
  async sample(): Promise<number[]> {
    const { budget } = this;
    const lifted = Math.max(4 * budget.limit, budget.limit + 30_000);
    const samples: number[] = [];
    while (samples.length < budget.samples) {
      const failed = await this.#inWorld(limitedTo(budget, lifted), async (session) => {
        do {
          const { answer } = (await session.caller.fork().attempt(stepOf(budget, lifted))).exchange;
          // A failure at about the limit is the limit tripping, so the work takes at least that long.
          if (!passes(answer) && answer.ms < 0.9 * budget.limit) return describeAnswer(answer);
          samples.push(passes(answer) ? answer.ms : Math.max(answer.ms, budget.limit + 1));
        } while (!budget.cold && samples.length < budget.samples);
        return undefined;
      });
      if (failed && this.#probing) {
        const details = {
          at: budget.at,
          log: this.traces.at(-1)?.log,
          next: "A budget's request has to succeed, so that it can be timed.",
        };
        throw new UsageError(`${describeRequest(budget)} got ${failed} while it was being sampled.`, details);
      }
      if (failed) this.#probing = true;
    }
    return samples;
  }

  /** `fastest` is the quickest sample. With no fault to slow the work, the limit is cut to a quarter of that. */
  async force(fastest: number): Promise<Forced> {
    const { env, force, limit } = this.budget;
    if (!env && !force) return { untested: "it has neither `env` nor `force`" };
    if (!force && fastest < FORCIBLE_MS)
      return { untested: `the work takes only ${describeDuration(fastest)}, so it needs a \`force\`` };
    const limitMs = env ? Math.round(Math.min(limit, force ? SHRUNK_MS : fastest / 4)) : limit;
    for (let attempt = 1; ; attempt++) {
      const forced = await this.#tryForcing(limitMs);
      if ("untested" in forced || howItMissedLimit(forced).length === 0 || attempt === TRIES) return forced;
    }
  }

  async #tryForcing(limitMs: number): Promise<Forced> {
    const { budget } = this;
    try {
      return await this.#inWorld(limitedTo(budget, limitMs), (session) => forcePastLimit(session, budget, limitMs));
    } catch (error) {
      if (!(error instanceof StartError)) throw error;
      return { untested: `with its limit at ${describeDuration(limitMs)}: ${error.message}` };
    }
  }

  #inWorld<T>(overrides: Record<string, string>, use: (session: Session) => Promise<T>): Promise<T> {
    return this.freshStart(async (session) => {
      if (this.#probing || session.config.before.length > 0) await awaitReady(session);
      await runBefore(session);
      const result = await use(session);
      this.traces.push(await session.end(this.budget.at));
      return result;
    }, overrides);
  }
}

export async function runBudget(freshStart: FreshStart, task: BudgetTask): Promise<BudgetObservation> {
  const started = performance.now();
  const run = new BudgetRun(freshStart, task.budget);
  const samplesMs = await run.sample();
  const forced = await run.force(Math.min(...samplesMs));
  const { traces } = run;
  return {
    kind: "budget",
    task,
    samplesMs,
    forced,
    started,
    ms: performance.now() - started,
    events: traces.flatMap(({ events }) => events),
    log: traces.at(-1)?.log ?? [],
    crash: traces.find(({ crash }) => crash)?.crash,
    bypassed: [],
  };
}
