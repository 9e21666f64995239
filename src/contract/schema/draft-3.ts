/** What draft 3 says in its own way. */
import { isObject, type Json, typeOf } from "../../util/json.js";
import type { Part } from "../part.js";
import { dialectOf } from "./dialect-of.js";
import { DRAFT_3 } from "./dialects.js";
import { hasUnionType } from "./keywords.js";
import { describeValue } from "./problem.js";
import type { Visit } from "./visit.js";

function oneOrMore(part: Part): Part[] {
  return Array.isArray(part.value) ? part.children() : [part].filter(({ exists }) => exists);
}

export function checkDraft3(visit: Visit): void {
  const { schema, data, path, problems } = visit;
  if (dialectOf(schema) !== DRAFT_3) return;
  for (const parent of oneOrMore(schema.get("extends"))) visit.include(visit.attempt(parent));

  const names = ["any", typeOf(data as Json), ...(Number.isInteger(data) ? ["integer"] : [])];
  const matches = (type: Part): boolean =>
    type.text === undefined ? visit.holds(visit.attempt(type).problems) : names.includes(type.text);
  const type = schema.get("type");
  if (hasUnionType(schema) && !oneOrMore(type).some(matches)) {
    problems.push({ path, at: type, text: `is ${describeValue(data)}, which no alternative allows` });
  }
  const disallowed = oneOrMore(schema.get("disallow")).find(matches);
  if (disallowed) problems.push({ path, at: disallowed, text: "matches a schema that it must not match" });
}

/** `required: true` on a property. It is a common slip in later dialects, where it does nothing. */
export function checkRequiredFlags({ schema, data, path, problems }: Visit): void {
  const properties = schema.get("properties");
  if (!isObject(data) || !isObject(properties.value)) return;
  for (const [name, property] of Object.entries(properties.value)) {
    if (!isObject(property) || property.required !== true || Object.hasOwn(data, name)) continue;
    const problem = { path: [...path, name], at: properties.get(name).get("required") };
    if (dialectOf(schema) === DRAFT_3) problems.push({ ...problem, text: "is missing, but it is required" });
    else if (!schema.get("required").texts().includes(name)) {
      const next = "List its name under `required` of the object.";
      problems.push({
        ...problem,
        text: "is missing, and required: true on a property has no effect",
        warning: true,
        next,
      });
    }
  }
}
