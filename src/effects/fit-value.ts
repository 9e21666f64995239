/** One value of a row or a call against its pattern. */

import { asText, parseTemplate, type Scope, soleName, writeTemplate } from "../core/template.js";
import { compareJson, isAddition } from "../match/json.js";
import { valueAt } from "../match/select.js";
import { matchesText } from "../match/text-pattern.js";
import type { EffectDifference } from "../model/effect.js";
import type { Difference } from "../model/history.js";
import { digestOf, isDigest } from "../util/digest.js";
import { describePath, isNumber, type Json, leavesOf } from "../util/json.js";
import { keepsTerm } from "./moments.js";
import { A_HASH, isSecretValue, looksHashed } from "./secrets.js";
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
  if (pattern === A_HASH) return looksHashed(asText(actual));
  if (isDigest(pattern)) return pattern === digestOf(asText(actual));
  const name = soleName(pattern);
  return name === undefined
    ? keepsTerm(pattern, actual, now)
    : name !== "any.string" && matchesText(pattern, asText(actual), scope);
}

/** What a language prints for a value that is not there. */
const NO_VALUE = ["undefined", "null", "NaN", "[object Object]", "None", "<nil>"];

/** The texts in which `any.string` is filled by one of those, as in a link that ends in `?token=undefined`. */
function unfilledIn(pattern: Json, actual: Json, scope: Scope): Difference[] {
  return leavesOf(pattern).flatMap(({ leaf, path }) => {
    const got = valueAt(actual, path);
    if (typeof leaf !== "string" || typeof got !== "string") return [];
    const words = NO_VALUE.filter((word) => got.includes(word));
    const parts = words.length > 0 ? parseTemplate(leaf) : [];
    const word = words.find((text) =>
      parts.some(
        (part, index) =>
          typeof part !== "string" &&
          part.name === "any.string" &&
          matchesText(writeTemplate(parts.with(index, text)), got, scope),
      ),
    );
    return word ? { where: describePath(path), wanted: showValue(leaf), got: `"${word}" in place of a value` } : [];
  });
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
  const misfits = [...compareJson(pattern, actual, { scope, alsoFits, show }), ...unfilledIn(pattern, actual, scope)];
  const named = ({ where, wanted, got }: Difference): Misfit => ({ part: part + where.slice(1), wanted, got });
  return {
    differences: misfits.filter((misfit) => !isAddition(misfit)).map(named),
    additions: misfits.filter(isAddition).map(named),
  };
}
