/** Whether a failing answer says which dependency failed. */

import { passes, timedOut } from "../criteria/answers.js";
import { failsOver } from "../criteria/readiness.js";
import { gistOf } from "../match/naming.js";
import type { ExchangeEvent } from "../model/history.js";
import { describeRequest } from "../util/http.js";
import { describeBlame, failsOverAnother } from "./blame.js";
import { inCell, underFaults, whileCell, whileFaults } from "./circumstances.js";
import { type Charge, type Evidence, judgedOutages, observed } from "./rule.js";
import { showExchange } from "./show.js";
import { stakes } from "./stakes.js";

/** Another dependency for whose failure the same request got the same body. Such a body names neither. */
function twinOf(exchange: ExchangeEvent, others: ExchangeEvent[]): string | undefined {
  const signature = ({ request, answer }: ExchangeEvent): string =>
    `${describeRequest(request)} ${answer.status === null ? "" : gistOf(answer.body)}`;
  const broken = ({ faults }: ExchangeEvent): string => Object.keys(faults).sort().join(", ");
  const disjoint = ({ faults }: ExchangeEvent): boolean =>
    Object.keys(faults).every((name) => !(name in exchange.faults));
  const twin = others.find(
    (other) => broken(other) !== "" && disjoint(other) && signature(other) === signature(exchange),
  );
  return twin && broken(twin);
}

/** `ready-unnamed` */
export function unnamedInCells(evidence: Evidence): Charge[] {
  const cells = judgedOutages(evidence);
  const answers = cells.flatMap(({ during: { ready } }) =>
    ready?.answer.status && !passes(ready.answer) ? ready : [],
  );
  return cells.flatMap((seen): Charge[] => {
    const { ready } = seen.during;
    if (!ready || passes(ready.answer) || timedOut(ready.answer)) return [];
    const { name } = seen.task.dependency;
    const named = failsOver(ready, seen.task.dependency, seen.healthy);
    const twin = named ? twinOf(ready, answers) : undefined;
    if (named ? !twin : failsOverAnother(seen, evidence.config)) return [];
    const lack = twin ? `with the same body as when ${twin} fails` : `and its body does not name ${name}`;
    const detail = [showExchange(ready, evidence.redactor), ...describeBlame(seen, ready, evidence.config)];
    const message = `Ready fails ${whileCell(seen)}, ${lack}.`;
    const about = stakes(ready.request, [`does not name ${name}`], whileCell(seen));
    return [{ rule: "ready-unnamed", message, detail, ...inCell(seen, ready.at), ...about }];
  });
}

/** `mismatch`, for the part of `names` that takes two steps to see. */
export function unnamedInDrills(evidence: Evidence): Charge[] {
  const naming = observed(evidence, "scenario").flatMap((seen) =>
    seen.steps
      .filter(({ step, differences }) => step.expect?.names && differences.length === 0)
      .map((result) => ({ seen, ...result })),
  );
  const answers = naming.map(({ exchange }) => exchange);
  return naming.flatMap(({ seen, step, exchange }): Charge[] => {
    const twin = Object.keys(exchange.faults).length > 0 && twinOf(exchange, answers);
    if (!twin) return [];
    const message = `${describeRequest(step)} gives the same body when ${twin} fails, so it does not name ${step.expect?.names?.join(", ")}.`;
    const detail = [showExchange(exchange, evidence.redactor)];
    return [
      {
        rule: "mismatch",
        message,
        detail,
        next: "Say in the body which one failed.",
        seen,
        at: step.at,
        ...underFaults(exchange.faults),
        ...stakes(step, [`the same body as for ${twin}`], whileFaults(exchange.faults)),
      },
    ];
  });
}
