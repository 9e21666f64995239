/** Parameters, headers and form fields arrive as text. Each is accepted if any fair reading of it fits its schema. */
import { type Breach, toBreaches } from "./breach.js";
import { describeField, type Field } from "./operation.js";
import type { Part } from "./part.js";
import { conjuncts, type Direction, typesOf } from "./schema/keywords.js";
import { fails } from "./schema/problem.js";
import { validate } from "./schema/validate.js";

const SEPARATORS: Record<string, string> = { spaceDelimited: " ", ssv: " ", pipeDelimited: "|", pipes: "|", tsv: "\t" };

function hasType(schema: Part, type: string): boolean {
  return conjuncts(schema).some((one) => typesOf(one)?.includes(type));
}

function literal(text: string): unknown {
  if (/^-?\d+(\.\d+)?(e[+-]?\d+)?$/i.test(text)) return Number(text);
  try {
    return text.startsWith('"') ? text : JSON.parse(text);
  } catch {
    return text;
  }
}

/** The value that the texts stand for: the first reading that fits, or else the one that the schema's type suggests. */
export function interpret(texts: string[], schema: Part, direction: Direction, separator = ","): unknown {
  const items = texts.length === 1 ? texts.flatMap((text) => text.split(separator).map((item) => item.trim())) : texts;
  const lists = [items.map(literal), items, texts];
  const scalars = texts.length === 1 ? [literal(texts[0] ?? ""), texts[0]] : [];
  const readings = hasType(schema, "array") ? [...lists, ...scalars] : [...scalars, ...lists];
  const fitting = readings.findIndex((reading) => !fails(validate(schema, reading, direction)));
  if (fitting >= 0) return readings[fitting];
  return readings[hasType(schema, "string") && scalars.length > 0 ? 1 : 0];
}

export function checkField(field: Field, texts: string[], direction: Direction): Breach[] {
  const { part, schema } = field;
  const style = String(part.read("style") ?? part.read("collectionFormat"));
  // These spread over several names or carry marks of their own, and are left unchecked.
  const spread = hasType(schema, "object") && !part.get("content").exists;
  if (spread || style === "matrix" || style === "label") return [];
  if (texts.length === 0) {
    const text = `${describeField(field)} is missing, but it is required`;
    return field.required ? [{ text, at: part.get("required") }] : [];
  }
  if (texts.join("") === "" && part.read("allowEmptyValue") === true) return [];

  const values = hasType(schema, "array") ? [texts] : texts.map((text) => [text]);
  const problems = values.flatMap((value) =>
    validate(schema, interpret(value, schema, direction, SEPARATORS[style]), direction),
  );
  return toBreaches(problems, (path) => describeField(field) + path.slice(1));
}
