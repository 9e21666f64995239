/** Whether readiness agrees with the dependency and with real requests. */
import { describeRequest } from "../model/drill.js";
import { describeDuration } from "../model/duration.js";
import { describeAnswer, passes, timedOut } from "../model/exchange.js";
import { isOutage } from "../model/fault.js";
import type { ExchangeEvent, OutageObservation } from "../model/observation.js";
import { RULES } from "../model/rules.js";
import { inCell, underFaults, whileCell, whileFaults } from "./circumstances.js";
import { type Charge, type Evidence, isBypassed, judgedOutages, observed } from "./rule.js";
import { showExchange } from "./show.js";

/** A service that goes round the proxy had no outage. Other rules say so, and its probe is not called a liar. */
function wasCutOff(evidence: Evidence, name: string): boolean {
  return evidence.used.has(name) && !isBypassed(evidence, name);
}

function isLie({ task: { dependency, fault }, during: { traffic } }: OutageObservation): boolean {
  const failing = traffic.filter(({ ok }) => !ok).length;
  if (!dependency.tolerates.includes(fault)) return failing > 0 || (dependency.critical && isOutage(fault));
  // To ride an outage out, at least something has to go on working.
  return isOutage(fault) && failing > 0 && failing === traffic.length;
}

function fixForLie({ task: { dependency, fault } }: OutageObservation): string | undefined {
  if (!dependency.critical)
    return `Give requests a fallback for ${dependency.name}, or make it critical and have ready check it.`;
  if (fault === "reject-new") return RULES["ready-pooled"].fix;
  if (fault !== "read-only") return undefined;
  return "Make ready test that writes are possible. If serving only reads is intended, add `tolerates: [read-only]`.";
}

function allowance({ config }: Evidence): string {
  return `It had ${describeDuration(config.service.detectWithin)} to notice (\`detectWithin\`).`;
}

type Complaint = Pick<Charge, "rule" | "message" | "detail" | "next">;

function judgePassing(seen: OutageObservation, ready: ExchangeEvent, evidence: Evidence): Complaint | undefined {
  const { dependency, fault } = seen.task;
  if (!wasCutOff(evidence, dependency.name)) return undefined;
  const says = `Ready answers ${describeAnswer(ready.answer)} ${whileCell(seen)}`;
  const failing = seen.during.traffic.filter(({ ok }) => !ok);
  const exchanges = [ready, ...failing.map(({ exchange }) => exchange)];
  const detail = [...exchanges.map((exchange) => showExchange(exchange, evidence.redactor)), allowance(evidence)];
  if (isLie(seen)) {
    const message = failing[0] ? `${says}, and ${describeRequest(failing[0].step)} fails.` : `${says}.`;
    return { rule: "ready-lies", message, detail, next: fixForLie(seen) };
  }
  const pooled = fault === "reject-new" && dependency.critical && !dependency.tolerates.includes(fault);
  return pooled ? { rule: "ready-pooled", message: `${says}.`, detail } : undefined;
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
    return { rule: "ready-slow", message, detail };
  }
  if (seen.task.dependency.critical || !seen.during.traffic.every(({ ok }) => ok)) return undefined;
  const message = `Ready fails ${whileCell(seen)}, though it is not critical and requests work.`;
  return { rule: "ready-overcautious", message, detail: [showExchange(ready, redactor)] };
}

/** `ready-lies`, `ready-slow`, `ready-pooled` and `ready-overcautious`, from the floor and the audit. */
export function readinessInCells(evidence: Evidence): Charge[] {
  return judgedOutages(evidence).flatMap((seen) => {
    const { ready } = seen.during;
    if (!ready) return [];
    const judge = passes(ready.answer) ? judgePassing : judgeFailing;
    const complaint = judge(seen, ready, evidence);
    return complaint ? { ...complaint, ...inCell(seen, ready.at) } : [];
  });
}

/** `ready-lies`, where a drill itself asks the probe during an outage. */
export function readinessInDrills(evidence: Evidence): Charge[] {
  return observed(evidence, "scenario").flatMap((seen) =>
    seen.steps.flatMap(({ stillReady, step }): Charge[] => {
      if (!stillReady || !Object.keys(stillReady.faults).some((name) => wasCutOff(evidence, name))) return [];
      const message = `Ready answers ${describeAnswer(stillReady.answer)}${whileFaults(stillReady.faults)}.`;
      const detail = [showExchange(stillReady, evidence.redactor), allowance(evidence)];
      return [{ rule: "ready-lies", message, detail, seen, at: step.at, ...underFaults(stillReady.faults) }];
    }),
  );
}
