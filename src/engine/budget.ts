/** Samples an operation with its limit lifted, then forces it past the limit. */
import { type Budget, describeRequest, type RequestStep } from "../model/drill.js";
import { describeDuration } from "../model/duration.js";
import { StartError, UsageError } from "../model/errors.js";
import { describeAnswer, passes } from "../model/exchange.js";
import type { Attempt, BudgetObservation, Difference, Trace } from "../model/observation.js";
import type { BudgetTask } from "../model/task.js";
import { awaitReady, runBefore } from "./boot.js";
import type { FreshStart } from "./cold.js";
import type { Session } from "./session.js";

type Forced = BudgetObservation["forced"];

/** With a fault to make the work slow, a long limit is cut to this, so that it need not be sat out. */
const SHRUNK_MS = 500;

/** Work that is quicker than this cannot be made to outlast a timer with any certainty. */
const FORCIBLE_MS = 20;

/** A late answer may be the machine's doing, so it is tried this many times in all. */
const TRIES = 3;

function stepOf(budget: Budget, timeout: number): RequestStep {
  return { ...budget, kind: "request", timeout };
}

function limitedTo({ env }: Budget, ms: number): Record<string, string> {
  return env ? { [env]: String(Math.round(ms)) } : {};
}

/** Runs the parts of one budget, each in a fresh world, and keeps their traces. */
class Trial {
  readonly traces: Trace[] = [];
  /** A probe could warm what is to be timed, so a cold budget sends none unless the service turns out to need the wait. */
  #probing: boolean;

  constructor(
    private readonly freshStart: FreshStart,
    private readonly budget: Budget,
  ) {
    this.#probing = !budget.cold;
  }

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

  async force(fastest: number): Promise<Forced> {
    const { env, force, limit } = this.budget;
    if (!env && !force) return { untested: "it has neither `env` nor `force`" };
    if (!force && fastest < FORCIBLE_MS)
      return { untested: `the work takes only ${describeDuration(fastest)}, so it needs a \`force\`` };
    const limitMs = env ? Math.round(Math.min(limit, force ? SHRUNK_MS : fastest / 4)) : limit;
    for (let attempt = 1; ; attempt++) {
      const forced = await this.#inWorld(limitedTo(this.budget, limitMs), (session) =>
        this.#forceOnce(session, limitMs),
      ).catch((error) => {
        if (error instanceof StartError)
          return { untested: `with its limit at ${describeDuration(limitMs)}: ${error.message}` };
        throw error;
      });
      if ("untested" in forced || forced.differences.length === 0 || attempt === TRIES) return forced;
    }
  }

  async #forceOnce(session: Session, limitMs: number): Promise<Forced> {
    const { budget } = this;
    const onTime = limitMs + Math.max(250, limitMs / 4);
    const step = stepOf(budget, onTime + 1000);
    const faults = Object.entries(budget.force ?? {});
    const hits = (): number => faults.reduce((sum, [name]) => sum + session.world.instance(name).usage().faultHits, 0);
    // What the fault is to slow down is the warm path.
    if (!budget.cold && faults.length > 0) await session.caller.fork().attempt({ ...step, timeout: undefined });
    const hitsBefore = hits();
    for (const [name, fault] of faults) await session.breakDependency(name, fault, budget.at);
    const attempt = await session.caller.fork().attempt({ ...step, expect: budget.trips });

    const { answer } = attempt.exchange;
    const differences = judgeForced(attempt, limitMs, onTime);
    if (faults.length > 0 && hits() === hitsBefore) return { untested: "its fault reached no call" };
    if (answer.ms < limitMs / 2 && (differences.length === 0 || passes(answer))) {
      return { untested: `the forced request ended after ${describeDuration(answer.ms)}, before its limit` };
    }
    return { limitMs, differences };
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

function judgeForced(
  { step, exchange: { answer }, differences }: Attempt,
  limitMs: number,
  onTime: number,
): Difference[] {
  const succeeded = step.expect?.status === undefined && passes(answer);
  const late = answer.status !== null && answer.ms > onTime;
  return [
    ...(succeeded ? [{ where: "status", wanted: "a failure", got: describeAnswer(answer) }] : []),
    ...differences,
    ...(late
      ? [{ where: "latency", wanted: `about ${describeDuration(limitMs)}`, got: describeDuration(answer.ms) }]
      : []),
  ];
}

export async function runBudget(freshStart: FreshStart, task: BudgetTask): Promise<BudgetObservation> {
  const started = performance.now();
  const trial = new Trial(freshStart, task.budget);
  const samplesMs = await trial.sample();
  const forced = await trial.force(Math.min(...samplesMs));
  const { traces } = trial;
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
