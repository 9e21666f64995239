import type { Part } from "../part.js";
import { assertionsOf, conjuncts, isNullable, keywordOf, typesOf } from "../schema/keywords.js";

/**
 * One kind of value that a schema allows: a single type, with one alternative taken at each `oneOf` and `anyOf`.
 * However a schema is spread over `$ref` and `allOf`, it gives the same shapes.
 */
export interface Shape {
  /** Unset where any type will do. */
  type?: string;
  /** All of these apply. */
  parts: Part[];
  /** The only values that it allows, as JSON. */
  values?: string[];
  /** Where to point. */
  at: Part;
}

/** Choices multiply. Past this many combinations, the further choices are left whole. */
const MOST_COMBINATIONS = 512;

export function shapesOf(schemas: Part[], at: Part): Shape[] {
  const seen = new Set<unknown>();
  const parts = schemas.flatMap((schema) => conjuncts(schema, seen));
  const shapes = combinations(parts, new Set(), MOST_COMBINATIONS).flatMap((one) => byType(one, at));
  const nullable = [...schemas, ...schemas.map((schema) => schema.resolved())].find(isNullable);
  const allowsNull = shapes.some(({ type }) => type === "null");
  return nullable && !allowsNull ? [...shapes, { type: "null", parts: [], at: nullable }] : shapes;
}

function combinations(parts: Part[], taken: Set<unknown>, room: number): Part[][] {
  const choice = parts
    .flatMap((part) => [keywordOf(part, "oneOf"), keywordOf(part, "anyOf")])
    .find((one) => one.exists && !taken.has(one.value));
  if (!choice || room < 1) return [parts];
  const alternatives = choice.children();
  return alternatives.flatMap((alternative) => {
    const added = conjuncts(alternative, new Set(parts.map(({ value }) => value)));
    return combinations([...parts, ...added], new Set([...taken, choice.value]), room / alternatives.length);
  });
}

function typeOfValue(json: string): string {
  const value: unknown = JSON.parse(json);
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  return Number.isInteger(value) ? "integer" : typeof value;
}

/** Whether every value of type `inner` is of type `outer`. */
export function covers(outer: string | undefined, inner: string | undefined): boolean {
  return outer === undefined || outer === inner || (outer === "number" && inner === "integer");
}

function byType(parts: Part[], fallback: Part): Shape[] {
  if (parts.some(({ value }) => value === false)) return [];
  const [listed, ...otherLists] = parts.flatMap((part) => {
    const own = assertionsOf(part);
    const lists = ["const" in own && [own.const], own.enum].filter(Array.isArray);
    return lists.map((list) => list.map((value) => JSON.stringify(value)));
  });
  const values = listed?.filter((value) => otherLists.every((list) => list.includes(value)));
  const typeLists = parts.map(typesOf).filter((types) => types !== undefined);
  const at = parts.findLast((part) => part.get("type").exists)?.get("type") ?? parts.at(-1) ?? fallback;
  if (typeLists.length === 0 && !values) return [{ parts, at }];

  return [...new Set(typeLists.length > 0 ? typeLists.flat() : values?.map(typeOfValue))]
    .filter((type) => typeLists.every((types) => types.some((outer) => covers(outer, type))))
    .map((type) => ({ type, parts, at, values: values?.filter((value) => covers(type, typeOfValue(value))) }))
    .filter((shape) => shape.values?.length !== 0);
}

/** Each place where the shape sets this keyword. */
export function keyword({ parts }: Shape, name: string): Part[] {
  return parts.map((part) => keywordOf(part, name)).filter(({ exists }) => exists);
}

/** The schemas of each name under `properties` or `patternProperties`. */
export function membersOf(shape: Shape, name: string): Map<string, Part[]> {
  const members = new Map<string, Part[]>();
  for (const member of keyword(shape, name).flatMap((part) => part.children())) {
    members.set(member.key, [...(members.get(member.key) ?? []), member]);
  }
  return members;
}
