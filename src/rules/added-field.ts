/** What a response has gained since its recording: a finding where `added-field` is on, and otherwise a note. */

import { RULES } from "../core/rules.js";
import type { ScenarioObservation, StepResult } from "../model/history.js";
import type { Note } from "../model/report.js";
import { describeRequest } from "../util/http.js";
import { type Charge, type Evidence, observed } from "./rule.js";
import { listPlaces } from "./show.js";

/** A field that holds a secret is left to `data-leak`. */
function describeAdditions({ step, additions, differences, exposure }: StepResult): string | undefined {
  const leaking = new Set(exposure?.additions);
  const harmless = additions.filter(({ where }) => !leaking.has(where));
  if (harmless.length === 0 || differences.length > 0) return undefined;
  return `${describeRequest(step)} now also has ${listPlaces(harmless)}.`;
}

function chargesOf(seen: ScenarioObservation): Charge[] {
  return seen.steps.flatMap((result): Charge[] => {
    const message = describeAdditions(result);
    return message ? [{ rule: "added-field", message, seen, at: result.step.at }] : [];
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
