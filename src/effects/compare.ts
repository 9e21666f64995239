/** A list of patterns against a list of effects, in any order. */
import { pairUp } from "../match/pairing.js";
import type { Effect } from "../model/effect.js";
import type { JsonObject } from "../util/json.js";
import { plural } from "../util/text.js";
import { type Fitting, fit } from "./fit.js";
import type { Fit } from "./fit-value.js";
import { countOf } from "./places.js";
import { showEffect, showValue } from "./show.js";

/** Past this many rows, a recording pins their count and their columns. */
export const LISTED_ROWS = 5;

const SEARCHED_PAIRS = 2500;

export interface Candidates<Kind extends Effect = Effect> {
  /** Each of these has to be pinned. */
  own: Kind[];
  /** A pattern may take one of these, and none is missed: background, and rows whose timestamps alone changed. */
  spare: Kind[];
}

/** One for each row, up to `most` for one effect. */
export function oneByOne<Kind extends Effect>(effects: Kind[], most: number): Kind[] {
  return effects.flatMap((effect) => Array<Kind>(Math.min(countOf([effect]), most)).fill(effect));
}

/** Gives each pattern the effect that is nearest to it, the best pairs first, while there are any left. */
export function pairNearest(
  patterns: number,
  effects: number,
  distance: (pattern: number, effect: number) => number,
): Map<number, number> {
  const pairs = new Map<number, number>();
  const free = new Set(Array<number>(effects).keys());
  const unpaired = (): number[] => [...Array(patterns).keys()].filter((pattern) => !pairs.has(pattern));
  const take = (pattern: number, effect: number | undefined): void => {
    if (effect !== undefined && free.delete(effect)) pairs.set(pattern, effect);
  };
  for (const pattern of unpaired())
    take(
      pattern,
      [...free].find((effect) => distance(pattern, effect) === 0),
    );
  // Among very many that all differ, the best pairs are not worth the search.
  if (unpaired().length * free.size > SEARCHED_PAIRS) for (const pattern of unpaired()) take(pattern, [...free][0]);
  const rest = unpaired().flatMap((pattern) =>
    [...free].map((effect) => ({ pattern, effect, far: distance(pattern, effect) })),
  );
  for (const { pattern, effect } of rest.sort((a, b) => a.far - b.far)) {
    if (!pairs.has(pattern)) take(pattern, effect);
  }
  return pairs;
}

/** What is wrong with a pair, or with a pattern or an effect that has no partner. */
export interface Outcome extends Fit {
  /** The pattern or the call that it is about, if not about the whole list. */
  subject?: JsonObject;
}

export function compareListed(patterns: JsonObject[], { own, spare }: Candidates, fitting: Fitting): Outcome[] {
  const count = countOf(own);
  const [first] = own;
  if (first && first.kind !== "call" && count > patterns.length + LISTED_ROWS) {
    const got = `${plural(count, "row")}, such as ${showEffect(first, fitting.now)}`;
    return [
      {
        differences: [{ wanted: patterns.length > 0 ? plural(patterns.length, "row") : undefined, got }],
        additions: [],
      },
    ];
  }
  const items = [...oneByOne(own, count), ...oneByOne(spare, patterns.length)];
  const fitOf = (i: number, j: number): Fit => fit(patterns[i] ?? {}, items[j] as Effect, fitting);
  const known = new Map<number, number>();
  const distance = (i: number, j: number): number => {
    const found = known.get(i * items.length + j) ?? fitOf(i, j).differences.length;
    known.set(i * items.length + j, found);
    return found;
  };
  // Each spare that no pattern takes goes to a blank.
  const fits = (i: number, j: number): boolean => (i < patterns.length ? distance(i, j) === 0 : j >= count);
  const partners = count <= patterns.length && patterns.length <= items.length ? pairUp(items.length, fits) : undefined;
  if (partners) return patterns.map((subject, i) => ({ subject, ...fitOf(i, partners[i] ?? 0) }));

  const pairs = pairNearest(patterns.length, count, distance);
  const taken = new Set(pairs.values());
  const isSpared = (i: number): boolean => items.some((_, j) => j >= count && distance(i, j) === 0);
  const pinned = patterns.map((subject, i): Outcome => {
    const j = pairs.get(i);
    if (j !== undefined) return { subject, ...fitOf(i, j) };
    return { subject, differences: isSpared(i) ? [] : [{ wanted: showValue(subject) }], additions: [] };
  });
  const extra = items.slice(0, count).filter((_, j) => !taken.has(j));
  return [
    ...pinned,
    ...extra.map((effect) => ({
      subject: effect.kind === "call" ? effect.call : undefined,
      differences: [{ got: showEffect(effect, fitting.now) }],
      additions: [],
    })),
  ];
}
