import type { Json, JsonObject } from "../../util/json.js";
import type { Part } from "../part.js";
import { conjuncts, hiddenBy, typesOf } from "./keywords.js";

/** A schema's example, or one put together from its properties'. Where one is `needed`, a default or an enum will do. */
export function exampleOf(schema: Part, needed: boolean, around: unknown[] = []): Json | undefined {
  const parts = conjuncts(schema);
  if (parts.some(({ value }) => around.includes(value))) return undefined;
  const first = (pick: (part: Part) => unknown): Json | undefined =>
    parts.map(pick).find((value) => value !== undefined) as Json | undefined;
  const given =
    first((part) => part.read("example") ?? part.get("examples").read("0")) ??
    (needed ? first((part) => part.read("const") ?? part.read("default") ?? part.get("enum").read("0")) : undefined);
  if (given !== undefined) return given;

  const inner = (child: Part, isNeeded: boolean): Json | undefined =>
    exampleOf(child, isNeeded, [...around, ...parts.map(({ value }) => value)]);
  if (parts.some((part) => typesOf(part)?.includes("array"))) {
    const item = first((part) => inner(part.get("items"), needed));
    return item === undefined ? undefined : [item];
  }
  const properties = parts.flatMap((part) => part.get("properties").children());
  if (properties.length === 0)
    return first((part) => inner(part.get(part.get("oneOf").exists ? "oneOf" : "anyOf").get("0"), needed));
  // An optional object is left out: following each would walk most of a large document.
  if (!needed) return undefined;

  const required = parts.flatMap((part) => part.get("required").texts());
  const object: JsonObject = {};
  for (const property of properties.filter((one) => !hiddenBy(one, "request"))) {
    const value = inner(property, required.includes(property.key));
    if (value !== undefined) object[property.key] = value;
    else if (required.includes(property.key) && !(property.key in object)) return undefined;
  }
  return Object.keys(object).length > 0 ? object : undefined;
}
