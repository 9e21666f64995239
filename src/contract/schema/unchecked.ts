/** Whatever in a schema may have been meant to forbid a value, and is not checked, gets a warning. */
import { isObject } from "../../util/json.js";
import { suggest } from "../../util/text.js";
import { dialectOf, unknownDialectOf } from "./dialect-of.js";
import { FORMATS } from "./formats.js";
import { keywordOf } from "./keywords.js";
import { compilePattern } from "./patterns.js";
import { type Problem, unchecked } from "./problem.js";
import type { Visit } from "./visit.js";

export const UNREADABLE_PATTERN = "has a pattern that JavaScript cannot read or check";

/** Keys that name, describe or hold schemas, and OpenAPI's own, which are heeded in every dialect. */
const SILENT = new Set([
  ...["$schema", "$id", "id", "$anchor", "$dynamicAnchor", "$recursiveAnchor", "$vocabulary", "$defs", "definitions"],
  ...["$comment", "title", "summary", "description", "default", "example", "examples", "deprecated", "externalDocs"],
  ...["contentEncoding", "contentMediaType", "xml", "discriminator", "nullable", "readOnly", "writeOnly"],
]);

/** In 2.0, a parameter is its own schema. */
const OF_PARAMETERS = new Set(["name", "in", "collectionFormat", "allowEmptyValue"]);

const isText = (value: unknown): boolean => typeof value === "string";

/** Keywords that would do nothing with a value of another kind. A `required` of true has a warning of its own. */
const TAKES = new Map<string, [kind: string, fits: (value: unknown) => boolean]>([
  ["$ref", ["text", isText]],
  ["type", ["a name or a list of names", (value) => isText(value) || Array.isArray(value)]],
  ["required", ["a list", (value) => Array.isArray(value) || typeof value === "boolean"]],
  ["allOf", ["a list", (value) => typeof value === "object"]],
  ["prefixItems", ["a list", Array.isArray]],
  ["properties", ["a mapping", isObject]],
  ["patternProperties", ["a mapping", isObject]],
  ["dependencies", ["a mapping", isObject]],
  ["dependentRequired", ["a mapping", isObject]],
  ["dependentSchemas", ["a mapping", isObject]],
  ["discriminator", ["a mapping with a propertyName", (value) => isText(value) || isText(Object(value).propertyName)]],
]);

const nearMisses = new Map<string, string | undefined>();

/** The choices are too many to list. The answer is kept, since each row of a large body asks again. */
function nearMiss(word: string, among: string, choices: () => string[]): string | undefined {
  const key = `${among} ${word}`;
  if (!nearMisses.has(key)) nearMisses.set(key, /^Did you mean.*/.exec(suggest(word, choices()))?.[0]);
  return nearMisses.get(key);
}

export function reportUnchecked({ schema, data, path, problems }: Visit): void {
  const { keywords, name } = dialectOf(schema);
  const unknown = unknownDialectOf(schema);
  if (unknown) {
    const text = `is in the unknown dialect ${unknown.value}, and was checked as ${name}`;
    problems.push(unchecked(path, unknown, text, "Refer to a copy of its meta-schema under components.schemas."));
  }
  for (const [key, value] of Object.entries(Object(schema.value))) {
    const [kind, fits] = TAKES.get(key) ?? [];
    // PHP writes an empty mapping as an empty list.
    if (fits && !fits(value) && value !== null && JSON.stringify(value) !== "[]") {
      problems.push(
        unchecked(path, schema.get(key), `has the keyword "${key}", which is not ${kind} and is not checked`),
      );
    }
    if (keywords.has(key) || SILENT.has(key) || key.startsWith("x-")) continue;
    if (schema.document.version === "2.0" && OF_PARAMETERS.has(key)) continue;
    const next = nearMiss(key, name, () => [...keywords, ...SILENT]) ?? `Remove it, or name it x-${key}.`;
    problems.push(unchecked(path, schema.get(key), `has the keyword "${key}", which is not checked`, next));
  }
  if (typeof data !== "string" && typeof data !== "number") return;
  const format = keywordOf(schema, "format");
  if (format.text && !Object.hasOwn(FORMATS, format.text)) {
    const next =
      nearMiss(format.text, "formats", () => Object.keys(FORMATS)) ??
      "Say what it allows with a pattern or with bounds.";
    problems.push(unchecked(path, format, `has the format "${format.text}", which is not checked`, next));
  }
  const pattern = keywordOf(schema, "pattern");
  if (typeof data === "string" && pattern.text !== undefined && !compilePattern(pattern.text)) {
    problems.push(unchecked(path, pattern, UNREADABLE_PATTERN));
  }
}

/** Whether a value may have passed only because a pattern could not be read. */
export function isInDoubt(problems: Problem[]): boolean {
  return problems.some(({ text }) => text === UNREADABLE_PATTERN);
}
