/** Watches the probes and the traffic side by side while a fault is on. */

import { passes, timedOut } from "../../criteria/answers.js";
import { failsOver, judgesProbes, mustFailReady, trafficDecides } from "../../criteria/readiness.js";
import { allWork, timeoutsOf } from "../../criteria/traffic.js";
import type { Probe } from "../../model/config.js";
import type { Answers, ExchangeEvent, TrafficResult } from "../../model/history.js";
import type { OutageTask } from "../../model/task.js";
import { sendTraffic, type TrafficRound } from "../client/traffic.js";
import type { Session } from "../session.js";
import { LONG_RUN, type Settling, STEADY, settle } from "./settle.js";

/**
 * How long an audit keeps a fault on even though the answers are right: a breaker that opens or a reconnect that gives
 * up comes later than the first failure. The floor runs on every verify, and makes do with a few more samples.
 */
const AUDIT_HOLD_MS = 1500;
const FLOOR_SAMPLES = 5;

type ProbeSettling = Omit<Settling<ExchangeEvent>, "kindOf" | "deadline">;

/** A probe's settled answer, given `detectWithin` from `since` to become a good one. */
export function settleProbe(
  session: Session,
  probe: Probe,
  since: number,
  settling: ProbeSettling,
): Promise<ExchangeEvent> {
  return settle(session, () => session.caller.probe(probe), {
    kindOf: (exchange) => {
      const { answer } = exchange;
      return `${answer.status === null ? answer.why : passes(answer)} ${settling.isGood(exchange)}`;
    },
    deadline: since + session.config.service.detectWithin,
    ...settling,
  });
}

/** Ready's settled answer under a fault. A failure that names the dependency is the one that ends the wait early. */
export function watchReady(
  session: Session,
  task: OutageTask,
  healthy: Answers,
  probe: Probe,
  since: number,
): Promise<ExchangeEvent> {
  if (!judgesProbes(task)) return settleProbe(session, probe, since, { isGood: () => true });
  const heldUntil = since + (task.floor ? 0 : Math.min(AUDIT_HOLD_MS, session.config.service.detectWithin));
  return settleProbe(session, probe, since, {
    isGood: (ready) => failsOver(ready, task.dependency, healthy),
    isDamning: ({ answer }) => passes(answer),
    needed: ({ answer }) => (task.floor && answer.status !== null ? FLOOR_SAMPLES : STEADY),
    holds: () => performance.now() < heldUntil,
  });
}

/** The settled answers under a fault that has just been switched on. */
export async function watchFault(session: Session, task: OutageTask, healthy: Answers): Promise<Answers> {
  const { service, traffic: steps, rules } = session.config;
  const { dependency, fault, floor } = task;
  const started = performance.now();
  const deadline = started + service.detectWithin;
  const probesJudged = judgesProbes(task);

  // Live and the traffic are sampled for at least as long as ready is, since a fault may take as long to reach them.
  let ready: ExchangeEvent | undefined;
  const settleReady = async (since: number): Promise<void> => {
    ready = service.ready && (await watchReady(session, task, healthy, service.ready, since));
  };
  const holds = (): boolean => (service.ready ? !ready : probesJudged && performance.now() < deadline);

  const round: TrafficRound = {
    steps,
    healthy: healthy.traffic,
    brief: floor && mustFailReady(dependency, fault),
    histories: new Map(),
  };
  let latest: TrafficResult[] = [];
  let rounds = 0;
  let failingSince: number | undefined;
  const takeTraffic = async (): Promise<TrafficResult[]> => {
    latest = await sendTraffic(session, round);
    rounds++;
    if (!allWork(latest)) failingSince ??= performance.now();
    return latest;
  };
  // The second try follows the first: side by side, one could wait in the service's queue behind the other.
  const deadlinesJudged = probesJudged && !floor && rules["no-deadline"] !== "off";
  const awaitsSecondTry = (): boolean =>
    deadlinesJudged && latest.some((result) => timedOut(result.exchange.answer) && timeoutsOf(result) === 1);
  // Few rounds of a slow route fit into the allowance, and a failure that comes only now and then would be missed.
  const passesTooSoon = (): boolean => !floor && rounds < LONG_RUN && allWork(latest) && trafficDecides(task, ready);
  // A timeout has had its whole allowance, so one is enough to show and two to accuse.
  const samplesNeeded = (results: TrafficResult[]): number => {
    if (!results.some(({ exchange }) => timedOut(exchange.answer))) return STEADY;
    return trafficDecides(task, ready) ? 2 : 1;
  };

  const [live, traffic] = await Promise.all([
    service.live && settleProbe(session, service.live, started, { isGood: ({ answer }) => passes(answer), holds }),
    settle(session, takeTraffic, {
      kindOf: (results) => results.map(({ ok }) => ok).join(),
      isGood: (results) => allWork(results) || !trafficDecides(task, ready),
      isDamning: (results) => !allWork(results),
      needed: samplesNeeded,
      deadline,
      holds: () => holds() || awaitsSecondTry() || passesTooSoon(),
    }),
    settleReady(started),
  ]);

  // Where only the traffic shows that ready is wrong, ready gets its allowance from when the traffic began to fail.
  if (trafficDecides(task, ready) && !allWork(traffic) && !session.isOver) await settleReady(failingSince ?? started);
  return { ready, live, traffic };
}
