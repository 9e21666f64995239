/** Lines up the pieces of a pattern, such as lines or words, with those of a text. */
import { type Range, stretchesOf } from "./stretches.js";

/** A stretch in which the two differ. One side may be empty. */
export interface Gap {
  wanted: Range;
  got: Range;
}

export type Fits = (pattern: string, text: string) => boolean;

/** The search for the fewest edits takes the square of their number, so it ends here. */
const MAX_EDITS = 1000;

/** Text that repeats itself makes each edit cost a whole pass. The search may make this many. */
const MAX_PASSES = 8;

/** How far from a gap the placeholder may be that has made it. */
const MARGIN = 2;

/** Each placeholder takes a pass over the text, so no more pieces than this are matched as one. */
const MAX_FILLED = 12;

const weightOf = (piece: string): number => 1 + (piece.length >> 6);

function byFewestEdits(wanted: string[], got: string[], fits: Fits): Gap[] | undefined {
  let budget = [wanted, got].flat().reduce((sum, piece) => sum + MAX_PASSES * weightOf(piece), 2 * MAX_EDITS ** 2);
  const comparator: Fits = (pattern, text) => {
    budget -= weightOf(pattern) + weightOf(text);
    return budget > 0 && fits(pattern, text);
  };
  const stretches = stretchesOf(wanted, got, comparator, MAX_EDITS);
  if (!stretches || budget <= 0) return undefined;
  return stretches.filter(({ isShared }) => !isShared).map(({ first, second }) => ({ wanted: first, got: second }));
}

/** Gaps that touch are one. */
function append(gaps: Gap[], gap: Gap): void {
  const last = gaps.at(-1);
  if (last?.wanted[1] === gap.wanted[0]) [last.wanted[1], last.got[1]] = [gap.wanted[1], gap.got[1]];
  else gaps.push(gap);
}

function byPlace(wanted: string[], got: string[], fits: Fits): Gap[] {
  if (wanted.length !== got.length) return [{ wanted: [0, wanted.length], got: [0, got.length] }];
  const gaps: Gap[] = [];
  for (const [i, pattern] of wanted.entries()) {
    if (!fits(pattern, got[i] ?? "")) append(gaps, { wanted: [i, i + 1], got: [i, i + 1] });
  }
  return gaps;
}

function align(wanted: string[], got: string[], fits: Fits): Gap[] {
  const shorter = Math.min(wanted.length, got.length);
  let [head, tail] = [0, 0];
  while (head < shorter && fits(wanted[head] ?? "", got[head] ?? "")) head++;
  while (head + tail < shorter && fits(wanted.at(-1 - tail) ?? "", got.at(-1 - tail) ?? "")) tail++;
  const [a, b] = [wanted.slice(head, wanted.length - tail), got.slice(head, got.length - tail)];
  const shift = ([from, to]: Range): Range => [head + from, head + to];
  const gaps = byFewestEdits(a, b, fits) ?? byPlace(a, b, fits);
  return gaps.map((gap) => ({ wanted: shift(gap.wanted), got: shift(gap.got) }));
}

/**
 * Every place in which the pieces differ, in time that is linear in their size. Where the edits are too many to tell
 * apart, one gap holds them all. `separator` is what stood between the pieces.
 */
export function gapsBetween(wanted: string[], got: string[], fits: Fits, separator: string): Gap[] {
  const gaps = align(wanted, got, fits);
  /** Whether the gaps from `first` to `last` are only a placeholder that stands for several pieces. */
  const isFilled = (first: number, last: number): boolean => {
    const [from, to] = [gaps[first], gaps[last]];
    if (!from || !to || to.wanted[1] - from.wanted[0] > MAX_FILLED) return false;
    const before = Math.min(MARGIN, from.wanted[0] - (gaps[first - 1]?.wanted[1] ?? 0));
    const after = Math.min(MARGIN, (gaps[last + 1]?.wanted[0] ?? wanted.length) - to.wanted[1]);
    const around = (pieces: string[], side: keyof Gap): string =>
      pieces.slice(from[side][0] - before, to[side][1] + after).join(separator);
    return fits(around(wanted, "wanted"), around(got, "got"));
  };
  // A piece within such a value, as the comma of a date, may happen to fit and so split its gap in two.
  const real = gaps.filter((_, i) => !isFilled(i, i) && !isFilled(i - 1, i) && !isFilled(i, i + 1));
  return real.length > 0 ? real : gaps;
}
