import { diffArrays } from "diff/lib/diff/array.js";

export type Range = [from: number, to: number];

/** A part of each of two lists. Where they differ, one side may be empty. */
export interface Stretch {
  first: Range;
  second: Range;
  isShared: boolean;
}

/**
 * Cuts two lists into stretches that they share and, between those, stretches in which they differ. The time grows with
 * the square of the edits, so past `maxEdits` it gives `undefined`.
 */
export function stretchesOf<Item>(
  first: Item[],
  second: Item[],
  isAlike: (a: Item, b: Item) => boolean,
  maxEdits: number,
): Stretch[] | undefined {
  const edits = diffArrays(first, second, { comparator: isAlike, maxEditLength: maxEdits });
  if (!edits) return undefined;
  const stretches: Stretch[] = [];
  for (const { count, added, removed } of edits) {
    const isShared = !added && !removed;
    let stretch = stretches.at(-1);
    if (stretch?.isShared !== isShared) {
      const [i, j] = [stretch?.first[1] ?? 0, stretch?.second[1] ?? 0];
      stretch = { first: [i, i], second: [j, j], isShared };
      stretches.push(stretch);
    }
    if (!added) stretch.first[1] += count;
    if (!removed) stretch.second[1] += count;
  }
  return stretches;
}
