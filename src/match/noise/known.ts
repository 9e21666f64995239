import { isNumber, type Json } from "../../model/json.js";
import { escapeRegExp, type Redactor } from "../../model/redactor.js";
import { asText, type TemplatePart } from "../../model/template.js";
import { equalJson } from "../json.js";

/** A pair of things, one from each of the two recordings. */
export type Both<T> = [first: T, second: T];

/** A value that firedrill knows by name, such as `port` or `vars.id`, in each recording. */
export interface Known {
  name: string;
  values: Both<Json>;
}

/** A shorter value that is the same in both recordings may be in a response by coincidence. */
const DISTINCTIVE_LENGTH = 8;

function fold(name: string): string {
  return name.replace(/^vars\.|[_-]/g, "").toLowerCase();
}

/** A small serial id equals many a count, so it is put back only under its own name: `orderId` or `id` for `order_id`. */
function isTelling({ name, values: [first, second] }: Known, key: string): boolean {
  if (typeof first !== "string" && !isNumber(first)) return false;
  if (!equalJson(first, second) || asText(first).length >= DISTINCTIVE_LENGTH) return asText(first) !== "";
  return name.startsWith("vars.") && key !== "" && (fold(name) === fold(key) || (key === "id" && /id$/i.test(name)));
}

/** The name of the known value that both leaves are. */
export function nameOfWhole(leaves: Both<Json>, key: string, knowns: Known[]): string | undefined {
  const isIt = (known: Known): boolean =>
    isTelling(known, key) && known.values.every((value, run) => equalJson(value, leaves[run]));
  return knowns.findLast(isIt)?.name;
}

function occurrences({ values }: Known, run: number, asLastSegment: boolean): RegExp {
  const text = asText(values[run] ?? "");
  if (asLastSegment) return new RegExp(`(?<=/)${escapeRegExp(text)}$`);
  const [before, after] = [/^\w/.test(text) ? "(?<![A-Za-z0-9])" : "", /\w$/.test(text) ? "(?![A-Za-z0-9])" : ""];
  return new RegExp(`${before}${escapeRegExp(text)}${after}`);
}

function replaceIn(parts: TemplatePart[], pattern: RegExp | string, name: string): TemplatePart[] {
  return parts.flatMap((part) =>
    typeof part === "string"
      ? part.split(pattern).flatMap((piece, i) => (i > 0 ? [{ name }, piece] : [piece]))
      : [part],
  );
}

/** Puts back the known values that both texts hold, and hides any other form of a secret. */
export function putBack(texts: Both<string>, key: string, knowns: Known[], redactor: Redactor): Both<TemplatePart[]> {
  let parts: Both<TemplatePart[]> = [[texts[0]], [texts[1]]];
  const longestFirst = knowns.toReversed().sort((a, b) => asText(b.values[0]).length - asText(a.values[0]).length);
  for (const known of longestFirst) {
    const telling = isTelling(known, key);
    // `/orders/7` in a location is the order that was just made.
    if (!telling && !(key === "location" && isTelling(known, "id"))) continue;
    const [first, second] = parts.map((run, i) => replaceIn(run, occurrences(known, i, !telling), known.name));
    const [gainedFirst, gainedSecond] = [
      (first?.length ?? 0) - parts[0].length,
      (second?.length ?? 0) - parts[1].length,
    ];
    if (first && second && gainedFirst === gainedSecond) parts = [first, second];
  }
  const hide = (run: TemplatePart[]): TemplatePart[] =>
    run.flatMap((part) =>
      typeof part === "string"
        ? redactor.split(part).flatMap((piece, i) => (i > 0 ? [{ name: "any.string" }, piece] : [piece]))
        : [part],
    );
  return [hide(parts[0]), hide(parts[1])];
}
