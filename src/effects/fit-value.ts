/** One value of a row or a call against its pattern. */
import { asText, type Scope, soleName } from "../core/template.js";
import { compareJson, isAddition } from "../match/json.js";
import { matchesText } from "../match/text-pattern.js";
import type { EffectDifference } from "../model/effect.js";
import type { Difference } from "../model/history.js";
import { digestOf, isDigest } from "../util/digest.js";
import { isNumber, type Json } from "../util/json.js";
import { keepsTerm } from "./moments.js";
import { isSecretValue } from "./secrets.js";
import { showValue } from "./show.js";

export type Misfit = Pick<EffectDifference, "part" | "wanted" | "got">;

export interface Fit {
  differences: Misfit[];
  additions: Misfit[];
}

export interface ValueFitting {
  scope: Scope;
  now: number;
  /** The table that the value is in. */
  holder?: string;
  /** In a form every value is text, and nobody writes `amount: "1500"`. */
  isText?: boolean;
}

/** An id is a number in a row, and text in a form and in many a response. A long text is pinned by its digest. */
function fitsOtherwise(pattern: Json, actual: Json, { scope, now, isText }: ValueFitting): boolean {
  if (typeof pattern !== "string") return !!isText && asText(pattern) === actual;
  if (typeof actual !== "string" && !isNumber(actual)) return false;
  if (isDigest(pattern)) return pattern === digestOf(asText(actual));
  const name = soleName(pattern);
  return name === undefined
    ? keepsTerm(pattern, actual, now)
    : name !== "any.string" && matchesText(pattern, asText(actual), scope);
}

/** `part` is the column's name, or a key of the call. */
export function fitValue(part: string, pattern: Json, actual: Json | undefined, fitting: ValueFitting): Fit {
  const { scope, holder = "" } = fitting;
  const show = (value: Json, key: string): string => showValue(value, [key, part, holder].filter(Boolean));
  // `any.string` stands for a secret, and an empty one is none.
  const isBlanked = actual === "" && pattern !== "" && isSecretValue("a-secret-0f-any-kind", [part, holder]);
  if (actual === undefined || isBlanked) {
    return { differences: [{ part, wanted: show(pattern, ""), got: isBlanked ? '""' : undefined }], additions: [] };
  }
  const alsoFits = (wanted: Json, got: Json): boolean => fitsOtherwise(wanted, got, fitting);
  const misfits = compareJson(pattern, actual, { scope, alsoFits, show });
  const named = ({ where, wanted, got }: Difference): Misfit => ({ part: part + where.slice(1), wanted, got });
  return {
    differences: misfits.filter((misfit) => !isAddition(misfit)).map(named),
    additions: misfits.filter(isAddition).map(named),
  };
}
