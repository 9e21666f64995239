import type { Redactor } from "../core/redactor.js";
import { RULES } from "../core/rules.js";
import { statusDifference } from "../criteria/scenario.js";
import { isBlindTo, NO_SERVER_ERROR } from "../criteria/unpinned-status.js";
import type { ScenarioObservation, StepResult } from "../model/history.js";
import { describeAnswer, describeRequest } from "../util/http.js";
import { underFaults, whileFaults } from "./circumstances.js";
import { type Charge, type Evidence, observed } from "./rule.js";
import { hintsOf, listPlaces, showDifferences, showExchange } from "./show.js";
import { stakeOfDifference, stakes } from "./stakes.js";

function askForIt(status: number | null): string {
  return `Fix the service or the request. If this answer is meant, add \`status: ${status}\` to \`expect\`.`;
}

/** `record` is offered only where it would help. */
function adviceFor({ step: { expect }, exchange: { answer }, differences }: StepResult): string {
  if (answer.status === null) return "Fix the service: there is no answer that `record` could pin.";
  if (differences.some(({ wanted }) => wanted === NO_SERVER_ERROR)) return askForIt(answer.status);
  const written = differences.filter(({ isFromRecording }) => !isFromRecording);
  const ofExpect = written.filter(({ where }) => !where.startsWith("capture "));
  if (answer.body.defect) return "Fix the service: `record` does not pin a body that is malformed.";
  if (expect && ofExpect.length > 0)
    return "Fix the service: `expect` is what the drill's author meant, and `record` will not change it.";
  if (ofExpect.length < written.length) return "Fix the service, or the step's `capture`: `record` will not change it.";
  if (expect?.eventually === undefined) return RULES.mismatch.fix;
  return "Fix the service, or raise `eventually` if it is only slow. If the change is meant, run `firedrill record`, which waits only for what `expect` says, and have the new recording reviewed.";
}

function stepCharge(result: StepResult, redactor: Redactor): Charge {
  const { step, exchange, differences } = result;
  const status = statusDifference(result);
  const outcome = status
    ? `got ${describeAnswer(exchange.answer)}, not ${status.wanted}`
    : `differs in ${listPlaces(differences)}`;
  return {
    rule: "mismatch",
    message: `${describeRequest(step)} ${outcome}${whileFaults(exchange.faults)}.`,
    at: step.at,
    ...underFaults(exchange.faults),
    ...stakes(step, differences.map(stakeOfDifference), whileFaults(exchange.faults)),
    diff: showDifferences(differences, redactor, result),
    detail: [...(status ? [showExchange(exchange, redactor)] : []), ...hintsOf(differences)],
    next: adviceFor(result),
  };
}

/** The lesser case: a refusal may be just what the step means to time. `record` is about to pin it. */
function blindSteps(seen: ScenarioObservation, { recording, redactor }: Evidence): Charge[] {
  if (recording) return [];
  return seen.steps
    .filter(
      ({ step, exchange, differences, failed }) => differences.length === 0 && !failed && isBlindTo(step, exchange),
    )
    .map(({ step, exchange }) => ({
      rule: "mismatch",
      message: `${describeRequest(step)} got ${exchange.answer.status}, and the step cannot tell that from a success.`,
      detail: [showExchange(exchange, redactor)],
      next: askForIt(exchange.answer.status),
      mild: true,
      seen,
      at: step.at,
      ...stakes(step, [`status is ${exchange.answer.status}, and is not pinned`]),
    }));
}

function chargesOf(seen: ScenarioObservation, redactor: Redactor): Charge[] {
  const { steps, failure } = seen;
  const charges = steps
    .filter(({ differences }) => differences.length > 0)
    .map((result) => stepCharge(result, redactor));
  if (failure) {
    const failed = seen.task.scenario.steps.find(({ at }) => at === failure.at);
    charges.push({
      rule: "mismatch",
      message: failure.message,
      at: failure.at,
      atStake: [failed?.kind === "run" ? `${failure.message} It was: ${failed.command.trim()}` : failure.message],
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
    if (!seen.passesAfter) return [...charges, ...blindSteps(seen, evidence)];
    const neighbours = seen.passesAfter.map((name) => `"${name}"`).join(" and ");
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
