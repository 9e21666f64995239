import type { ExposedSecret, SecretSign } from "../model/exposure.js";
import type { Note } from "../model/report.js";
import { describeRequest } from "../util/http.js";
import { plural } from "../util/text.js";
import { underFaults, whileFaults } from "./circumstances.js";
import { type Charge, type Evidence, observed, stepsIn } from "./rule.js";
import { anyItem, stakes } from "./stakes.js";

/** An object that is keyed by ids has a place for each of them. */
const PLACES_SHOWN = 10;

function describeSign(sign: SecretSign): string {
  if (sign.kind === "stored") return `holds a value of ${sign.column} in ${sign.dependency}`;
  return sign.kind === "format" ? `holds ${sign.format}` : "is named as a secret";
}

function describeSecret({ where, inner, sign }: ExposedSecret): string {
  return `${inner ? `${inner} within the text of ${where}` : where}, which ${describeSign(sign)}`;
}

/** `data-leak` */
export function dataLeaks(evidence: Evidence): Charge[] {
  return observed(evidence, "scenario").flatMap((seen) =>
    seen.steps.flatMap(({ step, exchange: { faults }, exposure }): Charge[] => {
      const secrets = (exposure?.secrets ?? []).map(describeSecret);
      const [first, ...others] = secrets;
      if (!first) return [];
      const unshown = others.length - PLACES_SHOWN;
      return [
        {
          rule: "data-leak",
          message: `${describeRequest(step)} now also has ${first}${whileFaults(faults)}.`,
          detail: [
            ...others.slice(0, PLACES_SHOWN).map((other) => `Also ${other}.`),
            ...(unshown > 0 ? [`And ${plural(unshown, "more place")}.`] : []),
          ],
          seen,
          at: step.at,
          ...underFaults(faults),
          ...stakes(step, secrets.map(anyItem), whileFaults(faults)),
        },
      ];
    }),
  );
}

export function notesOnUnreadStores(evidence: Evidence): Note[] {
  return stepsIn(evidence).flatMap(({ step, exposure }) =>
    (exposure?.unread ?? []).map(({ dependency, reason }) => ({
      message: `What is new in the answer to ${describeRequest(step)} could not be compared with all the secrets stored in ${dependency}: ${reason}.`,
      ...step.at,
    })),
  );
}
