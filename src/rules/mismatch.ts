import { describeRequest } from "../model/drill.js";
import { describeAnswer } from "../model/exchange.js";
import type { ScenarioObservation, StepResult } from "../model/observation.js";
import type { Redactor } from "../model/redactor.js";
import { RULES } from "../model/rules.js";
import { underFaults, whileFaults } from "./circumstances.js";
import { type Charge, type Evidence, observed } from "./rule.js";
import { hintsOf, listPlaces, showDifferences, showExchange } from "./show.js";

function stepCharge({ step, exchange, differences }: StepResult, redactor: Redactor): Charge {
  const status = differences.find(({ where }) => where === "status");
  const outcome = status
    ? `got ${describeAnswer(exchange.answer)}, not ${status.wanted}`
    : `differs in ${listPlaces(differences)}`;
  return {
    rule: "mismatch",
    message: `${describeRequest(step)} ${outcome}${whileFaults(exchange.faults)}.`,
    at: step.at,
    ...underFaults(exchange.faults),
    diff: showDifferences(differences, redactor),
    detail: [...(status ? [showExchange(exchange, redactor)] : []), ...hintsOf(differences)],
    next: step.expect
      ? "Fix the service: `expect` is what the drill's author meant, and `record` will not change it."
      : RULES.mismatch.fix,
  };
}

function chargesOf(seen: ScenarioObservation, redactor: Redactor): Charge[] {
  const { steps, failure } = seen;
  const charges = steps
    .filter(({ differences }) => differences.length > 0)
    .map((result) => stepCharge(result, redactor));
  if (failure) {
    charges.push({
      rule: "mismatch",
      message: failure.message,
      at: failure.at,
      detail: failure.output,
      next: "Read its output, and the service's.",
    });
  }
  return charges.map((charge) => ({ ...charge, seen }));
}

/** `mismatch`, and `order-dependent` where it happens only without the scenario's neighbours. */
export function mismatches(evidence: Evidence): Charge[] {
  return observed(evidence, "scenario").flatMap((seen) => {
    const charges = chargesOf(seen, evidence.redactor);
    if (!seen.leansOn) return charges;
    const neighbours = seen.leansOn.map((name) => `"${name}"`).join(" and ");
    return charges.map(
      (charge): Charge => ({
        ...charge,
        rule: "order-dependent",
        message: `"${seen.task.scenario.name}" passes after ${neighbours}, and fails alone: ${charge.message}`,
        next: undefined,
      }),
    );
  });
}
