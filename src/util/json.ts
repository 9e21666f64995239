/** A JSON number that a double would round, kept as its digits. */
export class ExactNumber {
  constructor(readonly digits: string) {}

  toString(): string {
    return this.digits;
  }
}

export type Json = null | boolean | number | string | ExactNumber | Json[] | JsonObject;

export interface JsonObject {
  [key: string]: Json;
}

/** The keys and indexes that lead from the root of a value to a part of it. */
export type JsonPath = (string | number)[];

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof ExactNumber);
}

export function isNumber(value: unknown): value is number | ExactNumber {
  return typeof value === "number" || value instanceof ExactNumber;
}

/** An own member only, so that a key such as `constructor` is missing unless it was sent. */
export function member(object: JsonObject, key: string): Json | undefined {
  return Object.hasOwn(object, key) ? object[key] : undefined;
}

/** One spelling for each numeric value: `1.10`, `1.1` and `11e-1` all give `11e-1`. */
export function canonicalNumber(number: number | ExactNumber | string): string {
  const [, sign = "", whole = "", fraction = "", exponent = "0"] =
    /^\+?(-?)(\d*)\.?(\d*)(?:e(.+))?$/i.exec(String(number)) ?? [];
  const digits = (whole + fraction).replace(/^0+/, "");
  let end = digits.length;
  while (digits[end - 1] === "0") end--;
  if (end === 0) return "0";
  return `${sign}${digits.slice(0, end)}e${Number(exponent) - fraction.length + digits.length - end}`;
}

/** Reads a decimal literal without losing a digit. */
export function toNumber(literal: string): number | ExactNumber {
  const double = Number(literal);
  return Number.isFinite(double) && canonicalNumber(double) === canonicalNumber(literal)
    ? double
    : new ExactNumber(literal);
}

export function typeOf(value: Json): string {
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  return isNumber(value) ? "number" : typeof value;
}

/** Deep equality, in which the order of keys and the spelling of numbers do not count. */
export function equalJson(a: Json, b: Json | undefined): boolean {
  if (b === undefined || typeOf(a) !== typeOf(b)) return false;
  if (isNumber(a) && isNumber(b)) return a === b || canonicalNumber(a) === canonicalNumber(b);
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, i) => equalJson(item, b[i]));
  if (!isObject(a) || !isObject(b)) return a === b;
  const entries = Object.entries(a);
  return entries.length === Object.keys(b).length && entries.every(([key, item]) => equalJson(item, member(b, key)));
}

/** Rebuilds a value, replacing each scalar by what `change` returns for it. */
export function mapLeaves(value: Json, change: (leaf: Json, path: JsonPath) => Json, path: JsonPath = []): Json {
  if (Array.isArray(value)) return value.map((item, index) => mapLeaves(item, change, [...path, index]));
  if (!isObject(value)) return change(value, path);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapLeaves(item, change, [...path, key])]));
}

/** Rebuilds a value, replacing each key at any depth by what `change` returns for it. */
export function mapKeys(json: Json, change: (key: string) => string): Json {
  if (Array.isArray(json)) return json.map((item) => mapKeys(item, change));
  if (!isObject(json)) return json;
  return Object.fromEntries(Object.entries(json).map(([key, item]) => [change(key), mapKeys(item, change)]));
}

/** Every scalar in a value, with where it is. */
export function leavesOf(value: Json, path: JsonPath = []): { leaf: Json; path: JsonPath }[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => leavesOf(item, [...path, index]));
  if (!isObject(value)) return [{ leaf: value, path }];
  return Object.entries(value).flatMap(([key, item]) => leavesOf(item, [...path, key]));
}

/** The nearest key above the end of a path: `tags` for `$.tags[0]`, and nothing for the root. */
export function keyOf(path: JsonPath): string {
  return path.findLast((step) => typeof step === "string") ?? "";
}

/** The value with doubles only, for libraries that know no `ExactNumber`. It is no copy if it has none. */
export function withDoubles(value: Json): Json {
  if (!holdsExactNumber(value)) return value;
  return mapLeaves(value, (leaf) => (leaf instanceof ExactNumber ? Number(leaf.digits) : leaf));
}

function holdsExactNumber(value: Json): boolean {
  if (typeof value !== "object" || value === null) return false;
  return value instanceof ExactNumber || (Array.isArray(value) ? value : Object.values(value)).some(holdsExactNumber);
}

/** `JSON.stringify`, with every digit of an `ExactNumber` kept. */
export function stringifyJson(value: Json): string {
  if (value instanceof ExactNumber) return value.digits;
  if (Array.isArray(value)) return `[${value.map(stringifyJson).join(",")}]`;
  if (!isObject(value)) return JSON.stringify(value);
  const members = Object.entries(value).map(([key, item]) => `${JSON.stringify(key)}:${stringifyJson(item)}`);
  return `{${members.join(",")}}`;
}

/** The path in JSONPath notation: `$.items[0].sku`. */
export function describePath(path: JsonPath): string {
  const part = (key: string | number): string =>
    typeof key === "string" && /^[A-Za-z_]\w*$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
  return `$${path.map(part).join("")}`;
}
