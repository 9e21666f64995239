/** Ajv judges the keywords that need no further schema. Few distinct sets of them exist, so little is compiled. */
import type { ErrorObject, ValidateFunction } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import { messageOf } from "../../core/errors.js";
import type { JsonPath } from "../../util/json.js";
import type { Part } from "../part.js";
import { dialectOf } from "./dialect-of.js";
import { EXACT_KEYWORDS, exactChecks } from "./exact.js";
import { FORMATS } from "./formats.js";
import { assertionsOf, describeType, keywordOf, typesOf } from "./keywords.js";
import { compilePattern } from "./patterns.js";
import { describeValue, type Problem } from "./problem.js";

const ajv = new Ajv2020({
  allErrors: true,
  strict: false,
  meta: false,
  validateSchema: false,
  logger: false,
  ownProperties: true,
  formats: FORMATS,
  code: { optimize: false, regExp: Object.assign((text: string) => compilePattern(text) ?? /(?:)/, { code: "" }) },
});

for (const keyword of EXACT_KEYWORDS) ajv.removeKeyword(keyword);

interface Compiled {
  validate: ValidateFunction;
  exact: ReturnType<typeof exactChecks>;
}

const bySchema = new WeakMap<object, Compiled>();
const byAssertions = new Map<string, Compiled>();

function compile(schema: Part, assertions: Record<string, unknown>): Compiled {
  try {
    const key = JSON.stringify(assertions);
    const compiled = byAssertions.get(key) ?? { validate: ajv.compile(assertions), exact: exactChecks(assertions) };
    byAssertions.set(key, compiled);
    return compiled;
  } catch (error) {
    throw schema.error(`This schema is not valid: ${messageOf(error)}.`);
  }
}

/** Holds `data` against the schema's own type, bounds, pattern, format, `enum` and `required`. */
export function checkAssertions(schema: Part, data: unknown, path: JsonPath): Problem[] {
  const key = Object(schema.value);
  const compiled = bySchema.get(key) ?? compile(schema, assertionsOf(schema));
  bySchema.set(key, compiled);
  const { validate, exact } = compiled;
  const errors = validate(data) ? [] : (validate.errors ?? []);
  const wrongType = errors.find(({ keyword }) => keyword === "type");
  if (wrongType) return [explain(wrongType, schema, data, path)];
  const problems = errors.map((error) => explain(error, schema, data, path));
  for (const { keyword, holds, wanted } of exact) {
    if (!holds(data))
      problems.push({ path, at: schema.get(keyword), text: `is ${describeValue(data)}, but ${wanted}` });
  }
  const checkFormat = dialectOf(schema).assertsFormat ? checkIntegerAsText : checkAdvisoryFormat;
  return [...problems, ...checkFormat(schema, data, path)];
}

/** `{ type: string, format: int64 }` is how a number that no double holds is sent. Ajv passes over it. */
function checkIntegerAsText(schema: Part, data: unknown, path: JsonPath): Problem[] {
  const format = schema.read("format");
  if (typeof data !== "string" || (format !== "int64" && format !== "uint64")) return [];
  if (!keywordOf(schema, "format").exists || !typesOf(schema)?.includes("string")) return [];
  const within = format === "int64" ? BigInt.asIntN : BigInt.asUintN;
  if (/^-?\d+$/.test(data) && within(64, BigInt(data)) === BigInt(data)) return [];
  return [{ path, at: schema.get("format"), text: `is ${describeValue(data)}, but must have the format ${format}` }];
}

function checkAdvisoryFormat(schema: Part, data: unknown, path: JsonPath): Problem[] {
  const at = keywordOf(schema, "format");
  if (!at.exists || compile(schema, { format: at.value }).validate(data)) return [];
  const text = `does not have the format ${at.value}, which ${dialectOf(schema).name} does not enforce`;
  return [{ path, at, text, warning: true }];
}

function explain({ keyword, params, message }: ErrorObject, schema: Part, data: unknown, path: JsonPath): Problem {
  const at = schema.get(keyword);
  const but = (wanted: string): Problem => ({ path, at, text: `is ${describeValue(data)}, but ${wanted}` });
  switch (keyword) {
    case "required": {
      const name: string = params.missingProperty;
      const entry = at.children().find(({ value }) => String(value) === name);
      return { path: [...path, name], at: entry ?? at, text: "is missing, but it is required" };
    }
    case "type":
      return but(`must be ${[params.type].flat().map(describeType).join(" or ")}`);
    case "format":
      return but(`must have the format ${params.format}`);
    default:
      return but(message?.replace("NOT", "not") ?? `breaks ${keyword}`);
  }
}
