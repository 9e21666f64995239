/** One request step of a scenario, with everything that its `expect` asks the engine to find out. */

import { isRepeatable, passes } from "../../criteria/answers.js";
import { passesInOutage } from "../../criteria/readiness.js";
import { statusDifference } from "../../criteria/scenario.js";
import { unaskedFailure } from "../../criteria/unpinned-status.js";
import type { RequestStep, Step } from "../../model/drill.js";
import type { Attempt, ExchangeEvent, StepResult } from "../../model/history.js";
import type { Query } from "../../model/query.js";
import { type Body, describeRequest } from "../../util/http.js";
import type { Caller } from "../client/caller.js";
import type { Purpose } from "../effects/observer.js";
import { inspectNewFields } from "../observers/new-fields.js";
import { watchQueries, withoutBackground } from "../observers/queries.js";
import type { Session } from "../session.js";
import { recover } from "../wait/baseline.js";
import { sendUntilItHolds } from "../wait/eventually.js";
import { settleProbe } from "../wait/watch.js";

/** How many more times a read that came near its `maxLatency` is timed. */
const RETIMINGS = 2;

/** The request under `down`, before it is sent for real: a write then leaves nothing, and a read fills no cache. */
async function sendWithout(session: Session, caller: Caller, step: RequestStep, name: string): Promise<Attempt> {
  const previous = session.world.faults[name];
  await session.breakDependency(name, { kind: "down" }, step.at);
  const attempt = await caller.fork().attempt({ ...step, expect: { ...step.expect, maxLatency: undefined } });
  if (previous) await session.breakDependency(name, previous, step.at);
  else await session.heal([name], step.at);
  if (!session.faulted) await recover(session, session.config.service.recoverWithin);
  return attempt;
}

/** If the step is the ready probe, passing in an outage: its answer once it has had the time to notice. */
async function settleReady(
  session: Session,
  { step, exchange }: Attempt,
  since: number,
): Promise<ExchangeEvent | undefined> {
  const { service, dependencies } = session.config;
  const isWrong = (ready: ExchangeEvent): boolean => passesInOutage(ready, dependencies);
  if (!service.ready || step.path !== service.ready.path || !isWrong(exchange)) return undefined;
  return settleProbe(session, service.ready, since, { isGood: (ready) => !isWrong(ready) });
}

async function bestTime(caller: Caller, step: RequestStep, { exchange, differences }: Attempt): Promise<number> {
  let best = exchange.answer.ms;
  const near = (): boolean => 2 * best > (step.expect?.maxLatency ?? Infinity);
  for (let count = 0; count < RETIMINGS && near() && differences.length === 0 && isRepeatable(step); count++) {
    best = Math.min(best, (await caller.fork().attempt(step)).exchange.answer.ms);
  }
  return best;
}

/** Ready passes before a dependency that is not critical has connected, and for that moment its body says so. */
function mayBeWarmingUp({ config }: Session, { step, exchange, differences }: Attempt): boolean {
  const asksReady = step.path === config.service.ready?.path && isRepeatable(step) && !step.expect?.eventually;
  const onlyBodyDiffers = differences.length > 0 && differences.every(({ where }) => where.startsWith("$"));
  return asksReady && passes(exchange.answer) && onlyBodyDiffers;
}

/** Whether the drill goes on to expect one answer at once and another `eventually`, as it does of a job in progress. */
function watchesJob(later: Step[]): boolean {
  const [first, second] = later.map((step) => (step.kind === "request" && isRepeatable(step) ? step : undefined));
  return !!first?.expect && !first.expect.eventually && !!second?.expect?.eventually && first.path === second.path;
}

export interface StepContext {
  session: Session;
  caller: Caller;
  /** The bodies that requests got with no fault on, by request line. */
  healthy: Map<string, Body>;
  /** When the faults in force last changed; 0 before the first. */
  faultsSince: number;
  purpose: Purpose;
}

/** `later` are the two steps that follow it in its scenario. */
export async function runRequestStep(
  { session, caller, healthy, faultsSince, purpose }: StepContext,
  written: RequestStep,
  later: Step[],
): Promise<StepResult> {
  const step = session.shared.recording ? { ...written, recorded: undefined } : written;
  const needs = step.expect?.needs ?? [];
  const without: StepResult["without"] = [];
  if (needs.length > 0) await session.effects?.pause();
  for (const dependency of needs)
    without.push({ dependency, attempt: await sendWithout(session, caller, step, dependency) });

  const { isRerun } = session.watching;
  const watch = await session.effects?.watch(written, purpose);
  const awaitJobs = watchesJob(later) ? undefined : await session.jobs?.mark();
  const captureEffects = watch && (() => watch.capture());
  let queries: Query[] = [];
  const send = async (): Promise<Attempt> => {
    const collected = isRerun ? async () => [] : watchQueries(session, step);
    const onAnswer = async (): Promise<void> => {
      queries = await collected();
    };
    const sent = await caller.attempt(step, { healthy: healthy.get(describeRequest(step)), onAnswer, captureEffects });
    const unasked = unaskedFailure(written, sent.exchange, session.config.service.ready?.path);
    if (!unasked || statusDifference(sent)) return sent;
    return { ...sent, differences: [unasked, ...sent.differences] };
  };
  const { eventually } = step.expect ?? {};
  const patiently = eventually ?? session.config.service.detectWithin;
  // The outage for `needs` may have left a dead connection in a pool.
  let attempt = await sendUntilItHolds(session, needs.length > 0 && isRepeatable(step) ? patiently : eventually, send);
  if (faultsSince === 0 && mayBeWarmingUp(session, attempt)) attempt = await sendUntilItHolds(session, patiently, send);
  const { answer } = attempt.exchange;
  if (answer.status === null) await session.checkPulse();
  else if (!session.faulted && passes(answer)) healthy.set(describeRequest(step), answer.body);
  const waiting = await awaitJobs?.();
  await watch?.settle(attempt, waiting && performance.now());
  // What follows may send the request again.
  if (step.expect?.maxLatency || session.faulted) await session.effects?.pause();

  return {
    ...attempt,
    ...(await inspectNewFields(session, written, attempt)),
    step: written,
    queries: await withoutBackground(session, written, queries),
    effects: watch?.effects,
    waiting,
    without,
    settledReady: await settleReady(session, attempt, faultsSince),
    bestMs: await bestTime(caller, step, attempt),
  };
}
