/** Whether a read makes more calls the more rows there are, and how to come by more rows. */
import type { RequestStep } from "../model/drill.js";
import type { SeenCall } from "../model/explore.js";
import type { GrowthProof } from "../model/other-trial.js";
import { groupBy } from "../util/group.js";
import { type Json, type JsonPath, leavesOf, mapLeaves } from "../util/json.js";

/** How often the write is repeated between one count and the next. */
export const STRIDE = 3;

/** Of a write's texts, this many are varied one at a time. */
const VARIED_TEXTS = 4;

/** A list of values has more marks as it gets longer, and is still one statement. */
function shapeOf({ dependency, call, gist }: SeenCall): string {
  return / \//.test(call) ? `${dependency}: ${call}` : gist.replace(/\$\d+/g, "?").replace(/\?(\s*,\s*\?)+/g, "?");
}

/** The calls that became more with nearly each write, twice over or until a page was full. A batch that is split does not. */
export function grownCalls(sends: SeenCall[][]): GrowthProof["calls"] {
  const all = groupBy(
    sends.flat().filter(({ isBackground }) => !isBackground),
    shapeOf,
  );
  return [...all].flatMap(([gist, [{ dependency, call }]]) => {
    const counts = sends.map((calls) => calls.filter((one) => shapeOf(one) === gist).length);
    const [few = 0, more = 0, most = 0] = counts;
    const fillsPage = few > 0 && more - few >= STRIDE && most >= more;
    const grows = fillsPage || Math.min(more - few, most - more) >= STRIDE - 1;
    return grows ? { dependency, call, gist, counts } : [];
  });
}

/** Gives the write for the nth time that it is repeated. */
export type Variation = (nth: number) => RequestStep;

/** The write as it is; and, for one that is refused as a duplicate, with one of its texts changed, or all of them. */
export function variationsOf(step: RequestStep): Variation[] {
  const fields = (step.json ?? step.form ?? null) as Json;
  const isText = (leaf: Json): boolean => typeof leaf === "string" && /^\p{L}/u.test(leaf);
  const places = leavesOf(fields).flatMap(({ leaf, path }) => (isText(leaf) ? String(path) : []));
  const varying =
    (chosen: string[]): Variation =>
    (nth) => {
      const vary = (leaf: Json, path: JsonPath): Json =>
        chosen.includes(String(path)) ? String(leaf).replace(/^./u, `$&${String.fromCharCode(97 + (nth % 26))}`) : leaf;
      return { ...step, [step.json === undefined ? "form" : "json"]: mapLeaves(fields, vary) };
    };
  const choices = [...places.slice(0, VARIED_TEXTS).map((place) => [place]), ...(places.length > 1 ? [places] : [])];
  return [() => step, ...choices.map(varying)];
}
