/** Text has no types. `1` is a number or a string by what the schema wants. */
import type { Part } from "../part.js";
import { type Direction, typesOf, variants } from "../schema/keywords.js";
import { fails, type Problem } from "../schema/problem.js";
import { validate } from "../schema/validate.js";
import { kindsOf, memberSchemas } from "./kinds.js";
import { delimiterOf, styleOf } from "./style.js";

/** A value that has been taken apart and decoded, and whose leaves are still text. */
export type Reading = string | Reading[] | Map<string, Reading>;

export function readJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function literal(text: string): unknown {
  if (/^-?\d+(\.\d+)?(e[+-]?\d+)?$/i.test(text)) return Number.isFinite(Number(text)) ? Number(text) : text;
  const value = /^([[{]|(true|false|null)$)/.test(text) ? readJson(text) : undefined;
  return value === undefined ? text : value;
}

const OF_NUMBERS = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"];
const OF_STRINGS = ["minLength", "maxLength", "pattern"];

function typedLeaf(text: string, schemas: Part[], direction: Direction): unknown {
  const value = literal(text);
  if (value === text || schemas.length === 0) return text;
  const parts = schemas.flatMap((schema) => variants(schema));
  const types = parts.flatMap((one) => typesOf(one) ?? []);
  // With no type to go by, a value would slip past its bounds by being taken for the other type.
  const has = (names: string[]): boolean => parts.some((one) => names.some((name) => one.get(name).exists));
  if (types.length === 0 && has(OF_NUMBERS) !== has(OF_STRINGS)) return has(OF_NUMBERS) ? value : text;
  const fits = (one: unknown): boolean => schemas.some((schema) => !fails(validate(schema, one, direction)));
  const [likely, other] = types.includes("string") ? [text, value] : [value, text];
  return fits(likely) || !fits(other) ? likely : other;
}

/** The reading as a value, with each leaf of the type that one of the schemas wants. */
export function typed(reading: Reading, schemas: Part[], direction: Direction): unknown {
  const kinds = new Set(schemas.flatMap((schema) => [...kindsOf(schema)]));
  const list = (items: Reading[]): unknown[] =>
    items.map((item, index) => typed(item, memberSchemas(schemas, index), direction));
  if (Array.isArray(reading)) return list(reading);
  if (typeof reading !== "string") {
    // `a[0]=x&a[1]=y`
    if (kinds.has("array") && [...reading.keys()].every((key) => /^\d+$/.test(key))) return list([...reading.values()]);
    return Object.fromEntries(
      [...reading].map(([key, item]) => [key, typed(item, memberSchemas(schemas, key), direction)]),
    );
  }
  const [first] = schemas;
  if (!first || kinds.size > 1 || !kinds.has("array") || Array.isArray(readJson(reading))) {
    return typedLeaf(reading, schemas, direction);
  }
  // A list inside another value. Only 2.0 says what stands between its items.
  return list(first.document.version === "2.0" ? reading.split(delimiterOf(styleOf(first, "query"))) : [reading]);
}

/** The value of the first reading that fits the schema, or else of the first of all. */
export function interpret(
  readings: Reading[],
  schema: Part,
  direction: Direction,
): { value: unknown; problems: Problem[] } {
  const outcomes = readings.map((reading) => {
    const value = typed(reading, [schema], direction);
    return { value, problems: validate(schema, value, direction) };
  });
  return outcomes.find(({ problems }) => !fails(problems)) ?? outcomes[0] ?? { value: undefined, problems: [] };
}
