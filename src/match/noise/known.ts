/** Puts back the values that firedrill knows by name, where they are not there by coincidence. */

import { escapeRegExp } from "../../core/redactor.js";
import { asText, type TemplatePart } from "../../core/template.js";
import { equalJson, isNumber, type Json } from "../../util/json.js";
import { snakeCase } from "../words.js";

/** A pair of things, one from each of the two recordings. */
export type Both<T> = [first: T, second: T];

export function mapBoth<From, To>([first, second]: Both<From>, change: (item: From, run: 0 | 1) => To): Both<To> {
  return [change(first, 0), change(second, 1)];
}

/** A value that firedrill knows by name, such as `port` or `vars.id`, in each recording. */
export interface Known {
  name: string;
  values: Both<Json>;
}

/** A shorter value that is the same in both recordings, such as a serial id, equals many a count. */
const DISTINCTIVE_LENGTH = 8;

/** What comes before a port in a text: `127.0.0.1:`, `[::1]:`, `port `, `port=`, `'localhost', `. */
const BEFORE_PORT = String.raw`(?<=(?:[a-z\]]|\.\d+|::1):|[Pp]ort[ =]|', )`;

function isScalar({ values }: Known): boolean {
  return values.every((value) => (typeof value === "string" && value !== "") || isNumber(value));
}

function isDistinctive({ values: [first, second] }: Known): boolean {
  return !equalJson(first, second) || asText(first).length >= DISTINCTIVE_LENGTH;
}

function isPort({ name }: Known): boolean {
  return /(^|\.)port$/.test(name);
}

/** `labels` are what a place in a response is called, in snake case. */
function belongsUnder(known: Known, labels: string[]): boolean {
  if (isPort(known)) return labels.some((label) => /(^|_)port$/.test(label));
  return known.name.startsWith("vars.") && labels.includes(snakeCase(known.name.slice("vars.".length)));
}

/** The name of the known value that both leaves are. */
export function nameOfWhole(leaves: Both<Json>, labels: string[], knowns: Known[]): string | undefined {
  const equal = knowns.filter((known) => isScalar(known) && equalJson(known.values, leaves));
  return (equal.findLast((known) => belongsUnder(known, labels)) ?? equal.findLast(isDistinctive))?.name;
}

/** Finds a known value in a run's text, if there is a place where it would be no coincidence. */
function finder(known: Known, run: 0 | 1, labels: string[]): RegExp | undefined {
  const value = asText(known.values[run]);
  // The value, where neither of its ends falls inside a run of letters and digits.
  const whole = `(?<![A-Za-z0-9](?=[A-Za-z0-9]))${escapeRegExp(value)}(?!(?<=[A-Za-z0-9])[A-Za-z0-9])`;
  if (isDistinctive(known)) return new RegExp(whole);
  if (isPort(known)) return new RegExp(`${belongsUnder(known, labels) ? "" : BEFORE_PORT}${whole}`);
  // The whole text, or the end of a path such as `/orders/7`.
  return belongsUnder(known, labels) ? new RegExp(`(?<=^|/)${whole}$`) : undefined;
}

/** Splits each piece of text, and puts the name in every gap. */
export function nameGaps(parts: TemplatePart[], name: string, split: (text: string) => string[]): TemplatePart[] {
  return parts.flatMap((part) =>
    typeof part === "string" ? split(part).flatMap((piece, i) => (i > 0 ? [{ name }, piece] : [piece])) : [part],
  );
}

/** Puts back each known value that the two texts hold equally often. Of two equal values, the later name wins. */
export function putBack(texts: Both<string>, labels: string[], knowns: Known[]): Both<TemplatePart[]> {
  const length = ({ values }: Known): number => asText(values[0]).length;
  const present = knowns.filter((known) => isScalar(known) && texts[0].includes(asText(known.values[0])));
  let parts = mapBoth(texts, (text): TemplatePart[] => [text]);
  for (const known of present.reverse().sort((a, b) => length(b) - length(a))) {
    const named = mapBoth(parts, (side, run) => {
      const pattern = finder(known, run, labels);
      return pattern ? nameGaps(side, known.name, (text) => text.split(pattern)) : side;
    });
    if (named[0].length - parts[0].length === named[1].length - parts[1].length) parts = named;
  }
  return parts;
}
