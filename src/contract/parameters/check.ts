/** Holds parameters and headers against their schemas. */
import { type HeaderList, headerValues } from "../../util/http.js";
import { type Breach, toBreaches } from "../breach.js";
import { describeField, type Field } from "../fields.js";
import { isJsonType } from "../media.js";
import { misplacedSchema } from "../misplaced.js";
import type { Direction } from "../schema/keywords.js";
import { fails, type Problem, unchecked } from "../schema/problem.js";
import { validate } from "../schema/validate.js";
import { interpret, readJson } from "./interpret.js";
import { kindsOf, mayBeCollection, memberSchemas } from "./kinds.js";
import { pairsOf, readMembers } from "./pairs.js";
import { readText, type Sent, type Wanted } from "./read.js";
import { describeStyle, isKnown } from "./style.js";

export interface Judged {
  /** Unset where it cannot be told. */
  value?: unknown;
  problems: Problem[];
}

export function judge(
  readings: Sent[number],
  { part, schema, style, content }: Pick<Field, "part" | "schema" | "style" | "content">,
  direction: Direction,
): Judged {
  const [first] = readings;
  if (content && typeof first === "string" && isJsonType(content.type)) {
    const value = readJson(first);
    const problems = value === undefined ? [{ path: [], at: content.part, text: "is not JSON" }] : [];
    return { value, problems: value === undefined ? problems : validate(schema, value, direction) };
  }
  if (content ? mayBeCollection(schema) : !isKnown(style)) {
    const how = content ? content.type : `the style ${style.name}`;
    return { problems: [unchecked([], part, `is written as ${how}, which is not checked`)] };
  }
  if (first === undefined) {
    const next = "Send it that way, or set the style and explode that the service reads.";
    return { problems: [{ path: [], at: part.get("style"), text: `is not written in ${describeStyle(style)}`, next }] };
  }
  const { value, problems } = interpret(readings, schema, direction);
  if (!fails(problems) || !Array.isArray(value)) return { value, problems };

  const items = memberSchemas([schema], 0).flatMap((one) => [...kindsOf(one)]);
  const isNested = items.length > 0 && !items.includes("scalar") && schema.document.version !== "2.0";
  if (isNested && Array.isArray(first) && first.every((item) => typeof item === "string" && !/^[[{]/.test(item))) {
    return {
      problems: [unchecked([], part, "is a list of lists or objects in no form that is known, and is not checked")],
    };
  }
  const isJoined = style.explode && value.length === 1 && String(value[0]).includes(",");
  const next = isJoined ? "Repeat the name for each item, or set explode: false to allow commas." : undefined;
  return { value, problems: problems.map((problem) => ({ next, ...problem })) };
}

/** Whether it is an object that is sent under its properties' names, and not under its own. */
export function isSpread({ style, schema }: Field): boolean {
  return style.name === "form" && style.explode && kindsOf(schema).has("object");
}

export function checkField(field: Field, sent: Sent, direction: Direction): Breach[] {
  const { part, schema, required } = field;
  const name = (path: string): string => describeField(field) + path.slice(1);
  if (sent.length === 0) {
    if (!required) return [];
    // An object that is spread leaves no trace when it is empty.
    if (!field.content && isSpread(field)) return toBreaches(validate(schema, {}, direction), name);
    return [{ text: `${describeField(field)} is missing, but it is required`, at: part.get("required") }];
  }
  const isEmpty = (readings: Sent[number]): boolean => readings.some((one) => String(one) === "");
  const given = part.read("allowEmptyValue") === true ? sent.filter((readings) => !isEmpty(readings)) : sent;
  const problems = given.flatMap((readings) => judge(readings, field, direction).problems);
  return [
    ...toBreaches(problems, name),
    ...(schema.exists ? [] : misplacedSchema(part, "field", describeField(field))),
  ];
}

/** With `content`, the text is whole, whatever its schema. */
export function wantedFor(field: Field, decode: Wanted["decode"]): Wanted {
  const { name, style, schema, content, part } = field;
  return { name, decode, style, schema: content ? part.without("schema") : schema };
}

export function checkHeader(field: Field, headers: HeaderList, direction: Direction): Breach[] {
  const lines = headerValues(headers, field.name);
  const wanted = wantedFor(field, (text) => text.trim());
  const kinds = kindsOf(wanted.schema);
  if (lines.length === 0 || !(kinds.has("array") || kinds.has("object"))) {
    return checkField(
      field,
      lines.map((line) => [line]),
      direction,
    );
  }
  // Lines of one name make one list, but the commas of a cookie are its own.
  if (field.name !== "set-cookie") return checkField(field, readText(lines.join(), wanted), direction);
  const cookies = readMembers(
    lines.flatMap((line) => pairsOf(line, "\n", wanted.decode)),
    wanted.decode,
  );
  return checkField(field, [[kinds.has("array") ? lines : cookies]], direction);
}
