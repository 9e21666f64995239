/** From a process that listens to a service that is ready for a scenario. */
import type { ExchangeEvent } from "../../model/history.js";
import type { ProbeName } from "../../model/task.js";
import type { Session } from "../session.js";
import { runBefore } from "./before.js";
import { awaitReady, firstProbe, looksSuspicious } from "./ready.js";

/** Takes a service that has just begun to listen through its first probes and `before`. Gives the probes that looked wrong. */
export async function warmUp(session: Session, onReady?: () => Promise<void>): Promise<ProbeName[]> {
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
  await onReady?.();
  await runBefore(session);
  return suspects;
}

/** A fresh process on the same data, ready and logged in. */
export async function restartHealthy(session: Session): Promise<void> {
  await session.effects?.pause();
  session.journal.note("restart", "restarted, to get back to a healthy service");
  await session.world.start();
  await awaitReady(session);
  await runBefore(session, { lenient: true });
}
