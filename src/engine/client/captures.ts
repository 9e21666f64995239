import { EFFECT_CAPTURE } from "../../criteria/effects.js";
import { fieldsOf } from "../../match/html-fields.js";
import { locate, valueAt } from "../../match/select.js";
import type { Difference } from "../../model/history.js";
import { type Answer, headerValues } from "../../util/http.js";
import { type Json, member } from "../../util/json.js";
import type { CookieList } from "./http/cookies.js";

function read(source: string, answer: Answer, cookies: CookieList): Json | undefined {
  if (answer.status === null) return undefined;
  if (source.startsWith("header:")) return headerValues(answer.headers, source.slice("header:".length))[0];
  if (source.startsWith("cookie:")) return cookies.find(({ key }) => source === `cookie:${key}`)?.value;
  const { json, text = "" } = answer.body;
  if (source.startsWith("field:")) return fieldsOf(text).find(([name]) => source === `field:${name}`)?.[1];
  const [first] = json === undefined ? [] : locate(json, source);
  return first && valueAt(json, first);
}

/** The captured values as `vars.NAME`, and a difference for each that the answer does not hold. Where effects were not watched, none is missed. */
export function takeCaptures(
  captures: Record<string, string>,
  answer: Answer,
  cookies: CookieList,
  fromEffects: Record<string, Json> | undefined,
): { vars: Record<string, Json>; missing: Difference[] } {
  const vars: Record<string, Json> = {};
  const missing: Difference[] = [];
  for (const [name, source] of Object.entries(captures)) {
    const isEffect = source.startsWith(EFFECT_CAPTURE);
    const value = isEffect ? (fromEffects ? member(fromEffects, name) : null) : read(source, answer, cookies);
    if (value === undefined) missing.push({ where: `capture ${name}`, wanted: `a value at ${source}` });
    vars[`vars.${name}`] = value ?? null;
  }
  return { vars, missing };
}
