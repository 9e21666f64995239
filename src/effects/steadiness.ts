/** Which effects of a file come alike in every run. A run is here the effects of each step, less what is left out anyway. */
import type { Effect } from "../model/effect.js";
import { countOf, fullPlaceOf, signatureOf } from "./places.js";

export type Run = Effect[][];

function totals(
  effects: Effect[],
  keyOf: (effect: Effect) => string,
  weigh = (effect: Effect): number => countOf([effect]),
): Map<string, number> {
  const sums = new Map<string, number>();
  for (const effect of effects) sums.set(keyOf(effect), (sums.get(keyOf(effect)) ?? 0) + weigh(effect));
  return sums;
}

function unequalKeys(all: Map<string, number>[]): Set<string> {
  const keys = all.flatMap((sums) => [...sums.keys()]);
  return new Set(keys.filter((key) => all.some((sums) => (sums.get(key) ?? 0) !== (all[0]?.get(key) ?? 0))));
}

/** The signatures that some step does not have as often in each run. */
export function disagreements(runs: Run[], now: number): Set<string> {
  const signature = (effect: Effect): string => signatureOf(effect, now);
  return new Set(
    (runs[0] ?? []).flatMap((_, step) => [...unequalKeys(runs.map((run) => totals(run[step] ?? [], signature)))]),
  );
}

/**
 * The signatures of what happens only sometimes, as against late. How many calls a file makes and by how many rows a
 * table grows does not depend on which step that is put down to.
 */
export function occasional(runs: Run[], now: number): Set<string> {
  const growth = (effect: Effect): number =>
    ({ added: 1, call: 1, removed: -1, changed: 0 })[effect.kind] * countOf([effect]);
  const places = unequalKeys(runs.map((run) => totals(run.flat(), fullPlaceOf, growth)));
  const there = runs.map((run) => run.flat().filter((effect) => places.has(fullPlaceOf(effect))));
  return unequalKeys(there.map((effects) => totals(effects, (effect) => signatureOf(effect, now))));
}
