/** `effects-changed`, and the `mismatch` of an `expect.effects`. The engine has left only differences that came again. */

import type { Redactor } from "../core/redactor.js";
import { statusDifference } from "../criteria/scenario.js";
import type { EffectDifference } from "../model/effect.js";
import type { StepResult } from "../model/history.js";
import { groupBy, unique } from "../util/group.js";
import { describeRequest } from "../util/http.js";
import { plural } from "../util/text.js";
import { underFaults, whileFaults } from "./circumstances.js";
import { type Charge, type Evidence, observed } from "./rule.js";
import { listPlaces } from "./show.js";
import { showEffectDifferences } from "./show-effects.js";
import { stakes, stakesOfEffects } from "./stakes.js";

const DEEDS = { added: "adds", changed: "changes", removed: "removes" };
const WHERE = { added: "to", changed: "in", removed: "from" };

/** `no longer adds a row to ledger`, `sends another POST /charges to payments`. */
function describeChange({ against, dependency, place, kind, part, wanted, got }: EffectDifference): string {
  const isRequest = /^[A-Z-]+ /.test(place);
  const [does, thing, where] =
    kind === "call"
      ? [isRequest ? "sends" : "makes", isRequest ? place : "call", `to ${dependency}`]
      : [DEEDS[kind], "row", `${WHERE[kind]} ${place}`];
  if (part !== undefined) return `${does} a ${thing} ${where} that differs in ${part}`;
  if (wanted === undefined) return `${does} an extra ${thing} ${where}`;
  if (got !== undefined)
    return `${does} another number of ${isRequest && kind === "call" ? thing : `${thing}s`} ${where}`;
  return against === "recorded"
    ? `no longer ${does} a ${thing} ${where}`
    : `does not ${does.slice(0, -1)} the expected ${thing} ${where}`;
}

function chargeOf(
  { step, exchange }: StepResult,
  differences: EffectDifference[],
  redactor: Redactor,
): Omit<Charge, "rule"> {
  const together = groupBy(differences, (difference) =>
    describeChange({ ...difference, part: difference.part && "…" }),
  );
  const [first, second, ...rest] = [...together.values()].map((own) =>
    describeChange({ ...own[0], part: own[0].part && listPlaces(own.map(({ part = "" }) => ({ where: part }))) }),
  );
  const more = rest.length > 0 ? `, with ${plural(rest.length + 1, "more difference")}` : second && `, and ${second}`;
  return {
    message: `${describeRequest(step)} ${first}${more ?? ""}${whileFaults(exchange.faults)}.`,
    at: step.at,
    diff: showEffectDifferences(differences, redactor),
    dependency: unique(differences.map(({ dependency }) => dependency)).join(", "),
    ...underFaults(exchange.faults),
    ...stakes(step, stakesOfEffects(differences), whileFaults(exchange.faults)),
  };
}

function chargesOf(result: StepResult, redactor: Redactor): Charge[] {
  if (!result.effects || statusDifference(result)) return [];
  const { differences } = result.effects;
  const meant = differences.filter(({ against }) => against === "expect");
  const isSaid = ({ dependency, place, kind, part }: EffectDifference): boolean =>
    meant.some(
      (other) => other.dependency === dependency && other.place === place && other.kind === kind && other.part === part,
    );
  const recorded = differences.filter((difference) => !isSaid(difference));
  const next = "Fix the service: `expect` is what the drill's author meant, and `record` will not change it.";
  return [
    ...(meant.length > 0 ? [{ rule: "mismatch", next, ...chargeOf(result, meant, redactor) } as const] : []),
    ...(recorded.length > 0 ? [{ rule: "effects-changed", ...chargeOf(result, recorded, redactor) } as const] : []),
  ];
}

export function changedEffects(evidence: Evidence): Charge[] {
  return observed(evidence, "scenario").flatMap((seen) =>
    seen.steps.flatMap((result) => chargesOf(result, evidence.redactor).map((charge) => ({ ...charge, seen }))),
  );
}
