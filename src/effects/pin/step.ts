/** From what a step did in two runs to what its recording says of that. */

import { changesElsewhere, effectCaptures } from "../../criteria/effects.js";
import { Calendar } from "../../match/noise/dates/calendar.js";
import { type Both, mapBoth } from "../../match/noise/known.js";
import type { Noise, Runs } from "../../match/noise/noise.js";
import type { DependencyConfig } from "../../model/config.js";
import type { RequestStep } from "../../model/drill.js";
import type { Effect, PinnedEffects, PinnedRows, RecordedEffects, RowEffect, StepEffects } from "../../model/effect.js";
import { groupBy, unique } from "../../util/group.js";
import type { Response } from "../../util/http.js";
import { stringifyJson } from "../../util/json.js";
import { pinnable } from "../exclusions.js";
import { judgeEffects, ROW_CHANGES } from "../judge.js";
import { countOf, fullPlaceOf, pinsOn, signatureOf } from "../places.js";
import { wholeEffects } from "../show.js";
import { type Pinning, pinCalls, pinRows } from "./group.js";
import type { GeneratedIds } from "./ids.js";
import { ValuePinner } from "./value.js";

export interface StepRuns extends Runs {
  step: RequestStep;
  seen: Both<StepEffects>;
  dependencies: DependencyConfig[];
  /** Those whose calls failed by the drill's own doing, so that their number is a matter of retries. */
  faulted: string[];
  ids: GeneratedIds;
  /** The signatures of what the service does unasked, and of what does not come alike in every run. */
  background: string[];
  unsteady: ReadonlySet<string>;
}

export interface PinnedStep {
  recorded: RecordedEffects;
  /** The places and values that were left out since the runs did not agree on them. */
  unsteady: string[];
}

/** The rules for responses get the effects as a body, and nothing of what the step says about its answer. */
function noiseOf({ step, seen, knowns, scopes, redactor, now }: StepRuns): Noise {
  const asResponse = ({ all }: StepEffects): Response => {
    const text = stringifyJson(wholeEffects(all));
    return { status: 200, ms: 0, headers: [], body: { bytes: Buffer.from(text), text } };
  };
  // Pinned where it was taken from, a capture would be compared with itself.
  const own = effectCaptures(step).map(([name]) => `vars.${name}`);
  return {
    knowns: knowns.filter(({ name }) => !own.includes(name)),
    step: { ...step, capture: undefined },
    calendar: new Calendar(step, mapBoth(seen, asResponse), now),
    flaky: [],
    ...{ scopes, redactor, now },
  };
}

/** The places that do not have as many effects of each kind in both runs, or have one that is unsteady elsewhere. */
function unsteadyPlaces(runs: Both<Effect[]>, { unsteady, now }: StepRuns): string[] {
  const groupOf = (effect: Effect): string => `${effect.kind} ${fullPlaceOf(effect)}`;
  const [a, b] = mapBoth(runs, (effects) => groupBy(effects, groupOf));
  const isUneven = (group: string): boolean => countOf(a.get(group) ?? []) !== countOf(b.get(group) ?? []);
  return unique(
    runs
      .flat()
      .filter((effect) => isUneven(groupOf(effect)) || unsteady.has(signatureOf(effect, now)))
      .map(fullPlaceOf),
  );
}

function pinDependency(
  name: string,
  runs: Both<Effect[]>,
  old: RecordedEffects,
  pinning: Pinning,
): PinnedEffects[string] {
  const was = pinsOn(old.effects, name);
  const calls = mapBoth(runs, (effects) => effects.filter((effect) => effect.kind === "call"));
  if (calls[0].length > 0) return pinCalls(calls, was.calls, pinning);
  const rows = mapBoth(runs, (effects) => effects.filter((effect) => effect.kind !== "call"));
  const pinTable = (table: string): PinnedRows => {
    const kinds = ROW_CHANGES.flatMap((kind) => {
      const own = mapBoth(rows, (all) => all.filter((row) => row.kind === kind && row.table.name === table));
      return own[0].length > 0 ? [[kind, pinRows(own, was.tables.get(table)?.[kind], pinning)]] : [];
    });
    return Object.fromEntries(kinds);
  };
  return Object.fromEntries(unique(rows[0].map(({ table }) => table.name)).map((table) => [table, pinTable(table)]));
}

/** Pins all but `unpinned`, and adds to that each column which only one run set. */
function pinAllBut(
  unpinned: Set<string>,
  runs: Both<Effect[]>,
  context: StepRuns,
  values: ValuePinner,
): RecordedEffects {
  const { step, seen, dependencies, scopes, now } = context;
  const old: RecordedEffects = step.recorded ?? {};
  const leaveOut = (row: RowEffect, column: string): void => void unpinned.add(`${fullPlaceOf(row)}.${column}`);
  const effects: PinnedEffects = {};
  const columns: Record<string, number> = {};
  for (const dependency of dependencies) {
    const { name } = dependency;
    if (unpinned.has(name)) continue;
    if (seen.some(({ read }) => !read.includes(name))) {
      // What was pinned where it could be read is not lost where it cannot.
      if (old.effects?.[name]) effects[name] = old.effects[name];
      Object.assign(
        columns,
        Object.fromEntries(Object.entries(old.columns ?? {}).filter(([table]) => table.startsWith(`${name}.`))),
      );
      continue;
    }
    const own = mapBoth(runs, (all) => pinnable(all, [dependency], [], now, [...unpinned]));
    if (own[0].length > 0) effects[name] = pinDependency(name, own, old, { values, scope: scopes[0], now, leaveOut });
    for (const effect of own[0]) {
      if (effect.kind === "added" || effect.kind === "changed")
        columns[fullPlaceOf(effect)] = effect.table.columns.length;
    }
  }
  return {
    effects,
    ...(Object.keys(columns).length > 0 && { columns }),
    ...(unpinned.size > 0 && { unpinned: [...unpinned].sort() }),
  };
}

/** `effects: {}` would claim too much for a step that called something unread, so there each one that was read is named. */
function spellOutNothing(recorded: RecordedEffects, read: DependencyConfig[]): RecordedEffects {
  const isBlind = recorded.unpinned?.some((entry) => !entry.includes("."));
  if (!isBlind || Object.keys(recorded.effects ?? {}).length > 0) return recorded;
  return {
    ...recorded,
    effects: Object.fromEntries(read.map((dependency) => [dependency.name, changesElsewhere(dependency) ? [] : {}])),
  };
}

export function pinEffects(context: StepRuns): PinnedStep {
  const { step, seen, dependencies, faulted, background, scopes, now } = context;
  const { effects: oldEffects, unpinned: oldUnpinned = [], columns: oldColumns } = step.recorded ?? {};
  const compared = dependencies.filter(({ ignoreEffects }) => ignoreEffects !== true);
  const read = compared.filter(({ name }) => seen.every((run) => run.read.includes(name)) && !faulted.includes(name));
  if (read.length === 0) {
    return {
      recorded: oldEffects ? { effects: oldEffects, columns: oldColumns, unpinned: step.recorded?.unpinned } : {},
      unsteady: [],
    };
  }
  const wasPinned = (name: string): boolean => !!oldEffects && !oldUnpinned.includes(name);
  const unread = seen
    .flatMap((run) => run.unread)
    .filter(({ dependency, isPermanent }) => !isPermanent || !wasPinned(dependency));
  const blind = compared
    .map(({ name }) => name)
    .filter((name) => faulted.includes(name) || unread.some(({ dependency }) => dependency === name));
  // A place that was found unsteady once is, however two more runs happen to go.
  const known = [...blind, ...oldUnpinned.filter((entry) => entry.includes("."))];
  const runs = mapBoth(seen, ({ all }) => pinnable(all, read, background, now, known));
  const unpinned = new Set([...known, ...unsteadyPlaces(runs, context)]);
  const values = new ValuePinner(noiseOf(context), context.ids);
  let recorded = pinAllBut(unpinned, runs, context, values);

  // A recording that would fail on the very runs it was made from must never be written.
  const misfits = seen.flatMap(
    (run, i) => judgeEffects({ recorded }, run, { ...context, scope: scopes[i as 0 | 1] }).differences,
  );
  for (const { dependency, place } of misfits) unpinned.add(`${dependency}.${place}`);
  if (misfits.length > 0) recorded = pinAllBut(unpinned, runs, context, values);
  return {
    recorded: spellOutNothing(recorded, read),
    unsteady: unique([...[...unpinned].filter((entry) => !known.includes(entry)), ...values.unsteady]),
  };
}
