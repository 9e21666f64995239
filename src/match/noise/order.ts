/** Which item of one run's array is which item of the other's. */
import { isNumber, type Json, keyOf, leavesOf, stringifyJson } from "../../model/json.js";
import { isMeasurement } from "./clock.js";
import { type Both, mapBoth } from "./known.js";

function traitsOf(item: Json): Set<string> {
  const lasting = leavesOf(item).filter(
    ({ leaf, path }) => !isNumber(leaf) || !isMeasurement(keyOf(path), Number(leaf)),
  );
  return new Set(lasting.map(({ leaf, path }) => `${path}=${stringifyJson(leaf)}`));
}

export interface Order {
  /** For each item of the first array, the index of the most similar one in the second. */
  partners: number[];
  /** Whether the arrays hold the same things in another order. Random values share a few by chance, but not all. */
  shuffled: boolean;
}

/** The arrays must be of one length. */
export function compareOrder(arrays: Both<Json[]>): Order {
  const [first, second] = mapBoth(arrays, (items) => items.map(traitsOf));
  const likeness = (i: number, j: number): number =>
    [...(first[i] ?? [])].filter((trait) => second[j]?.has(trait)).length;
  const free = new Set(second.keys());
  const partners = first.map((traits, i) => {
    let best = free.has(i) ? i : Math.min(...free);
    let top = likeness(i, best);
    for (const j of free) {
      if (top === traits.size) break;
      const score = likeness(i, j);
      if (score > top) [best, top] = [j, score];
    }
    free.delete(best);
    return best;
  });
  const gain = partners.reduce((sum, j, i) => sum + likeness(i, j) - likeness(i, i), 0);
  return { partners, shuffled: gain > 0 && partners.every((j, i) => j === i || likeness(i, j) > 0) };
}
