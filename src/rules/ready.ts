/** Whether readiness agrees with the dependency and with real requests. */

import { RULES } from "../core/rules.js";
import { passes, timedOut } from "../criteria/answers.js";
import { passesInOutage } from "../criteria/readiness.js";
import { isTolerated } from "../criteria/tolerance.js";
import { routeOf } from "../effects/places.js";
import type { ExchangeEvent, OutageObservation } from "../model/history.js";
import { describeDuration } from "../util/duration.js";
import { describeAnswer, describeRequest } from "../util/http.js";
import { failsOverAnother, othersBlamed } from "./blame.js";
import { inCell, underFaults, whileCell, whileFaults } from "./circumstances.js";
import { fixForLie, fixForOptional, withChoice } from "./lie.js";
import { type Charge, type Evidence, isBypassed, judgedOutages, observed } from "./rule.js";
import { showExchange } from "./show.js";
import { stakes } from "./stakes.js";

/** A service that goes round the proxy had no outage. Other rules say so, and its probe is not called a liar. */
function wasCutOff(evidence: Evidence, name: string): boolean {
  return evidence.used.has(name) && !isBypassed(evidence, name);
}

function allowance({ config }: Evidence): string {
  return `It had ${describeDuration(config.service.detectWithin)} to notice (\`detectWithin\`).`;
}

type Complaint = Pick<Charge, "rule" | "message" | "detail" | "next"> & { places: string[] };

function judgePassing(seen: OutageObservation, ready: ExchangeEvent, evidence: Evidence): Complaint | undefined {
  const { dependency, fault } = seen.task;
  if (!wasCutOff(evidence, dependency.name)) return undefined;
  const says = `Ready answers ${describeAnswer(ready.answer)} ${whileCell(seen)}`;
  const failing = seen.during.traffic.filter(({ ok }) => !ok);
  const exchanges = [ready, ...failing.map(({ exchange }) => exchange)];
  const detail = [...exchanges.map((exchange) => showExchange(exchange, evidence.redactor)), allowance(evidence)];
  const next = fixForLie(seen, evidence.config);
  if (next) {
    const message = failing[0] ? `${says}, and ${describeRequest(failing[0].step)} fails.` : `${says}.`;
    // Where the service may do without the dependency, each request that cannot is a lie of its own.
    const isSpared = !dependency.critical || isTolerated(dependency, fault);
    const places = ["passes", ...(isSpared ? failing.map(({ step }) => `${routeOf(step)} fails`) : [])];
    return { rule: "ready-lies", message, detail, next, places };
  }
  const pooled = fault === "reject-new" && dependency.critical && !isTolerated(dependency, fault);
  return pooled ? { rule: "ready-pooled", message: `${says}.`, detail, places: ["passes"] } : undefined;
}

function judgeFailing(
  seen: OutageObservation,
  ready: ExchangeEvent,
  { config, redactor }: Evidence,
): Complaint | undefined {
  if (timedOut(ready.answer)) {
    const late = seen.lateReady?.answer;
    const message = `Ready gives no answer within ${describeDuration(config.service.probeTimeout)} ${whileCell(seen)}.`;
    const detail = late?.status ? [`Given longer, it answers ${late.status} after ${describeDuration(late.ms)}.`] : [];
    return { rule: "ready-slow", message, detail, places: ["no answer"] };
  }
  const detail = [showExchange(ready, redactor)];
  if (failsOverAnother(seen, config)) {
    const others = othersBlamed(seen, ready, config);
    const message = `Ready fails over ${others} ${whileCell(seen)}, though nothing else was broken.`;
    return { rule: "ready-blames-another", message, detail, places: [`fails over ${others}`] };
  }
  if (seen.task.dependency.critical || fixForOptional(seen, config)) return undefined;
  const working = seen.during.traffic.every(({ ok }) => ok) ? "requests" : "other requests";
  const message = `Ready fails ${whileCell(seen)}, though it is not critical and ${working} work.`;
  return { rule: "ready-overcautious", message, detail, places: ["fails"] };
}

/** `ready-lies`, `ready-slow`, `ready-pooled`, `ready-overcautious` and `ready-blames-another`, in cells. */
export function readinessInCells(evidence: Evidence): Charge[] {
  return judgedOutages(evidence).flatMap((seen) => {
    const { ready } = seen.during;
    if (!ready) return [];
    const judge = passes(ready.answer) ? judgePassing : judgeFailing;
    const complaint = judge(seen, ready, evidence);
    if (!complaint) return [];
    const { places, ...rest } = complaint;
    return { ...rest, ...inCell(seen, ready.at), ...stakes(ready.request, places, whileCell(seen)) };
  });
}

/** `ready-lies`, where a drill itself asks the probe during an outage. */
export function readinessInDrills(evidence: Evidence): Charge[] {
  return observed(evidence, "scenario").flatMap((seen) =>
    seen.steps.flatMap(({ settledReady: ready, step }): Charge[] => {
      if (!ready || !passesInOutage(ready, evidence.config.dependencies)) return [];
      if (!Object.keys(ready.faults).some((name) => wasCutOff(evidence, name))) return [];
      const message = `Ready answers ${describeAnswer(ready.answer)}${whileFaults(ready.faults)}.`;
      const detail = [showExchange(ready, evidence.redactor), allowance(evidence)];
      const broken = evidence.config.dependencies.find(({ name, critical }) => critical && name in ready.faults);
      const next = broken && withChoice(RULES["ready-lies"].fix, broken);
      const about = { ...underFaults(ready.faults), ...stakes(step, ["passes"], whileFaults(ready.faults)) };
      return [{ rule: "ready-lies", message, detail, next, seen, at: step.at, ...about }];
    }),
  );
}
