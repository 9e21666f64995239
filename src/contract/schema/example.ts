import type { Json, JsonObject } from "../../util/json.js";
import type { Part } from "../part.js";
import { conjuncts, hiddenBy, typesOf } from "./keywords.js";
import { impliedTag, isNamedSchema, isSameSchema, mappedSchema, tagNameOf } from "./subtypes.js";

/** A schema's example, or one put together from its properties'. Where one is `needed`, a default or an enum will do. */
export function exampleOf(schema: Part, needed: boolean, around: unknown[] = []): Json | undefined {
  const parts = conjuncts(schema);
  if (parts.some(({ value }) => around.includes(value))) return undefined;
  const first = (pick: (part: Part) => unknown): Json | undefined =>
    parts.map(pick).find((value) => value !== undefined) as Json | undefined;
  const given =
    first(ownExample) ??
    (needed ? first((part) => part.read("const") ?? part.read("default") ?? part.get("enum").read("0")) : undefined);
  if (given !== undefined) return given;

  const inner = (child: Part, isNeeded: boolean): Json | undefined =>
    exampleOf(child, isNeeded, [...around, ...parts.map(({ value }) => value)]);
  if (parts.some((part) => typesOf(part)?.includes("array"))) {
    const item = first((part) => inner(part.get("items"), needed));
    return item === undefined ? undefined : [item];
  }
  // An optional object is left out: following each would walk most of a large document.
  const whole = needed ? [...parts, ...parts.flatMap((part) => chosenIn(part, parts))] : [];
  const isWritten = whole.some((part) => ownExample(part) !== undefined);
  const hasOwn = parts.some((part) => part.get("properties").children().length > 0);
  if (hasOwn) return needed ? (compose(whole, inner) ?? compose(parts, inner)) : undefined;
  const tagged = !isWritten && whole.some(tagNameOf) ? compose(whole, inner) : undefined;
  return tagged ?? first((part) => inner(firstAlternative(part), needed));
}

function ownExample(part: Part): unknown {
  return part.read("example") ?? part.get("examples").read("0");
}

function firstAlternative(part: Part): Part {
  return part.get(part.get("oneOf").exists ? "oneOf" : "anyOf").get("0");
}

/** What the first alternative adds to `parts`, unless they are those of an alternative already. */
function chosenIn(part: Part, parts: Part[]): Part[] {
  const isAmong = (one: Part): boolean => parts.some((other) => isSameSchema(one, other));
  if (firstAlternative(part).parent?.children().some(isAmong)) return [];
  return conjuncts(firstAlternative(part)).filter((one) => !parts.some(({ value }) => value === one.value));
}

function compose(parts: Part[], inner: (child: Part, isNeeded: boolean) => Json | undefined): JsonObject | undefined {
  const required = parts.flatMap((part) => part.get("required").texts());
  const properties = parts.flatMap((part) => part.get("properties").children());
  const object: JsonObject = {};
  for (const property of properties.filter((one) => !hiddenBy(one, "request"))) {
    const value = inner(property, required.includes(property.key));
    if (value !== undefined) object[property.key] = value;
  }
  Object.assign(object, ...parts.map((holder) => tagOf(holder, parts, object)));
  const isLacking = (one: Part): boolean =>
    required.includes(one.key) && !Object.hasOwn(object, one.key) && !hiddenBy(one, "request");
  return Object.keys(object).length > 0 && !properties.some(isLacking) ? object : undefined;
}

/** The property by which the holder's discriminator picks the schema that the object was put together from. */
function tagOf(holder: Part, parts: Part[], object: JsonObject): JsonObject {
  const name = tagNameOf(holder);
  if (name === undefined) return {};
  const isNamed = (one: Part): boolean => !one.parent || isNamedSchema(one);
  const subtypes = parts.filter((one) => one.value !== holder.value);
  const entries = holder.get("discriminator").get("mapping").children();
  const mapped = subtypes.flatMap((one) => entries.filter((entry) => isSameSchema(mappedSchema(entry) ?? holder, one)));
  const isListed = parts.some((one) =>
    conjuncts(one.get("properties").get(name)).some((part) => part.get("enum").exists || part.get("const").exists),
  );
  const implied = isListed && Object.hasOwn(object, name) ? [] : subtypes.filter(isNamed).map(impliedTag);
  const tags = [...mapped.map(({ key }) => key), ...implied];
  const [tag] = tags;
  return tag === undefined || tags.includes(String(object[name])) ? {} : { [name]: tag };
}
