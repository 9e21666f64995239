import { asText, isPlaceholder, parseTemplate, renderText, type Scope, type TemplatePart } from "../core/template.js";
import { DATE_SHAPES } from "./noise/dates/shapes.js";

const DATE = String.raw`\d{4}-[01]\d-[0-3]\d`;
const TIME = String.raw`[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?`;
const ZONE = String.raw`(?:Z|[+-]\d\d(?::?\d\d)?)`;
const HTTP_TIME = String.raw`(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun), \d\d[ -][A-Z][a-z]{2}[ -]\d{4} \d\d:\d\d:\d\d GMT`;

/** What each typed placeholder looks like inside a string, as the source of a regular expression. */
export const SHAPES = {
  "any.uuid": "[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}",
  "any.timestamp": `(?:${DATE}(?:${TIME}${ZONE}?)?|${HTTP_TIME})`,
  "any.instant": DATE + TIME + ZONE,
  "any.number": String.raw`-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?`,
  ...DATE_SHAPES,
} as const;

export type Shape = keyof typeof SHAPES;

const STICKY = new Map(Object.entries(SHAPES).map(([name, source]) => [name, new RegExp(source, "y")]));
const WHOLE = new Map(Object.entries(SHAPES).map(([name, source]) => [name, new RegExp(`^(?:${source})$`)]));

export function hasShape(name: Shape, text: string): boolean {
  return WHOLE.get(name)?.test(text) ?? false;
}

/** Where a shape that begins at `start` can end: `1.5` holds the number 1 too, but 15 does not. */
function endsOfShape(name: Shape, text: string, start: number): number[] {
  const shape = STICKY.get(name) as RegExp;
  shape.lastIndex = start;
  const [longest] = shape.exec(text) ?? [];
  if (longest === undefined) return [];
  const lengths = [...longest.matchAll(/\D|$/g)].map(({ index }) => index);
  return lengths.filter((length) => hasShape(name, longest.slice(0, length))).map((length) => start + length);
}

function isShape(name: string): name is Shape {
  return Object.hasOwn(SHAPES, name);
}

/**
 * Whether `text` is `pattern` with its names filled in. It tracks every position that the parts so far can end at,
 * so the time is linear for each part: a regular expression would backtrack on a long body.
 */
export function matchesText(pattern: string, text: string, scope: Scope): boolean {
  const ends = endsOf(parseTemplate(pattern), text, scope);
  return !Array.isArray(ends) || ends.includes(text.length);
}

/** Whether some stretch of `text` matches `pattern`. */
export function containsText(pattern: string, text: string, scope: Scope): boolean {
  const parts = parseTemplate(pattern);
  const isLiteral = parts.every((part) => typeof part === "string" || !isPlaceholder(part.name));
  if (isLiteral) return text.includes(renderText(pattern, scope));
  return !isNone(endsOf([{ name: "any.string" }, ...parts], text, scope));
}

/** The positions at which the parts so far can end: those listed, or after free text all from one on. */
type Ends = number[] | { from: number };

function endsOf(parts: TemplatePart[], text: string, scope: Scope): Ends {
  const follow = (stretch: TemplatePart[], starts: Ends): Ends =>
    stretch.reduce<Ends>((ends, part) => (isNone(ends) ? ends : advance(part, ends, text, scope)), starts);
  let [ends, start]: [Ends, number] = [[0], 0];
  for (const [index, part] of parts.entries()) {
    if (typeof part === "string" || !isPlaceholder(part.name) || isShape(part.name)) continue;
    const stretch = parts.slice(start, index + 1);
    ends = Array.isArray(ends) ? follow(stretch, ends) : earliest(ends.from, text, (starts) => follow(stretch, starts));
    start = index + 1;
  }
  return follow(parts.slice(start), ends);
}

/** Between two free texts only the first end counts, so a page with many is not searched to its end for each. */
function earliest(from: number, text: string, follow: (starts: Ends) => Ends): Ends {
  for (let reach = 32; reach < 4096; reach *= 4) {
    const ends = follow(Array.from({ length: Math.min(reach, text.length + 1 - from) }, (_, offset) => from + offset));
    if (!Array.isArray(ends) && ends.from <= from + reach) return ends;
  }
  return follow({ from });
}

function isNone(ends: Ends): boolean {
  return Array.isArray(ends) && ends.length === 0;
}

function endsOfLiteral(literal: string, starts: Ends, text: string): Ends {
  if (literal === "") return starts;
  if (Array.isArray(starts))
    return starts.filter((start) => text.startsWith(literal, start)).map((start) => start + literal.length);
  const ends: number[] = [];
  for (let at = text.indexOf(literal, starts.from); at >= 0; at = text.indexOf(literal, at + 1)) {
    ends.push(at + literal.length);
  }
  return ends;
}

function advance(part: TemplatePart, starts: Ends, text: string, scope: Scope): Ends {
  if (typeof part === "string") return endsOfLiteral(part, starts, text);
  const { name } = part;
  if (!isPlaceholder(name)) return endsOfLiteral(asText(scope(name)), starts, text);
  if (!isShape(name)) return Array.isArray(starts) ? { from: starts.reduce((a, b) => Math.min(a, b)) } : starts;
  const listed = Array.isArray(starts)
    ? starts
    : Array.from({ length: text.length - starts.from }, (_, offset) => starts.from + offset);
  return [...new Set(listed.flatMap((start) => endsOfShape(name, text, start)))];
}
