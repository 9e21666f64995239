/** The keywords that apply further schemas to an object's properties and an array's items. */
import { isObject } from "../../util/json.js";
import { plural } from "../../util/text.js";
import type { Part } from "../part.js";
import { dialectOf } from "./dialect-of.js";
import { hiddenBy, keywordOf } from "./keywords.js";
import { compilePattern } from "./patterns.js";
import { unchecked } from "./problem.js";
import { UNREADABLE_PATTERN } from "./unchecked.js";
import type { Visit } from "./visit.js";

const DEPENDENTS = ["dependentRequired", "dependentSchemas", "dependencies"];

function apply(visit: Visit, schema: Part, key: string | number, value: unknown): void {
  if (!schema.exists) return;
  visit.include({ problems: visit.inspect(schema, key, value), evaluated: new Set([key]) });
}

export function checkProperties(visit: Visit): void {
  const { schema, data, path, direction, problems } = visit;
  if (!isObject(data)) return;
  const properties = keywordOf(schema, "properties");
  const patterns = keywordOf(schema, "patternProperties").children();
  const unreadable = patterns.find((pattern) => !compilePattern(pattern.key));
  if (unreadable) problems.push(unchecked(path, unreadable, UNREADABLE_PATTERN));
  const names = keywordOf(schema, "propertyNames");
  for (const [key, value] of Object.entries(data)) {
    const property = properties.get(key);
    const matching = patterns.filter((pattern) => compilePattern(pattern.key)?.test(key));
    const schemas = property.exists ? [property, ...matching] : matching;
    for (const one of schemas) apply(visit, one, key, value);
    // The name may match the pattern that cannot be read.
    if (unreadable) visit.evaluated.add(key);
    else if (schemas.length === 0) apply(visit, keywordOf(schema, "additionalProperties"), key, value);
    if (names.exists && !visit.holds(visit.inspect(names, key, key))) {
      problems.push({ path: [...path, key], at: names, text: "has a name that is not allowed" });
    }
    const writeOnly = direction === "response" && hiddenBy(property, direction);
    if (writeOnly) problems.push({ path: [...path, key], at: writeOnly, text: "is writeOnly, but it was sent back" });
  }
}

/** What the presence of a property asks of its object: other properties, or a schema. */
export function checkDependents(visit: Visit): void {
  const { schema, data, path, problems } = visit;
  if (!isObject(data)) return;
  const dependents = DEPENDENTS.flatMap((name) => keywordOf(schema, name).children());
  for (const dependent of dependents.filter(({ key }) => Object.hasOwn(data, key))) {
    if (isObject(dependent.value) || typeof dependent.value === "boolean") {
      visit.include(visit.attempt(dependent));
      continue;
    }
    const text = `is missing, but it is required with ${dependent.key}`;
    for (const name of dependent.text === undefined ? dependent.texts() : [dependent.text]) {
      if (!Object.hasOwn(data, name)) problems.push({ path: [...path, name], at: dependent, text });
    }
  }
}

export function checkItems(visit: Visit): void {
  const { schema, data, path } = visit;
  if (!Array.isArray(data)) return;
  // A list under `items` is the older spelling of `prefixItems`.
  const older = Array.isArray(schema.read("items"));
  const leading = keywordOf(schema, older ? "items" : "prefixItems").children();
  const rest = keywordOf(schema, older ? "additionalItems" : "items");
  for (const [index, item] of data.entries()) apply(visit, leading[index] ?? rest, index, item);

  const contains = keywordOf(schema, "contains");
  if (!contains.exists) return;
  const found = [...data.keys()].filter((index) => visit.holds(visit.inspect(contains, index, data[index])));
  // Before 2020-12, which brought `prefixItems`, `unevaluatedItems` takes no notice of `contains`.
  if (dialectOf(schema).keywords.has("prefixItems")) for (const index of found) visit.evaluated.add(index);
  const least = Number(keywordOf(schema, "minContains").value ?? 1);
  const most = Number(keywordOf(schema, "maxContains").value ?? Number.POSITIVE_INFINITY);
  if (found.length >= least && found.length <= most) return;
  const wanted = found.length < least ? `at least ${least}` : `at most ${most}`;
  const text = `has ${plural(found.length, "item")} of the kind that it must contain ${wanted} of`;
  visit.problems.push({ path, at: contains, text });
}

/** Comes last, when every other keyword has claimed its members. */
export function checkUnevaluated(visit: Visit): void {
  const { schema, data, evaluated } = visit;
  const rest = keywordOf(schema, Array.isArray(data) ? "unevaluatedItems" : "unevaluatedProperties");
  if (!rest.exists) return;
  const members = Array.isArray(data) ? data.entries() : Object.entries(isObject(data) ? data : {});
  for (const [key, value] of members) if (!evaluated.has(key)) apply(visit, rest, key, value);
}
