/** Which schema a discriminator means by each value of its property, the *tag*. */
import type { Part } from "../part.js";
import { conjuncts, keywordOf } from "./keywords.js";

/** The name of the property that holds the tag. In 2.0, that is all there is to a discriminator. */
export function tagNameOf(schema: Part): string | undefined {
  const discriminator = schema.get("discriminator");
  return discriminator.text ?? discriminator.get("propertyName").text;
}

/** Whether the schema has a discriminator and no alternatives, so that its subtypes are those which take it in. */
export function isParent(schema: Part): boolean {
  return tagNameOf(schema) !== undefined && !keywordOf(schema, "oneOf").exists && !keywordOf(schema, "anyOf").exists;
}

/** Whether the schema is listed under a name of its own, by which others refer to it. */
export function isNamedSchema({ parent }: Part): boolean {
  return ["schemas", "definitions", "$defs"].includes(parent?.key ?? "");
}

function componentsOf({ document: { root, version } }: Part): Part {
  return (version === "2.0" ? root.get("definitions") : root.get("components").resolved().get("schemas")).resolved();
}

/** What an entry of a `mapping` leads to. It is the name of a component, or else a reference. */
export function mappedSchema(entry: Part): Part | undefined {
  if (entry.text === undefined) return undefined;
  const component = componentsOf(entry).get(entry.text);
  return component.exists ? component : entry.document.find(entry);
}

export function isSameSchema(a: Part, b: Part): boolean {
  return a.resolved().value === b.resolved().value;
}

export function takesIn(schema: Part, parent: Part): boolean {
  return conjuncts(schema).some((one) => isSameSchema(one, parent));
}

/** The tag of a schema that no `mapping` names: its own name, or that of its file. */
export function impliedTag(schema: Part): string {
  const own = schema.read("x-discriminator-value") ?? schema.read("x-ms-discriminator-value");
  return String(own ?? (schema.parent ? schema.key : schema.source.file.replace(/^.*\/|\.\w+$/g, "")));
}

/** The alternative that a tag stands for by its name. */
export function namedAlternative(alternatives: Part[], tag: string): Part | undefined {
  return alternatives.find((one) => {
    const target = one.target();
    const component = componentsOf(one).get(tag);
    return target && (impliedTag(target) === tag || (component.exists && isSameSchema(component, one)));
  });
}

const byParent = new WeakMap<object, Map<string, Part>>();

/** By their tags: what the `mapping` names, the parent itself, and the schemas that take it in. */
export function subtypesOf(parent: Part): Map<string, Part> {
  const known = byParent.get(Object(parent.value));
  if (known) return known;
  const neighbours = isNamedSchema(parent) ? parent.parent : undefined;
  const components = componentsOf(parent);
  const named = [
    ...(neighbours?.value === components.value ? [] : (neighbours?.children() ?? [])),
    ...components.children(),
  ];
  const heirs = named.filter((one) => inherits(one, parent));
  const subtypes = new Map([parent, ...heirs].map((one) => [impliedTag(one), one]));
  for (const entry of parent.get("discriminator").get("mapping").children()) {
    const schema = mappedSchema(entry);
    if (schema) subtypes.set(entry.key, schema);
  }
  byParent.set(Object(parent.value), subtypes);
  return subtypes;
}

/** A neighbour in another file may be one that nothing refers to, so its references were never checked. */
function inherits(schema: Part, parent: Part, seen = new Set<unknown>()): boolean {
  if (schema.value === parent.value) return true;
  if (seen.has(schema.value)) return false;
  seen.add(schema.value);
  const reference = schema.get("$ref");
  const target = reference.text === undefined ? undefined : schema.document.find(reference);
  return [...(target ? [target] : []), ...schema.get("allOf").children()].some((one) => inherits(one, parent, seen));
}
