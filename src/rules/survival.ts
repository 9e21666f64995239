/** Whether the service outlives a fault: `live-coupled`, `no-recovery` and `crash`. */

import { passes } from "../criteria/answers.js";
import { routeOf } from "../effects/places.js";
import { describeCondition } from "../faults/audit.js";
import type { Crash } from "../model/history.js";
import { describeDuration } from "../util/duration.js";
import { describeAnswer, describeRequest } from "../util/http.js";
import { othersBlamed } from "./blame.js";
import { describeFaults, inCell, underFaults, whileCell, whileFaults } from "./circumstances.js";
import { type Charge, type Evidence, judgedOutages, observed } from "./rule.js";
import { showExchange } from "./show.js";
import { stakes, writtenRequest } from "./stakes.js";

/** `live-coupled` */
export function liveCoupled(evidence: Evidence): Charge[] {
  return judgedOutages(evidence).flatMap((seen): Charge[] => {
    const { live } = seen.during;
    if (!live || passes(live.answer)) return [];
    const message = `Live gets ${describeAnswer(live.answer)} ${whileCell(seen)}.`;
    const about = { ...inCell(seen, live.at), ...stakes(live.request, ["fails"], whileCell(seen)) };
    return [{ rule: "live-coupled", message, detail: [showExchange(live, evidence.redactor)], ...about }];
  });
}

/** `no-recovery` */
export function noRecovery(evidence: Evidence): Charge[] {
  return observed(evidence, "outage").flatMap((seen): Charge[] => {
    if (!seen.unrecovered) return [];
    const { ready, live, traffic } = seen.unrecovered;
    const probes = [ready, live].flatMap((probe) => (probe && !passes(probe.answer) ? probe : []));
    const failing = [...probes, ...traffic.filter(({ ok }) => !ok).map(({ exchange }) => exchange)];
    const subject = failing[0] ? describeRequest(failing[0].request) : "The service";
    const others = othersBlamed(seen, ready, evidence.config);
    const wait = describeDuration(evidence.config.service.recoverWithin);
    const message = `${subject} still fails${others && ` over ${others}`} ${wait} after the end of the fault (${describeCondition(seen.task.dependency.name, seen.task.fault)}).`;
    // Behind a failing probe, which requests fail too is a matter of the pool's luck.
    const routes = (probes.length > 0 ? probes : failing).map((exchange) => routeOf(writtenRequest(seen, exchange)));
    const when = `still fails after ${describeCondition(seen.task.dependency.name, seen.task.fault)}`;
    return [
      {
        rule: "no-recovery",
        message,
        detail: failing.map((exchange) => showExchange(exchange, evidence.redactor)),
        ...inCell(seen),
        ...stakes(undefined, routes.length > 0 ? routes : [subject], when),
      },
    ];
  });
}

function describeMoment({ faults, healed }: Crash): string {
  const conditions = describeFaults(faults);
  if (!conditions) return "with no fault on";
  return healed ? `just after a fault ended (${conditions})` : `while ${conditions}`;
}

/** `crash` */
export function crashes({ observations }: Evidence): Charge[] {
  return observations.flatMap((seen): Charge[] => {
    if (!seen.crash) return [];
    const { subject, description, faults, at } = seen.crash;
    const place = seen.kind === "outage" ? inCell(seen) : { seen, at, ...underFaults(faults) };
    const message = `${subject} ${description} ${describeMoment(seen.crash)}.`;
    // Whether the exit is seen just before or just after a fault's end is chance.
    const when = seen.kind === "outage" ? whileCell(seen) : whileFaults(faults);
    const request = seen.kind === "scenario" ? seen.steps.at(-1)?.step : undefined;
    return [{ rule: "crash", message, ...place, ...stakes(request, [`${subject} ${description}`], when) }];
  });
}
