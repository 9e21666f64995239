/** From a world with no process to a service that is ready for its first scenario. */
import { setTimeout as sleep } from "node:timers/promises";
import type { Probe } from "../model/config.js";
import { describeRequest, type RequestStep } from "../model/drill.js";
import { describeDuration } from "../model/duration.js";
import { StartError } from "../model/errors.js";
import { describeAnswer, passes, timedOut } from "../model/exchange.js";
import type { Attempt, ExchangeEvent } from "../model/observation.js";
import type { ProbeName } from "../model/task.js";
import { type Activity, watchActivity } from "../world/activity.js";
import { insist } from "./insist.js";
import type { Session } from "./session.js";
import { pauseAfter } from "./settle.js";

export interface FirstProbe extends Activity {
  exchange: ExchangeEvent;
}

export function commandsOf({ config }: Session): string[] {
  return config.dependencies.filter(({ type }) => type === "command").map(({ name }) => name);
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
  const activity = watchActivity(session.world, commandsOf(session));
  const exchange = await probeUntil(session, probe, ({ answer }) => answer.status !== null || timedOut(answer));
  if (lingerMs > 0) await sleep(lingerMs, undefined, { signal: session.signal });
  return { exchange, ...activity() };
}

export function looksSuspicious({ exchange, wrote, ran }: FirstProbe, probeTimeout: number): boolean {
  return exchange.answer.ms > probeTimeout || wrote.length + ran.length > 0;
}

export async function startFailure(session: Session, probe: Probe, { answer }: ExchangeEvent): Promise<StartError> {
  const { world, config } = session;
  if (world.exit) await world.exited;
  const body =
    answer.status === null ? "" : ` ${session.conditions.redactor.text(answer.body.text ?? "").slice(0, 300)}`;
  const message = world.exit
    ? `The service ${world.exit.description} before ${probe.path} passed.`
    : `${probe.path} did not pass within ${describeDuration(config.service.startTimeout)} with no fault on. Its last answer: ${describeAnswer(answer)}${body}`;
  const next = "Check the probe's path, and that the service takes each dependency's address from `service.env`.";
  return new StartError(message.trim(), { at: probe.at, next, log: world.log.tail() });
}

/** No wait mends a probe that is not there. */
function isHopeless({ answer }: ExchangeEvent): boolean {
  return answer.status === 404 || answer.status === 405;
}

export async function awaitReady(session: Session, first?: ExchangeEvent): Promise<void> {
  const { ready, live, detectWithin } = session.config.service;
  const probe = ready ?? live;
  if (!probe || (first && passes(first.answer))) return;
  // Some frameworks listen before their routes are in place.
  const patience = performance.now() + Math.max(detectWithin, 5 * session.world.startMs);
  const last = await probeUntil(
    session,
    probe,
    (exchange) => passes(exchange.answer) || (isHopeless(exchange) && exchange.time > patience),
  );
  if (passes(last.answer)) return;
  if (!isHopeless(last)) throw await startFailure(session, probe, last);
  const details = { at: probe.at, next: "Check the probe's path.", log: session.world.log.tail() };
  throw new StartError(`${probe.path} answers ${last.answer.status} with no fault on.`, details);
}

/** Why a request of `before` or `traffic` did not succeed, if it did not. */
export function shortfall({ step, exchange: { answer }, differences }: Attempt): string | undefined {
  if (step.expect?.status === undefined && !passes(answer)) return `got ${describeAnswer(answer)}`;
  const [first] = differences;
  return first && `got ${first.where} ${first.got ?? "missing"}, not ${first.wanted}`;
}

function beforeFailure(session: Session, step: RequestStep, reason: string): StartError {
  const details = {
    at: step.at,
    next: "Every step of `before` has to succeed on a fresh start.",
    log: session.ownWorld?.log.tail(),
  };
  return new StartError(`${describeRequest(step)} in "before" ${reason}.`, details);
}

/** Runs `before`. After a restart on old data it is run leniently: a login has to be made again, and a seed cannot be. */
export async function runBefore(session: Session, { lenient = false } = {}): Promise<void> {
  for (const step of session.config.before) {
    if (step.kind === "request") {
      const reason = shortfall(await insist(session, step, () => session.caller.attempt(step)));
      if (reason && !lenient) throw beforeFailure(session, step, reason);
    } else if (step.kind === "run" && session.ownWorld) {
      session.journal.note("run", step.command, step.at);
      const { code, description, log } = await session.world.run(step.command, session.caller.values, step.at);
      if (code !== 0 && !lenient)
        throw new StartError(`This command in "before" ${description}.`, { at: step.at, log });
    }
  }
}

/** Takes a service that has just begun to listen through its first probes and `before`. Gives the probes that looked wrong. */
export async function warmUp(session: Session): Promise<ProbeName[]> {
  const { service } = session.config;
  const suspects: ProbeName[] = [];
  const firsts: ExchangeEvent[] = [];
  for (const name of ["ready", "live"] as const) {
    const probe = service[name];
    if (!probe) continue;
    const first = await firstProbe(session, probe);
    firsts.push(first.exchange);
    if (looksSuspicious(first, service.probeTimeout)) suspects.push(name);
  }
  await awaitReady(session, firsts[0]);
  await runBefore(session);
  return suspects;
}

export async function restartHealthy(session: Session): Promise<void> {
  session.journal.note("restart", "restarted, to get back to a healthy service");
  await session.world.start();
  await awaitReady(session);
  await runBefore(session, { lenient: true });
}
