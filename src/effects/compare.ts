/** A list of patterns against a list of effects, in any order. */
import { pairUp } from "../match/pairing.js";
import type { Effect, RowEffect, RowSummary } from "../model/effect.js";
import type { JsonObject } from "../util/json.js";
import { plural } from "../util/text.js";
import { tellingColumns } from "./columns.js";
import { type Fit, type Fitting, fit, fitUnpinned } from "./fit.js";
import { countOf } from "./places.js";
import { showEffect, showValue } from "./show.js";

/** Past this many rows, a recording pins their count and their columns. */
export const LISTED_ROWS = 5;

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

/** The columns that any of the rows has something to tell in, in the table's order. */
export function columnsOf(rows: RowEffect[], now: number): string[] {
  const telling = new Set(rows.flatMap((row) => tellingColumns(row, now).map(({ name }) => name)));
  return (rows[0]?.table.columns ?? []).map(({ name }) => name).filter((name) => telling.has(name));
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
  const known = new Map<number, Fit>();
  const fitOf = (i: number, j: number): Fit => {
    const found = known.get(i * items.length + j) ?? fit(patterns[i] ?? {}, items[j] as Effect, fitting);
    known.set(i * items.length + j, found);
    return found;
  };
  const distance = (i: number, j: number): number => fitOf(i, j).differences.length;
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

export function compareSummary(
  summary: RowSummary,
  { own, spare }: Candidates<RowEffect>,
  fitting: Fitting,
): Outcome[] {
  const count = countOf(own);
  if (summary.count < count || summary.count > count + countOf(spare)) {
    const misfit = { wanted: plural(summary.count, "row"), got: count > 0 ? plural(count, "row") : undefined };
    return [{ differences: [misfit], additions: [] }];
  }
  const { columns: pinned } = summary;
  if (!pinned) return [];
  const hasValue = (name: string): boolean =>
    [...own, ...spare].some(({ kind, before, row }) =>
      kind === "changed" ? Object.hasOwn(before, name) : (row[name] ?? null) !== null,
    );
  const unset = pinned
    .filter((name) => !hasValue(name))
    .map((part) => ({ part, wanted: "(set)", got: "(not set in any row)" }));
  const unpinned = own.map((row) => tellingColumns(row, fitting.now).filter(({ name }) => !pinned.includes(name)));
  const widest = unpinned.reduce((best, columns, i) => (columns.length > (unpinned[best]?.length ?? 0) ? i : best), 0);
  const surprises = own[widest] ? [fitUnpinned(own[widest], unpinned[widest] ?? [], fitting)] : [];
  return [{ differences: unset, additions: [] }, ...surprises];
}
