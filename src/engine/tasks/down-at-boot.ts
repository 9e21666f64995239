/** A start without the dependency. The service may exit, stay closed or serve errors; it may not claim to be ready. */

import { passes } from "../../criteria/answers.js";
import { lostContact } from "../../criteria/health.js";
import { mustFailReady } from "../../criteria/readiness.js";
import type { Answers } from "../../model/history.js";
import type { OutageTask } from "../../model/task.js";
import { describeDuration } from "../../util/duration.js";
import { runBefore } from "../lifecycle/before.js";
import { restartHealthy } from "../lifecycle/boot.js";
import { firstProbe } from "../lifecycle/ready.js";
import type { Session } from "../session.js";
import { settle } from "../wait/settle.js";
import { watchFault } from "../wait/watch.js";

/** What a caller gets from a service that is not listening. Nothing is sent, since the port is then not ours. */
export function refusals({ live, ready, traffic }: Answers): Answers {
  const answer = { status: null, ms: 0, why: "refused", detail: "the service is not listening" } as const;
  return {
    live: live && { ...live, answer },
    ready: ready && { ...ready, answer },
    traffic: traffic.map((result) => ({ ...result, exchange: { ...result.exchange, answer }, ok: false })),
  };
}

/** Once the new process is ready, makes the logins of `before` again. */
async function logInWhenReady(session: Session, allowance: number): Promise<void> {
  const { ready } = session.config.service;
  const isUp = async (): Promise<boolean> =>
    (await session.world.service.isListening()) && (!ready || passes((await session.caller.probe(ready)).answer));
  const up = await settle(session, isUp, {
    kindOf: String,
    isGood: Boolean,
    needed: () => 1,
    deadline: performance.now() + allowance,
  });
  if (up) await runBefore(session, { lenient: true });
}

/**
 * A service may retry for a while and then listen all the same. So it is watched for this many `detectWithin` plus
 * twice its usual start, or for `startTimeout` if that is less.
 */
const PATIENCE = 4;

/** The settled answers, or else what the service did in place of serving. */
export async function bootWithout(session: Session, task: OutageTask, healthy: Answers): Promise<Answers | string> {
  const { world, config } = session;
  const { ready, live, detectWithin, startTimeout } = config.service;
  const waitMs = Math.min(startTimeout, 2 * world.service.startMs + PATIENCE * detectWithin);
  const stayedDown = (): string =>
    `the service ${world.crashed?.exit?.description ?? `had not listened after ${describeDuration(waitMs)}`}`;
  session.journal.note("restart", `started while ${task.dependency.name} is down`);
  const listens = await world.tryStart(waitMs);
  await world.workers.settle();
  if (!listens) return stayedDown();
  // A server that listens before it has loaded is not yet late in noticing anything.
  const probe = ready ?? live;
  if (probe) await firstProbe(session, probe);
  const mayBeReady = !mustFailReady(task.dependency, task.fault);
  if (config.before.length > 0 && mayBeReady) await logInWhenReady(session, detectWithin);
  const during = await watchFault(session, task, healthy);
  if (lostContact(during)) await session.checkPulse();
  return session.crashed ? stayedDown() : during;
}

/** After healing: the service may have been waiting to listen, or have given up and left its restart to an orchestrator. */
export async function finishBoot(session: Session, stayedDown: boolean): Promise<void> {
  await session.world.reviveWorkers();
  await logInWhenReady(session, session.config.service.recoverWithin);
  if (stayedDown && session.crashed) await restartHealthy(session);
}
