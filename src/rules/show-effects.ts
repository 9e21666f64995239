/** Effects as lines of a report. They are redacted before they are cut. */
import type { Redactor } from "../core/redactor.js";
import { countOf, fullPlaceOf, isBookkeeping } from "../effects/places.js";
import { showEffect } from "../effects/show.js";
import type { EffectDifference, StepEffects } from "../model/effect.js";
import { shorten } from "../util/text.js";
import { showDifference } from "./show.js";

const LINE_LENGTH = 400;
const LINES_SHOWN = 16;

function cut(lines: string[], redactor: Redactor, indent = ""): string[] {
  const more = lines.length - LINES_SHOWN;
  const shown = lines.slice(0, LINES_SHOWN).map((line) => shorten(redactor.text(line), LINE_LENGTH));
  return more > 0 ? [...shown, `${indent}and ${more} more`] : shown;
}

/** `db.ledger added`, `payments POST /charges json.amount`. */
export function describePlace({ dependency, place, kind, part }: EffectDifference): string {
  const whole = kind === "call" ? dependency : `${dependency}.${place} ${kind}`;
  return part === undefined ? whole : `${whole} ${kind === "call" && place !== "*" ? `${place} ` : ""}${part}`;
}

/** A row or a call that is missing or extra takes one line, and a part that differs two. */
export function showEffectDifferences(differences: EffectDifference[], redactor: Redactor): string[] {
  const lines = differences.flatMap((difference) => {
    const { part, wanted, got = part === undefined ? undefined : "(missing)" } = difference;
    if (wanted !== undefined && got !== undefined)
      return showDifference({ where: describePlace(difference), wanted, got }, redactor);
    const line = (sign: string, value: string | undefined): string[] =>
      value === undefined ? [] : [`${sign} ${describePlace(difference)}: ${value}`];
    return [...line("-", wanted), ...line("+", got)];
  });
  return cut(lines, redactor, "  ");
}

export function showEffects({ all, now }: Pick<StepEffects, "all" | "now">, redactor: Redactor): string[] {
  const lines = all
    .filter((effect) => !isBookkeeping(effect))
    .map((effect) => {
      const count = countOf([effect]);
      const place = effect.kind === "call" ? effect.dependency : `${fullPlaceOf(effect)} ${effect.kind}`;
      return `${place}${count > 1 ? ` ${count} times` : ""}: ${showEffect(effect, now)}`;
    });
  return cut(lines, redactor);
}
