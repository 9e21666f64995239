import type { Part } from "../part.js";

/** Keys that hold the user's data, in which `$ref` means nothing. */
const DATA = new Set(["example", "examples", "default", "enum", "const"]);

/** Keys that hold a mapping of the user's own names, any of which may look like a keyword. */
const NAMED = new Set([
  ...["properties", "patternProperties", "dependentSchemas", "dependencies", "definitions", "$defs"],
  ...["schemas", "responses", "parameters", "headers", "requestBodies", "content"],
]);

/** Whether the keys of the part are the user's names. */
function isNamed({ key, parent }: Part): boolean {
  return NAMED.has(key) && parent !== undefined && !isNamed(parent);
}

/** Visits the part and all that it holds, but for examples and extensions. `seen` spans calls. */
export function eachMapping(part: Part, seen: Set<unknown>, visit: (part: Part) => void, named = isNamed(part)): void {
  const { value } = part;
  if (typeof value !== "object" || value === null || seen.has(value)) return;
  seen.add(value);
  visit(part);
  for (const key of Object.keys(value)) {
    if (typeof Reflect.get(value, key) !== "object" || (!named && (DATA.has(key) || key.startsWith("x-")))) continue;
    eachMapping(part.get(key), seen, visit, !named && NAMED.has(key));
  }
}
