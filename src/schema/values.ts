/** The values that both file formats share. A message here completes the sentence `"key" …`. */
import * as z from "zod";
import { DURATION, parseDuration } from "../util/duration.js";
import { ExactNumber, type Json } from "../util/json.js";

/** A mapping that refuses unknown keys. Its message lists the known ones, for `validate` to suggest from. */
export function mapping<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, { error: Object.keys(shape).join(" ") });
}

/** One value or a list of them, read as a list. */
export function oneOrMore<Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> {
  return z
    .union([item, z.array(item)], "must be one value or a list of them")
    .transform((value) => (Array.isArray(value) ? value : [value]) as z.output<Item>[]);
}

/** A key with nothing after it, as when its entries are commented out, is the same as no key. */
export function orEmpty<Value>(schema: z.ZodType<Value>, empty: NoInfer<Value>): z.ZodType<Value> {
  return schema.nullish().transform((value) => value ?? empty);
}

/** A whole number in the range, with or without quotes round it. */
export function wholeNumber(min: number, max: number): z.ZodType<number> {
  const error = `must be a whole number from ${min} to ${max}`;
  const fits = (number: number): boolean => Number.isInteger(number) && number >= min && number <= max;
  return z
    .union([z.number(), z.string().regex(/^ *\d+ *$/, error)], error)
    .transform(Number)
    .refine(fits, error);
}

export const words = z.string().regex(/\S/, "must not be empty");

/** Text, which YAML may have read as something else. Read it with `readScalar`. */
export const scalar = z.union(
  [z.string(), z.number(), z.boolean(), z.instanceof(ExactNumber)],
  "must be text or a number",
);

export const json = z.custom<Json>();

export const flag = z
  .union([z.boolean(), z.string().regex(/^(true|false)$/i, "must be true or false")], "must be true or false")
  .transform((value) => String(value).toLowerCase() === "true");

const NEEDS_UNIT = "must be a duration with a unit, such as 500ms, 3s or 2m";

/** Node's timers overflow a little after 24 days. */
export const duration = z
  .string(NEEDS_UNIT)
  .regex(DURATION, NEEDS_UNIT)
  .transform((text) => parseDuration(text) ?? 0)
  .refine((ms) => ms >= 1 && ms <= 24 * 3_600_000, "must be from 1ms to 24h");

export const status = wholeNumber(100, 599);

export const variableName = z.string().regex(/^[A-Za-z_]\w*$/, "must be made of letters, digits and underscores");

export const headerName = z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/, "is not a valid header name");

export const headers = z.record(headerName, scalar);

export const requestLine = z
  .string()
  .regex(/^\s*[A-Za-z-]+\s+(\/|\$\{\{).*$/, "must be a method and a path, such as GET /health");

export function splitRequestLine(line: string): { method: string; path: string } {
  const [, method = "", path = ""] = /^\s*(\S+)\s+(.*?)\s*$/.exec(line) ?? [];
  return { method: method.toUpperCase(), path };
}

export const version = z
  .union([z.number(), z.string()], "must be 1")
  .refine((value) => Number(value) === 1, "must be 1; a higher one needs a newer firedrill")
  .optional()
  .describe("The version of this format: 1.");
