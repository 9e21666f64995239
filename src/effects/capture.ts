import { asText } from "../core/template.js";
import { splitEffectQuery } from "../criteria/effects.js";
import { locate, valueAt } from "../match/select.js";
import type { Json, JsonObject } from "../util/json.js";

/** What an `effect:` capture finds. With a pattern, that is its first group in each value, or else all that it matches. */
export function capturable(effects: JsonObject, query: string): Json[] {
  const { path, pattern } = splitEffectQuery(query);
  const values = locate(effects, path).map((found) => valueAt(effects, found) ?? null);
  if (pattern === undefined) return values;
  return values.flatMap((value) => {
    const match = value === null ? null : new RegExp(pattern).exec(asText(value));
    return match ? (match[1] ?? match[0]) : [];
  });
}
