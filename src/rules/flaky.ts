import type { Redactor } from "../core/redactor.js";
import type { Difference, ScenarioObservation, StepResult } from "../model/history.js";
import { describeRequest } from "../util/http.js";
import { underFaults, whileFaults } from "./circumstances.js";
import type { Charge } from "./rule.js";
import { hintsOf, listPlaces, showDifferences } from "./show.js";
import { anyItem, stakes } from "./stakes.js";

/** Not in the list of rules, since it takes two runs: `record` calls it with what it could not reconcile. */
export function flaky(
  seen: ScenarioObservation,
  { step, exchange }: StepResult,
  differences: Difference[],
  redactor: Redactor,
): Charge {
  return {
    rule: "flaky",
    message: `${describeRequest(step)} differs in ${listPlaces(differences)} between two fresh runs.`,
    diff: showDifferences(differences, redactor),
    detail: hintsOf(differences),
    seen,
    at: step.at,
    ...underFaults(exchange.faults),
    ...stakes(
      step,
      differences.map(({ where }) => anyItem(where)),
      whileFaults(exchange.faults),
    ),
  };
}
