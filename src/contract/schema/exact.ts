/**
 * The assertions that Ajv gets wrong. It divides doubles, by which 0.07 is no multiple of 0.01, refuses an empty `enum`,
 * and throws when it compares objects that have a key such as `valueOf`.
 */
import { canonicalNumber, isObject } from "../../util/json.js";
import { shorten } from "../../util/text.js";
import { describeValue } from "./problem.js";

export const EXACT_KEYWORDS = ["enum", "const", "uniqueItems", "multipleOf"];

interface ExactCheck {
  keyword: string;
  holds(data: unknown): boolean;
  /** `must be multiple of 5`. */
  wanted: string;
}

/** The same text for equal values, in whatever order their keys come. */
function identity(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(identity).join()}]`;
  if (!isObject(value)) return typeof value === "string" ? JSON.stringify(value) : String(value);
  const members = Object.entries(value).map(([key, item]) => `${JSON.stringify(key)}:${identity(item)}`);
  return `{${members.sort().join()}}`;
}

function decimal(number: number): [digits: bigint, exponent: number] {
  const [digits = "0", exponent = "0"] = canonicalNumber(number).split("e");
  return [BigInt(digits), Number(exponent)];
}

function isMultiple(number: number, divisor: number): boolean {
  const [[a, ofA], [b, ofB]] = [decimal(number), decimal(divisor)];
  const least = Math.min(ofA, ofB);
  return (a * 10n ** BigInt(ofA - least)) % (b * 10n ** BigInt(ofB - least)) === 0n;
}

function among(keyword: string, values: unknown[], wanted: string): ExactCheck {
  const allowed = new Set(values.map(identity));
  return { keyword, holds: (data) => allowed.has(identity(data)), wanted };
}

/** Throws if one of the keywords has a value that it cannot take. */
export function exactChecks(assertions: Record<string, unknown>): ExactCheck[] {
  const { enum: listed, const: only, uniqueItems = false, multipleOf } = assertions;
  const checks: ExactCheck[] = [];
  if (listed !== undefined) {
    if (!Array.isArray(listed)) throw new Error("enum must be a list");
    checks.push(
      among("enum", listed, `must be one of ${shorten(listed.map(describeValue).join(", "), 200) || "none"}`),
    );
  }
  if (only !== undefined) checks.push(among("const", [only], `must be ${shorten(JSON.stringify(only), 200)}`));
  if (typeof uniqueItems !== "boolean") throw new Error("uniqueItems must be true or false");
  if (uniqueItems) {
    const holds = (data: unknown): boolean => !Array.isArray(data) || new Set(data.map(identity)).size === data.length;
    checks.push({ keyword: "uniqueItems", holds, wanted: "must not have duplicate items" });
  }
  if (multipleOf !== undefined) {
    if (typeof multipleOf !== "number" || !Number.isFinite(multipleOf) || multipleOf <= 0) {
      throw new Error("multipleOf must be a number above 0");
    }
    const holds = (data: unknown): boolean => typeof data !== "number" || isMultiple(data, multipleOf);
    checks.push({ keyword: "multipleOf", holds, wanted: `must be multiple of ${multipleOf}` });
  }
  return checks;
}
