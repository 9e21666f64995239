/** Ways to send a write again, so that it is not refused as a duplicate. */
import type { RequestStep } from "../model/drill.js";
import { type Json, type JsonPath, leavesOf, mapLeaves } from "../util/json.js";

/** Of a write's texts, this many are varied one at a time. */
const VARIED_TEXTS = 4;

const DATE = /^\d{4}-\d\d-\d\d/;

/** A drill's own dates are seldom five weeks apart. */
const DAYS_LATER = 35;

function varied(text: string, nth: number): string {
  const day = Date.parse(DATE.exec(text)?.[0] ?? "");
  if (Number.isNaN(day)) return text.replace(/^\p{L}/u, `$&${String.fromCharCode(97 + (nth % 26))}`);
  return text.replace(DATE, new Date(day + (DAYS_LATER + nth) * 86_400_000).toISOString().slice(0, 10));
}

/** Gives the write for the nth time that it is repeated. */
export type Variation = (nth: number) => RequestStep;

/** The write as it is; and, for one that is refused as a duplicate, with one of its texts or dates changed, or all of them. */
export function variationsOf(step: RequestStep): Variation[] {
  const fields = (step.json ?? step.form ?? null) as Json;
  const isText = (leaf: Json): boolean => typeof leaf === "string" && varied(leaf, 0) !== leaf;
  const places = leavesOf(fields).flatMap(({ leaf, path }) => (isText(leaf) ? String(path) : []));
  const varying =
    (chosen: string[]): Variation =>
    (nth) => {
      const vary = (leaf: Json, path: JsonPath): Json =>
        chosen.includes(String(path)) ? varied(String(leaf), nth) : leaf;
      return { ...step, [step.json === undefined ? "form" : "json"]: mapLeaves(fields, vary) };
    };
  const choices = [...places.slice(0, VARIED_TEXTS).map((place) => [place]), ...(places.length > 1 ? [places] : [])];
  return [() => step, ...choices.map(varying)];
}
