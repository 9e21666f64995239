/** What a response has gained since its recording: a finding where `added-field` is on, and otherwise a note. */

import { RULES } from "../core/rules.js";
import type { Difference, ScenarioObservation, StepResult } from "../model/history.js";
import type { Note } from "../model/report.js";
import { describeRequest } from "../util/http.js";
import { type Charge, type Evidence, observed } from "./rule.js";
import { listPlaces } from "./show.js";
import { anyItem, stakes } from "./stakes.js";

/** A field that holds a secret is left to `data-leak`. */
function harmlessAdditions({ additions, differences, exposure }: StepResult): Difference[] {
  const leaking = new Set(exposure?.additions);
  return differences.length > 0 ? [] : additions.filter(({ where }) => !leaking.has(where));
}

function chargesOf(seen: ScenarioObservation): Charge[] {
  return seen.steps.flatMap((result): Charge[] => {
    const [{ step }, added] = [result, harmlessAdditions(result)];
    if (added.length === 0) return [];
    const message = `${describeRequest(step)} now also has ${listPlaces(added)}.`;
    const places = added.map(({ where }) => anyItem(where));
    return [{ rule: "added-field", message, seen, at: step.at, ...stakes(step, places) }];
  });
}

/** `added-field` */
export function addedFields(evidence: Evidence): Charge[] {
  return observed(evidence, "scenario").flatMap(chargesOf);
}

export function notesOnAdditions(evidence: Evidence): Note[] {
  if ((evidence.config.rules["added-field"] ?? RULES["added-field"].level) !== "off") return [];
  return addedFields(evidence).map(({ message, at }) => ({
    message: `${message} \`firedrill record\` pins what is new.`,
    ...at,
  }));
}
