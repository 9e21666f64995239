/** A pool hides refused connections until it has to grow, which a burst of requests makes it do. */
import { passes } from "../../criteria/answers.js";
import { allWork } from "../../criteria/traffic.js";
import type { Answers, TrafficResult } from "../../model/history.js";
import type { OutageTask } from "../../model/task.js";
import { sendTraffic, type TrafficRound } from "../client/traffic.js";
import type { Session } from "../session.js";
import { watchReady } from "../wait/watch.js";

/** More than the usual pool holds. */
const BURST = 16;

/** Many rounds at once. For each request, gives a failure if there was one. */
async function sendBurst(session: Session, round: TrafficRound): Promise<TrafficResult[]> {
  const rounds = await Promise.all(Array.from({ length: BURST }, () => sendTraffic(session, round)));
  return round.steps.flatMap((step) => {
    const results = rounds.flat().filter((result) => result.step === step);
    return results.find(({ ok }) => !ok) ?? results[0] ?? [];
  });
}

/** The results of the second of two bursts in a row that both fail. */
export async function failingBurst(session: Session, round: TrafficRound): Promise<TrafficResult[] | undefined> {
  if (allWork(await sendBurst(session, round))) return undefined;
  const again = await sendBurst(session, round);
  return allWork(again) ? undefined : again;
}

/**
 * The answers after a burst, if it makes requests fail that worked one by one. Ready is asked once the burst is over:
 * in the middle of it, even a probe that only uses the pool would fail, and seem honest.
 */
export async function underBurst(
  session: Session,
  task: OutageTask,
  healthy: Answers,
  calm: Answers,
): Promise<Answers | undefined> {
  const { traffic: steps, service } = session.config;
  const round: TrafficRound = { steps, healthy: healthy.traffic, histories: new Map() };
  const traffic = allWork(calm.traffic) && (await failingBurst(session, round));
  if (!traffic) return undefined;
  if (!service.ready || !calm.ready || !passes(calm.ready.answer)) return { ...calm, traffic };
  return { ...calm, traffic, ready: await watchReady(session, task, healthy, service.ready, performance.now()) };
}
