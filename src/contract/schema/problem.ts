import type { JsonPath } from "../../util/json.js";
import type { Part } from "../part.js";

/** One way in which a value breaks a schema. */
export interface Problem {
  /** Leads to the field from the root of the value. */
  path: JsonPath;
  /** What follows the field's name: `is missing, but it is required`. */
  text: string;
  /** The keyword that it breaks. */
  at: Part;
  warning?: boolean;
  next?: string;
  /** A warning that the keyword was not checked, whatever the value. */
  unchecked?: boolean;
}

export function unchecked(path: JsonPath, at: Part, text: string, next?: string): Problem {
  return { path, at, text, next, warning: true, unchecked: true };
}

export function fails(problems: { warning?: boolean }[]): boolean {
  return problems.some(({ warning }) => !warning);
}

export function describeValue(data: unknown): string {
  if (Array.isArray(data)) return "an array";
  if (typeof data === "object" && data !== null) return "an object";
  if (typeof data === "number") return String(data);
  // Part of a secret would get past the redactor, so a long string is left out and never cut.
  return typeof data === "string" && data.length > 80 ? `a string of ${data.length} characters` : JSON.stringify(data);
}
