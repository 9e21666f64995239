/** What to pin for one scalar of a JSON body. */

import { escapeTemplate, soleName, writeTemplate } from "../../core/template.js";
import { describePath, equalJson, isNumber, type Json, type JsonPath, keyOf, leavesOf } from "../../util/json.js";
import { locate, valueAt } from "../select.js";
import { hasShape } from "../text-pattern.js";
import { snakeCase } from "../words.js";
import { placeholderFor } from "./align.js";
import { isMeasurement, isNearNow } from "./clock.js";
import { isMovingNumber } from "./dates/mask.js";
import { type Both, nameOfWhole } from "./known.js";
import { fieldLabels } from "./labels.js";
import { type Noise, withoutOwnCaptures } from "./noise.js";
import { textPattern } from "./text.js";

const STATE_KEY = /(^|_)(status|state|health|code|result|outcome)$/;

/** A word or an HTTP status, and not a generated code. */
const STATE = /^([1-5]\d\d|[01]|[A-Za-z][a-z_ -]*|[A-Z_]+)$/;

const named = (name: string): string => writeTemplate([{ name }]);

/** The placeholder that asks for nothing but the type that both values have. */
export function typedPlaceholder([a, b]: Both<Json>): string {
  if (typeof a !== "string" || typeof b !== "string")
    return named(isNumber(a) && isNumber(b) ? "any.number" : "any.value");
  return writeTemplate([placeholderFor([a, b], ["any.uuid", "any.timestamp"])]);
}

function stringPattern(texts: Both<string>, path: JsonPath, noise: Noise): string {
  const measured = isMeasurement(keyOf(path), Number.parseFloat(texts[0]));
  const pattern = textPattern(
    texts,
    { where: describePath(path), labels: fieldLabels(noise.step, path), measured },
    noise,
  );
  // On its own, a name or `any.number` stands for a value of that type, and these are strings.
  const name = soleName(pattern);
  const isNumeric =
    name === "any.number" || noise.knowns.some((known) => known.name === name && isNumber(known.values[0]));
  return isNumeric ? named("any.string") : pattern;
}

/** A time that loses its zone is read as local by its callers. */
function withZone(pattern: string, texts: Both<string>): string {
  const isZoned = pattern === named("any.timestamp") && texts.every((text) => hasShape("any.instant", text));
  return isZoned ? named("any.instant") : pattern;
}

/** Gives the pattern for two scalars of a body, or `undefined` if their difference is not noise. */
export function leafPatterns(body: Json, all: Noise): (values: Both<Json>, path: JsonPath) => Json | undefined {
  const sent = leavesOf(all.step.json ?? null);
  const queries = Object.values(all.step.capture ?? {}).filter((source) => source.startsWith("$"));
  const capturedAt = new Map(queries.map((query) => [query, locate(body, query)[0]]));

  return (values, path) => {
    const [a, b] = values;
    const same = equalJson(a, b);
    const areStrings = typeof a === "string" && typeof b === "string";
    if (!areStrings && !(isNumber(a) && isNumber(b))) return same ? a : undefined;

    const key = keyOf(path);
    const isSecret = all.redactor.find(String(a)).length > 0;
    // What the request itself said is no reading of a clock and no generated id, whatever it looks like.
    const echoed = same && !isSecret && sent.some((other) => keyOf(other.path) === key && equalJson(other.leaf, a));
    if (echoed) return areStrings ? escapeTemplate(a) : a;
    if (!same && STATE_KEY.test(snakeCase(key)) && values.every((value) => STATE.test(String(value)))) return undefined;

    const isHere = (source: string): boolean => equalJson(path, capturedAt.get(source));
    const noise = withoutOwnCaptures(all, isHere);
    const name = nameOfWhole(values, fieldLabels(noise.step, path), noise.knowns);
    if (name) return named(name);
    // A serial id is the same in every fresh run, until a scenario is added before this one.
    const isSerial = same && queries.some(isHere) && /(^|_)id$/.test(snakeCase(key)) && /\d/.test(String(a));
    if (isSerial) return typedPlaceholder(values);

    if (areStrings) return withZone(stringPattern([a, b], path, noise), [a, b]);
    const isNoise = !same || isSecret || isMeasurement(key, Number(a)) || isNearNow(Number(a), noise.now);
    const holder = valueAt(body, path.slice(0, -1));
    return isNoise || isMovingNumber(Number(a), key, holder, noise.calendar) ? named("any.number") : a;
  };
}
