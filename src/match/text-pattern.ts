import { asText, isPlaceholder, parseTemplate, type Scope, type TemplatePart } from "../model/template.js";

const ISO_TIME = String.raw`\d{4}-[01]\d-[0-3]\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d(?::?\d\d)?)?)?`;
const HTTP_TIME = String.raw`(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun), \d\d[ -][A-Z][a-z]{2}[ -]\d{4} \d\d:\d\d:\d\d GMT`;

/** What each typed placeholder looks like inside a string, as the source of a regular expression. */
export const SHAPES = {
  "any.uuid": "[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}",
  "any.timestamp": `(?:${ISO_TIME}|${HTTP_TIME})`,
  "any.number": String.raw`-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?`,
} as const;

export type Shape = keyof typeof SHAPES;

const STICKY = new Map(Object.entries(SHAPES).map(([name, source]) => [name, new RegExp(source, "y")]));

function endOfShape(name: string, text: string, start: number): number | undefined {
  const shape = STICKY.get(name);
  if (!shape) return undefined;
  shape.lastIndex = start;
  return shape.test(text) ? shape.lastIndex : undefined;
}

export function hasShape(name: Shape, text: string): boolean {
  return endOfShape(name, text, 0) === text.length;
}

/**
 * Whether `text` is `pattern` with its names filled in. It tracks every position that the parts so far can end at,
 * so the time is linear for each part: a regular expression would backtrack on a long body.
 */
export function matchesText(pattern: string, text: string, scope: Scope): boolean {
  let ends = [0];
  for (const part of parseTemplate(pattern)) {
    ends = advance(part, ends, text, scope);
    if (ends.length === 0) return false;
  }
  return ends.includes(text.length);
}

function advance(part: TemplatePart, starts: number[], text: string, scope: Scope): number[] {
  if (typeof part === "string" || !isPlaceholder(part.name)) {
    const literal = typeof part === "string" ? part : asText(scope(part.name));
    return starts.filter((start) => text.startsWith(literal, start)).map((start) => start + literal.length);
  }
  if (STICKY.has(part.name)) return starts.flatMap((start) => endOfShape(part.name, text, start) ?? []);
  const first = starts.reduce((a, b) => Math.min(a, b));
  return Array.from({ length: text.length - first + 1 }, (_, offset) => first + offset);
}

export function containsText(pattern: string, text: string, scope: Scope): boolean {
  const parts = parseTemplate(pattern);
  const [only] = parts;
  if (parts.length === 1 && typeof only === "string") return text.includes(only);
  let ends = advance({ name: "any.string" }, [0], text, scope);
  for (const part of parts) ends = ends.length > 0 ? advance(part, ends, text, scope) : ends;
  return ends.length > 0;
}
