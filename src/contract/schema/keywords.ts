/** What a schema's keywords mean in each version of OpenAPI. */
import { isObject } from "../../util/json.js";
import type { Part } from "../part.js";
import { dialectOf } from "./dialect-of.js";
import { DRAFT_3 } from "./dialects.js";

/** The keyword, which is absent in a dialect that lacks it. */
export function keywordOf(schema: Part, name: string): Part {
  const part = schema.get(name);
  return !part.exists || dialectOf(schema).keywords.has(name) ? part : schema.without(name);
}

/** Before 3.1, and in the drafts up to 7, whatever stands beside a `$ref` is ignored. */
export function isBareReference(schema: Part): boolean {
  return typeof schema.read("$ref") === "string" && dialectOf(schema).refStandsAlone;
}

export function isNullable(schema: Part): boolean {
  return schema.document.version !== "3.1" && (schema.read("nullable") ?? schema.read("x-nullable")) === true;
}

/** The schema and all that it takes in through `$ref` and `allOf`: a value must satisfy every one. */
export function conjuncts(schema: Part, seen = new Set<unknown>()): Part[] {
  if (!schema.exists || seen.has(schema.value)) return [];
  seen.add(schema.value);
  const target = schema.target();
  const referred = target ? conjuncts(target, seen) : [];
  if (isBareReference(schema)) return referred;
  const members = keywordOf(schema, "allOf").children();
  return [schema, ...referred, ...members.flatMap((member) => conjuncts(member, seen))];
}

/** The schema's conjuncts and those of its alternatives: all that may have a say about a value. */
export function variants(schema: Part, seen = new Set<unknown>()): Part[] {
  return conjuncts(schema, seen).flatMap((part) => {
    const alternatives = ["oneOf", "anyOf"].flatMap((name) => keywordOf(part, name).children());
    return [part, ...alternatives.flatMap((one) => variants(one, seen))];
  });
}

/** Draft 3 lets `type` hold schemas and `any`. */
export function hasUnionType(schema: Part): boolean {
  const isOdd = (one: unknown): boolean => one === "any" || isObject(one);
  return dialectOf(schema) === DRAFT_3 && [schema.read("type")].flat().some(isOdd);
}

/** The types that the schema itself names, if it names any. */
export function typesOf(schema: Part): string[] | undefined {
  const type = keywordOf(schema, "type");
  // An unquoted `null` in a list of types is meant as the name.
  const types = type.text ? [type.text] : type.texts();
  if (types.length === 0 || types.includes("file") || hasUnionType(schema)) return undefined;
  return [...new Set(isNullable(schema) ? [...types, "null"] : types)];
}

export function describeType(type: string): string {
  return type === "null" ? type : `${/^[aeiou]/.test(type) ? "an" : "a"} ${type}`;
}

export type Direction = "request" | "response";

/** The keyword that keeps a property out of messages in this direction. */
export function hiddenBy(property: Part, direction: Direction): Part | undefined {
  return [property, ...conjuncts(property)]
    .map((part) => part.get(direction === "request" ? "readOnly" : "writeOnly"))
    .find(({ value }) => value === true);
}

const ASSERTIONS = [
  ...["enum", "const", "format", "pattern", "minLength", "maxLength", "multipleOf"],
  ...["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"],
  ...["minItems", "maxItems", "uniqueItems", "required", "minProperties", "maxProperties"],
];

/** The keywords that judge a value with no further schema, spelled as in JSON Schema 2020-12. */
export function assertionsOf(schema: Part): Record<string, unknown> {
  if (!isObject(schema.value)) return {};
  const { keywords, assertsFormat } = dialectOf(schema);
  const own: Record<string, unknown> = Object.fromEntries(
    Object.entries(schema.value).filter(
      ([key, value]) => ASSERTIONS.includes(key) && keywords.has(key) && (value !== null || key === "const"),
    ),
  );
  if (!assertsFormat) delete own.format;
  const divisor = keywordOf(schema, "divisibleBy");
  if (divisor.exists) own.multipleOf = divisor.value;
  const types = typesOf(schema);
  if (types) own.type = types;
  // A 2.0 parameter's `required` is a boolean, and is not about properties.
  if (Array.isArray(own.required)) own.required = own.required.map(String);
  else delete own.required;
  for (const [bound, exclusive] of [
    ["minimum", "exclusiveMinimum"],
    ["maximum", "exclusiveMaximum"],
  ] as const) {
    if (typeof own[exclusive] !== "boolean") continue;
    if (own[exclusive] && bound in own) own[exclusive] = own[bound];
    delete own[own[exclusive] === own[bound] ? bound : exclusive];
  }
  return own;
}
