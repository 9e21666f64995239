/** Which effects of a file come alike in every run. A run is here the effects of each step, less what is left out anyway. */
import type { Effect } from "../model/effect.js";
import { type Json, type JsonObject, type JsonPath, mapLeaves } from "../util/json.js";
import { countOf, fullPlaceOf, isWords, signatureOf } from "./places.js";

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

/** The effect with each text of its row or its call edited. */
function withTexts(effect: Effect, edit: (text: string, slot: string) => string): Effect {
  const editLeaf = (leaf: Json, path: JsonPath): Json =>
    typeof leaf === "string" ? edit(leaf, `${fullPlaceOf(effect)} ${path} ${leaf.length}`) : leaf;
  const edited = (part: JsonObject): JsonObject => mapLeaves(part, editLeaf) as JsonObject;
  return effect.kind === "call" ? { ...effect, call: edited(effect.call) } : { ...effect, row: edited(effect.row) };
}

/** Of some fifty random codes such as `xK3mPq`, one looks like a word. It is known by the codes of its length in its place. */
function signingCodesAlike(runs: Run[], now: number): (effect: Effect) => string {
  const coded = new Set<string>();
  const note = (text: string, slot: string): string => {
    if (!isWords(text)) coded.add(slot);
    return text;
  };
  for (const effect of runs.flat(2)) withTexts(effect, note);
  const blank = (text: string, slot: string): string => (coded.has(slot) && isWords(text) ? "#" : text);
  return (effect) => signatureOf(withTexts(effect, blank), now);
}

/** The signatures that some step does not have as often in each run. */
export function disagreements(runs: Run[], now: number): Set<string> {
  const keyOf = signingCodesAlike(runs, now);
  const unequalAt = (step: number): Effect[] => {
    const keys = unequalKeys(runs.map((run) => totals(run[step] ?? [], keyOf)));
    return runs.flatMap((run) => run[step] ?? []).filter((effect) => keys.has(keyOf(effect)));
  };
  return new Set((runs[0] ?? []).flatMap((_, step) => unequalAt(step).map((effect) => signatureOf(effect, now))));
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
