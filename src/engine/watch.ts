/** Watches the probes and the traffic side by side while a fault is on. */
import { namesDependency } from "../match/naming.js";
import type { Probe } from "../model/config.js";
import { passes, timedOut } from "../model/exchange.js";
import { isOutage, isUselessAnswer } from "../model/fault.js";
import type { ExchangeEvent, Sample, TrafficResult } from "../model/observation.js";
import type { OutageTask } from "../model/task.js";
import type { Session } from "./session.js";
import { type Settling, settle } from "./settle.js";
import { allWork, sendTraffic } from "./traffic.js";

/** How long a right answer has to last. The floor runs on every verify; an audit can afford to look for longer. */
const SPAN_MS = { floor: 60, audit: 500 };

function kindOfProbe({ answer }: ExchangeEvent): string {
  return answer.status === null ? answer.why : String(passes(answer));
}

type ProbeSettling = Pick<Settling<ExchangeEvent>, "isGood" | "isDamning" | "holds" | "spanMs">;

/** A probe's settled answer, given `detectWithin` from `since` to become a good one. */
export function settleProbe(
  session: Session,
  probe: Probe,
  since: number,
  settling: ProbeSettling,
): Promise<ExchangeEvent> {
  return settle(() => session.caller.probe(probe), {
    kindOf: (exchange) => `${kindOfProbe(exchange)} ${settling.isGood(exchange)}`,
    deadline: since + session.config.service.detectWithin,
    isOver: () => session.crashed,
    signal: session.signal,
    ...settling,
  });
}

/** Ready's settled answer under a fault. A failure that names the dependency is the one that ends the wait early. */
export function watchReady(
  session: Session,
  task: OutageTask,
  healthy: Sample,
  probe: Probe,
  since: number,
): Promise<ExchangeEvent> {
  const healthyBody = healthy.ready?.answer.status ? healthy.ready.answer.body : undefined;
  const ownsUp = ({ answer }: ExchangeEvent): boolean =>
    answer.status !== null && !passes(answer) && namesDependency(answer.body, healthyBody, task.dependency.words);
  return settleProbe(session, probe, since, {
    isGood: isUselessAnswer(task.fault) ? () => true : ownsUp,
    isDamning: ({ answer }) => passes(answer),
    spanMs: task.floor ? SPAN_MS.floor : SPAN_MS.audit,
  });
}

export async function watchFault(session: Session, task: OutageTask, healthy: Sample): Promise<Sample> {
  const { service, traffic: steps } = session.config;
  const { dependency, fault, floor } = task;
  const started = performance.now();
  const probesJudged = !isUselessAnswer(fault);
  const mustFail = dependency.critical && isOutage(fault) && !dependency.tolerates.includes(fault);

  // Live and the traffic are sampled for at least as long as ready is, since a fault may take as long to reach them.
  let ready: ExchangeEvent | undefined;
  const holds = (): boolean =>
    service.ready ? !ready : probesJudged && performance.now() < started + service.detectWithin;
  const trafficDecides = (): boolean => probesJudged && !mustFail && !!ready && passes(ready.answer);
  let failingSince: number | undefined;
  const takeTraffic = async (): Promise<TrafficResult[]> => {
    const round = { steps, healthy: healthy.traffic, timeout: floor && mustFail ? service.probeTimeout : undefined };
    const results = await sendTraffic(session, round);
    failingSince = allWork(results) ? undefined : (failingSince ?? performance.now());
    return results;
  };

  const [, live, traffic] = await Promise.all([
    service.ready &&
      watchReady(session, task, healthy, service.ready, started).then((settled) => {
        ready = settled;
      }),
    service.live && settleProbe(session, service.live, started, { isGood: ({ answer }) => passes(answer), holds }),
    settle(takeTraffic, {
      kindOf: (results) => results.map(({ ok }) => ok).join(),
      isGood: (results) => allWork(results) || !trafficDecides(),
      // A timeout has had its whole allowance, so one is enough to show and two to accuse.
      needed: (results) => (results.some(({ exchange }) => timedOut(exchange.answer)) ? (trafficDecides() ? 2 : 1) : 3),
      deadline: started + service.detectWithin,
      holds,
      isOver: () => session.crashed,
      signal: session.signal,
    }),
  ]);

  // Where only the traffic shows that ready is wrong, ready gets its allowance from when the traffic began to fail.
  if (service.ready && trafficDecides() && !allWork(traffic) && !session.crashed) {
    ready = await watchReady(session, task, healthy, service.ready, failingSince ?? started);
  }
  return { ready, live, traffic };
}
