/** One dependency under one fault: healthy, then broken, then healed. */
import { InconclusiveError } from "../model/errors.js";
import { passes } from "../model/exchange.js";
import type { AuditFault, Fault } from "../model/fault.js";
import type { OutageObservation, Sample, Skipped } from "../model/observation.js";
import type { OutageTask } from "../model/task.js";
import { awaitHealth, isHealthy, takeBaseline } from "./baseline.js";
import { restartHealthy, runBefore } from "./boot.js";
import type { Session } from "./session.js";
import { settle } from "./settle.js";
import { allWork, sendBurst, sendTraffic } from "./traffic.js";
import { watchFault } from "./watch.js";

const MALFORMED = '{"result": [1, 2';

function faultFor(fault: AuditFault, type: string): Fault {
  if (fault === "down-at-boot") return { kind: "down" };
  if (fault !== "empty" && fault !== "malformed") return { kind: fault };
  const text = fault === "empty" ? "" : MALFORMED;
  return type === "command" ? { kind: "stdout", stdout: text, exit: 0 } : { kind: "status", status: 200, body: text };
}

interface Outcome {
  during: Sample;
  stayedDown: boolean;
}

/** What a caller gets from a service that is not listening, without sending anything to a port that is not ours. */
function refusals(healthy: Sample): Sample {
  const answer = { status: null, ms: 0, why: "refused", detail: "the service is not listening" } as const;
  const { live, ready, traffic } = healthy;
  return {
    live: live && { ...live, answer },
    ready: ready && { ...ready, answer },
    traffic: traffic.map((result) => ({ ...result, exchange: { ...result.exchange, answer }, ok: false })),
  };
}

async function bootWithout(session: Session, task: OutageTask, healthy: Sample): Promise<Outcome> {
  const { world, config } = session;
  const { ready, detectWithin } = config.service;
  session.journal.note("restart", `started while ${task.dependency.name} is down`);
  if (!(await world.tryStart(2 * world.startMs + detectWithin))) return { during: refusals(healthy), stayedDown: true };
  if (ready && config.before.length > 0 && !task.dependency.critical) {
    await settle(() => session.caller.probe(ready), {
      kindOf: ({ answer }) => String(answer.status),
      isGood: ({ answer }) => passes(answer),
      deadline: performance.now() + detectWithin,
      isOver: () => session.crashed,
      signal: session.signal,
    });
    await runBefore(session, { lenient: true });
  }
  const during = await watchFault(session, task, healthy, false);
  if (during.ready?.answer.status === null) await session.awaitCrash();
  return session.crashed ? { during: refusals(healthy), stayedDown: true } : { during, stayedDown: false };
}

/** A service may wait for its dependency before it listens, or give up and leave its restart to the orchestrator. */
async function finishBoot(session: Session): Promise<void> {
  const { ready, recoverWithin } = session.config.service;
  const isUp = async (): Promise<boolean> =>
    (await session.world.isListening()) && (!ready || passes((await session.caller.probe(ready)).answer));
  const up = await settle(isUp, {
    kindOf: String,
    isGood: Boolean,
    needed: () => 1,
    deadline: performance.now() + recoverWithin,
    isOver: () => session.crashed,
    signal: session.signal,
  });
  if (session.crashed) await restartHealthy(session);
  else if (up) await runBefore(session, { lenient: true });
}

export async function runOutage(session: Session, task: OutageTask): Promise<OutageObservation | Skipped> {
  const { traffic: steps, service } = session.config;
  const { name, type } = task.dependency;
  const instance = session.world.instance(name);
  const healthy = await takeBaseline(session);
  const round = { steps, healthy: healthy.traffic };
  await session.lookForBypass();

  const hitsBefore = instance.usage().faultHits;
  const fault = faultFor(task.fault, type);
  const atBoot = task.fault === "down-at-boot";
  if (atBoot) await session.world.stop();
  await session.breakDependency(name, fault, task.at);
  const burst = task.fault === "reject-new";
  const outcome = atBoot
    ? await bootWithout(session, task, healthy)
    : { during: await watchFault(session, task, healthy, burst), stayedDown: false };
  const { faultHits, undeliverable } = instance.usage();
  await session.lookForBypass();
  if (outcome.during.ready?.answer.status === null && !atBoot) await session.awaitCrash();
  // A burst can fail for reasons of its own, such as a rate limit. This is the verdict in case it does.
  const unhurried = burst && !allWork(outcome.during.traffic) ? await sendTraffic(session, round) : undefined;

  await session.heal();
  const healed = performance.now();
  if (atBoot) await finishBoot(session);
  const allowance = Math.max(0, service.recoverWithin - (atBoot ? performance.now() - healed : 0));
  const after = session.crashed ? undefined : await awaitHealth(session, round, allowance);
  if (
    unhurried &&
    after &&
    isHealthy(after) &&
    !allWork(await sendBurst(session, round)) &&
    !allWork(await sendBurst(session, round))
  ) {
    outcome.during.traffic = unhurried;
  }

  if (!isHealthy(outcome.during)) session.conditions.used.add(name);
  const felt =
    faultHits > hitsBefore || (fault.kind === "down" && instance.usage().connections > 0) || !isHealthy(outcome.during);
  const trace = await session.end(task.at);
  if (undeliverable && !trace.crash) {
    if (task.floor) throw new InconclusiveError(`${name} could not be taken down: ${undeliverable}`, { at: task.at });
    return { kind: "skipped", task, reason: undeliverable };
  }
  const unrecovered = after && !trace.crash && !isHealthy(after) ? after : undefined;
  return { kind: "outage", task, healthy, ...outcome, felt, unrecovered, ...trace };
}
