/** Whatever in a schema may have been meant to forbid a value, and is not checked, gets a warning. */
import { suggest } from "../../util/text.js";
import { dialectOf, unknownDialectOf } from "./dialect-of.js";
import { FORMATS } from "./formats.js";
import { compilePattern, keywordOf } from "./keywords.js";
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

/** The choices are too many to list. */
function nearMiss(word: string, choices: string[]): string | undefined {
  return /^Did you mean.*/.exec(suggest(word, choices))?.[0];
}

export function reportUnchecked({ schema, data, path, problems }: Visit): void {
  const { keywords, name } = dialectOf(schema);
  const unknown = unknownDialectOf(schema);
  if (unknown) {
    const text = `is in the unknown dialect ${unknown.value}, and was checked as ${name}`;
    problems.push(unchecked(path, unknown, text, "Refer to a copy of its meta-schema under components.schemas."));
  }
  for (const key of Object.keys(Object(schema.value))) {
    if (keywords.has(key) || SILENT.has(key) || key.startsWith("x-")) continue;
    if (schema.document.version === "2.0" && OF_PARAMETERS.has(key)) continue;
    const next = nearMiss(key, [...keywords, ...SILENT]) ?? `Remove it, or name it x-${key}.`;
    problems.push(unchecked(path, schema.get(key), `has the keyword "${key}", which is not checked`, next));
  }
  if (typeof data !== "string" && typeof data !== "number") return;
  const format = keywordOf(schema, "format");
  if (format.text && !Object.hasOwn(FORMATS, format.text)) {
    const next = nearMiss(format.text, Object.keys(FORMATS)) ?? "Say what it allows with a pattern or with bounds.";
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
