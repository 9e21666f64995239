/** The first probes of a process that has begun to listen. */

import { setTimeout as sleep } from "node:timers/promises";
import { StartError } from "../../core/errors.js";
import { passes, timedOut } from "../../criteria/answers.js";
import type { Probe } from "../../model/config.js";
import type { ExchangeEvent } from "../../model/history.js";
import { describeDuration } from "../../util/duration.js";
import { describeAnswer } from "../../util/http.js";
import { type Activity, isAnyWork, watchActivity } from "../../world/activity.js";
import type { Session } from "../session.js";
import { pauseAfter } from "../wait/settle.js";

export interface FirstProbe extends Activity {
  exchange: ExchangeEvent;
}

/** Starts watching the service's files and commands. The returned function tells what it has done since. */
export function watchWork({ world, config }: Session): Promise<() => Promise<Activity>> {
  const commands = config.dependencies.filter(({ type }) => type === "command").map(({ name }) => name);
  return watchActivity(world, commands);
}

/** Probes, with time to answer late, until `enough` or until the service is out of time or dead. */
async function probeUntil(
  session: Session,
  probe: Probe,
  enough: (exchange: ExchangeEvent) => boolean,
): Promise<ExchangeEvent> {
  const { startTimeout, requestTimeout, probeTimeout } = session.config.service;
  const started = performance.now();
  for (;;) {
    const exchange = await session.caller.probe(probe, Math.max(probeTimeout, Math.min(startTimeout, requestTimeout)));
    const elapsed = performance.now() - started;
    if (enough(exchange) || session.crashed || elapsed > startTimeout) return exchange;
    await sleep(pauseAfter(elapsed), undefined, { signal: session.signal });
  }
}

/** The first answer to a probe, and the work that went on meanwhile. A container's port accepts before its service does. */
export async function firstProbe(session: Session, probe: Probe, lingerMs = 0): Promise<FirstProbe> {
  const activity = await watchWork(session);
  const exchange = await probeUntil(
    session,
    probe,
    ({ answer }) => answer.status !== null || timedOut(answer) || !!answer.responded,
  );
  if (lingerMs > 0) await sleep(lingerMs, undefined, { signal: session.signal });
  return { exchange, ...(await activity()) };
}

/** Whether the probe was late, or did work. */
export function looksSuspicious(first: FirstProbe, probeTimeout: number): boolean {
  return first.exchange.answer.ms > probeTimeout || isAnyWork(first);
}

/** The error for a service that ended, or ran out of time, before its probe passed. */
export async function startFailure(session: Session, probe: Probe, exchange: ExchangeEvent): Promise<StartError> {
  const { answer } = exchange;
  const { world, config } = session;
  const { crashed } = world;
  await crashed?.exited;
  const body = answer.status === null ? "" : ` ${session.shared.redactor.text(answer.body.text ?? "").slice(0, 300)}`;
  const allowance = isHopeless(exchange) ? "" : ` within ${describeDuration(config.service.startTimeout)}`;
  const message = crashed?.exit
    ? `${crashed.spec.subject} ${crashed.exit.description} before ${probe.path} passed.`
    : `${probe.path} did not pass${allowance} with no fault on. Its last answer: ${describeAnswer(answer)}${body}`;
  const next = isHopeless(exchange)
    ? "The kubelet would fail this probe too. Have the route answer whole, and exempt it from any redirect."
    : "Check the probe's path, and that the service takes each dependency's address from `service.env`.";
  const log = crashed?.spec.worker ? crashed.log.lastWords() : session.logTail();
  return new StartError(message.trim(), { at: probe.at, next, log });
}

/** No wait mends a probe that is not there, or that responds in a way which the kubelet cannot take. */
function isHopeless({ answer }: ExchangeEvent): boolean {
  if (answer.status === null) return !!answer.responded && !timedOut(answer);
  return answer.status === 404 || answer.status === 405;
}

/**
 * Returns once the workers are up and ready (or else live) passes, and throws if that will not be. `first` is an answer
 * already at hand.
 */
export async function awaitReady(session: Session, first?: ExchangeEvent): Promise<void> {
  await session.ownWorld?.workers.awaitUp();
  const { ready, live, detectWithin } = session.config.service;
  const probe = ready ?? live;
  if (!probe || (first && passes(first.answer))) return;
  // Some frameworks listen before their routes are in place.
  const patience = performance.now() + Math.max(detectWithin, 5 * session.world.service.startMs);
  const last = await probeUntil(
    session,
    probe,
    (exchange) => passes(exchange.answer) || (isHopeless(exchange) && exchange.time > patience),
  );
  if (passes(last.answer)) return;
  if (!isHopeless(last) || last.answer.status === null) throw await startFailure(session, probe, last);
  const details = { at: probe.at, next: "Check the probe's path.", log: session.logTail() };
  throw new StartError(`${probe.path} answers ${last.answer.status} with no fault on.`, details);
}
