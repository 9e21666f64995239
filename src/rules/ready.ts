/** Whether readiness agrees with the dependency and with real requests. */
import { describeRequest } from "../model/drill.js";
import { describeDuration } from "../model/duration.js";
import { describeAnswer, passes } from "../model/exchange.js";
import { isOutage } from "../model/fault.js";
import type { ExchangeEvent, OutageObservation } from "../model/observation.js";
import {
  type Charge,
  type Evidence,
  inCell,
  judgedOutages,
  observed,
  underFaults,
  whileCell,
  whileFaults,
} from "./rule.js";
import { showExchange } from "./show.js";

/** A service that goes round the proxy had no outage. Other rules say so, and its probe is not called a liar. */
function wasCutOff({ used, observations }: Evidence, name: string): boolean {
  return used.has(name) && !observations.some(({ bypassed }) => bypassed.includes(name));
}

function isLie({ task: { dependency, fault }, during: { traffic } }: OutageObservation): boolean {
  // To ride an outage out, at least something has to go on working.
  if (dependency.tolerates.includes(fault))
    return isOutage(fault) && traffic.length > 0 && traffic.every(({ ok }) => !ok);
  return traffic.some(({ ok }) => !ok) || (dependency.critical && isOutage(fault));
}

function judgePassing(seen: OutageObservation, ready: ExchangeEvent, evidence: Evidence): Charge[] {
  const { dependency, fault } = seen.task;
  if (!wasCutOff(evidence, dependency.name)) return [];
  const says = `Ready answers ${describeAnswer(ready.answer)} ${whileCell(seen)}`;
  const failing = seen.during.traffic.filter(({ ok }) => !ok);
  const detail = [ready, ...failing.map(({ exchange }) => exchange)].map((exchange) =>
    showExchange(exchange, evidence.redactor),
  );
  if (isLie(seen)) {
    const [first] = failing;
    const message = first ? `${says}, and ${describeRequest(first.step)} fails.` : `${says}.`;
    const next = dependency.critical
      ? FIXES[fault]
      : `Give requests a fallback for ${dependency.name}, or make it critical and have ready check it.`;
    return [{ rule: "ready-lies", message, detail, next, ...inCell(seen, ready.at) }];
  }
  const pooled = fault === "reject-new" && dependency.critical && !dependency.tolerates.includes(fault);
  return pooled ? [{ rule: "ready-pooled", message: `${says}.`, detail, ...inCell(seen, ready.at) }] : [];
}

const FIXES: Partial<Record<string, string>> = {
  "read-only":
    "Make ready test that writes are possible. If serving only reads is intended, add `tolerates: [read-only]`.",
  "reject-new": "Besides using the pool, have ready open a new connection at a capped rate.",
};

function judgeCell(seen: OutageObservation, evidence: Evidence): Charge[] {
  const { ready, traffic } = seen.during;
  if (!ready) return [];
  if (passes(ready.answer)) return judgePassing(seen, ready, evidence);
  if (ready.answer.status === null && ready.answer.why === "timeout") {
    const limit = describeDuration(evidence.config.service.probeTimeout);
    return [
      {
        rule: "ready-slow",
        message: `Ready gives no answer within ${limit} ${whileCell(seen)}.`,
        ...inCell(seen, ready.at),
      },
    ];
  }
  if (seen.task.dependency.critical || !traffic.every(({ ok }) => ok)) return [];
  const message = `Ready fails ${whileCell(seen)}, though it is not critical and requests work.`;
  return [
    {
      rule: "ready-overcautious",
      message,
      detail: [showExchange(ready, evidence.redactor)],
      ...inCell(seen, ready.at),
    },
  ];
}

/** `ready-lies`, `ready-slow`, `ready-pooled` and `ready-overcautious`, from the floor and the audit. */
export function readinessInCells(evidence: Evidence): Charge[] {
  return judgedOutages(evidence).flatMap((seen) => judgeCell(seen, evidence));
}

/** `ready-lies`, where a drill itself asks the probe during an outage. */
export function readinessInDrills(evidence: Evidence): Charge[] {
  return observed(evidence, "scenario").flatMap((seen) =>
    seen.steps.flatMap(({ stillReady, step }): Charge[] => {
      if (!stillReady || !Object.keys(stillReady.faults).some((name) => wasCutOff(evidence, name))) return [];
      const message = `Ready answers ${describeAnswer(stillReady.answer)}${whileFaults(stillReady.faults)}.`;
      const detail = [showExchange(stillReady, evidence.redactor)];
      return [{ rule: "ready-lies", message, detail, seen, at: step.at, ...underFaults(stillReady.faults) }];
    }),
  );
}
