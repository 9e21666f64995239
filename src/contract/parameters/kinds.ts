/** What a schema says about the build of a value, which text does not show by itself. */
import type { Part } from "../part.js";
import { conjuncts, keywordOf, typesOf, variants } from "../schema/keywords.js";
import { compilePattern } from "../schema/patterns.js";

export type Kind = "scalar" | "array" | "object";

function ownKinds(schema: Part): Kind[] {
  const types = typesOf(schema)?.filter((type) => type !== "null");
  if (types) return types.map((type) => (type === "array" || type === "object" ? type : "scalar"));
  if (["properties", "additionalProperties"].some((name) => schema.get(name).exists)) return ["object"];
  if (["items", "prefixItems"].some((name) => schema.get(name).exists)) return ["array"];
  return [];
}

/** Empty if the schema does not say. */
export function kindsOf(schema: Part): Set<Kind> {
  const certain = conjuncts(schema).flatMap(ownKinds);
  return new Set(certain.length > 0 ? certain : variants(schema).flatMap(ownKinds));
}

export function mayBeCollection(schema: Part): boolean {
  return [...kindsOf(schema)].some((kind) => kind !== "scalar");
}

export function propertyNamesOf(schema: Part): string[] {
  const properties = variants(schema).flatMap((one) => one.get("properties").children());
  return [...new Set(properties.map(({ key }) => key))];
}

/** The schemas that may apply to a property, or by its index to an item, of a value of one of `schemas`. */
export function memberSchemas(schemas: Part[], key: string | number): Part[] {
  const members = (one: Part): Part[] => {
    if (typeof key === "number") {
      const items = one.get("items");
      const leading = (Array.isArray(items.value) ? items : keywordOf(one, "prefixItems")).get(String(key));
      return [leading.exists ? leading : Array.isArray(items.value) ? one.get("additionalItems") : items];
    }
    const patterns = one.get("patternProperties").children();
    const own = [one.get("properties").get(key), ...patterns.filter((part) => compilePattern(part.key)?.test(key))];
    return own.some(({ exists }) => exists) ? own : [one.get("additionalProperties")];
  };
  return schemas.flatMap((schema) => variants(schema).flatMap(members)).filter(({ exists }) => exists);
}
