/** One dependency under one fault: healthy, then broken, then healed. */
import { timedOut } from "../../criteria/answers.js";
import { isHealthy, lostContact } from "../../criteria/health.js";
import { faultOfRow } from "../../faults/audit.js";
import type { Fault } from "../../model/fault.js";
import type { Answers, ExchangeEvent, OutageObservation, Skipped } from "../../model/history.js";
import type { OutageTask } from "../../model/task.js";
import { checkNotThrottled } from "../client/traffic.js";
import { Resumption } from "../jobs/resumption.js";
import { connectionsTo, watchContact } from "../observers/contact.js";
import type { Session } from "../session.js";
import { awaitHealth, takeBaseline } from "../wait/baseline.js";
import { watchFault } from "../wait/watch.js";
import { failingBurst, underBurst } from "./burst.js";
import { bootWithout, finishBoot, refusals } from "./down-at-boot.js";

function faultFor({ fault, dependency }: OutageTask): Fault {
  const found = faultOfRow(fault, dependency.faults);
  if (!found) throw new Error(`${dependency.name} has no fault ${fault}`);
  return found;
}

/** Switches the fault on and gives the settled answers, or what a service that booted under it did in their place. */
async function applyFault(session: Session, task: OutageTask, healthy: Answers): Promise<Answers | string> {
  const atBoot = task.fault === "down-at-boot";
  if (atBoot) await session.world.stop();
  await session.breakDependency(task.dependency.name, faultFor(task), task.at);
  if (atBoot) return bootWithout(session, task, healthy);
  const during = await watchFault(session, task, healthy);
  if (lostContact(during)) await session.checkPulse();
  return during;
}

/** Where ready timed out, what it says when given longer. A near miss needs a different fix from a hang. */
async function lateAnswer(session: Session, { ready }: Answers): Promise<ExchangeEvent | undefined> {
  const { ready: probe, probeTimeout } = session.config.service;
  return probe && timedOut(ready?.answer) ? session.caller.probe(probe, 2 * probeTimeout) : undefined;
}

/** Heals, and gives the last answers if the service does not come back in time. */
async function healAndWatch(
  session: Session,
  task: OutageTask,
  healthy: Answers,
  stayedDown: boolean,
): Promise<Answers | undefined> {
  const { traffic: steps, service } = session.config;
  await session.heal();
  const deadline = performance.now() + service.recoverWithin;
  if (task.fault === "down-at-boot") await finishBoot(session, stayedDown);
  if (session.crashed) return undefined;
  const after = await awaitHealth(session, { steps, healthy: healthy.traffic }, deadline - performance.now());
  if (lostContact(after)) await session.checkPulse();
  return session.crashed || isHealthy(after) ? undefined : after;
}

/** The task is skipped if the dependency turns out to be unable to deliver the fault. */
export async function runOutage(session: Session, task: OutageTask): Promise<OutageObservation | Skipped> {
  const { name } = task.dependency;
  const [healthy, resumption] = await Resumption.learn(session, () => takeBaseline(session));

  const contact = watchContact(session.world, name);
  const outcome = await applyFault(session, task, healthy);
  const [calm, stayedDown] = typeof outcome === "string" ? [undefined, outcome] : [outcome, undefined];
  const lateReady = calm && (await lateAnswer(session, calm));
  const rushed = calm && task.fault === "reject-new" ? await underBurst(session, task, healthy, calm) : undefined;
  if (calm) await resumption?.awaitContact(task);
  const { met, undeliverable } = contact();
  // Reading every socket of the machine is dear, and a way round the proxy shows best while the proxy is closed.
  if (task.fault === "down") await session.lookForBypass();
  const logUnderFault = session.logTail();
  const unrecovered = await healAndWatch(session, task, healthy, !calm);
  const deadline = performance.now() + session.config.service.recoverWithin;
  const fates = unrecovered || session.isOver ? undefined : await resumption?.watch(deadline);
  const workers = session.crashed ? undefined : fates;

  // A burst that fails with no fault on says nothing about the fault.
  const burstCounts =
    rushed &&
    (unrecovered || !(await failingBurst(session, { steps: session.config.traffic, healthy: healthy.traffic })));
  checkNotThrottled(session);
  const during = (burstCounts ? rushed : calm) ?? refusals(healthy);
  const connected = connectionsTo(session.world, name) > 0;
  const trace = await session.end(task.at);
  if (undeliverable && !trace.crash) return { kind: "skipped", task, reason: undeliverable };
  // What healing makes the service print would bury what the fault did.
  const log = trace.crash || unrecovered || workers?.some(({ fate }) => fate === "stuck") ? trace.log : logUnderFault;
  const ending = { unrecovered, workers, metWorker: !!resumption?.usersOf(name).length, ...trace, log };
  return { kind: "outage", task, healthy, during, stayedDown, lateReady, met, connected, ...ending };
}
