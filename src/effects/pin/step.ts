/** From what a step did in two runs to what its recording says of that. */

import { asText } from "../../core/template.js";
import { changesElsewhere, effectCaptures, holdsKeys } from "../../criteria/effects.js";
import { Calendar } from "../../match/noise/dates/calendar.js";
import { type Both, mapBoth } from "../../match/noise/known.js";
import type { Noise, Runs } from "../../match/noise/noise.js";
import type { DependencyConfig } from "../../model/config.js";
import type { RequestStep } from "../../model/drill.js";
import type { Effect, PinnedRows, RecordedEffects, RowEffect, StepEffects } from "../../model/effect.js";
import { groupBy, unique } from "../../util/group.js";
import type { Response } from "../../util/http.js";
import { stringifyJson } from "../../util/json.js";
import { given } from "../../util/objects.js";
import { pinnable } from "../exclusions.js";
import { judgeEffects, ROW_CHANGES } from "../judge.js";
import { LeftOut } from "../left-out.js";
import { countOf, fullPlaceOf, isBookkeeping, pinsOn, signatureOf } from "../places.js";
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
  /** The text of the file's requests. */
  sent: string;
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
    const text = stringifyJson(wholeEffects(all.filter((effect) => !isBookkeeping(effect))));
    return { status: 200, ms: 0, headers: [], body: { bytes: Buffer.from(text), text } };
  };
  // Pinned where it was taken from, a capture is compared with itself. That loses nothing of a random value, and ties
  // a token that is mailed to the one that is stored.
  const text = asResponse(seen[0]).body.text ?? "";
  const isShared = (name: string): boolean => {
    const [first, second] = mapBoth(scopes, (scope) => asText(scope(name)));
    return first !== second && text.split(first).length > 2;
  };
  const own = effectCaptures(step)
    .map(([name]) => `vars.${name}`)
    .filter((name) => !isShared(name));
  return {
    knowns: knowns.filter(({ name }) => !own.includes(name)),
    step: { ...step, capture: undefined },
    calendar: new Calendar(step, mapBoth(seen, asResponse), now),
    flaky: [],
    scopes,
    redactor,
    now,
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

type Pins = Required<Omit<RecordedEffects, "unpinned">>;

function pinTable(
  dependency: string,
  table: string,
  runs: Both<RowEffect[]>,
  old: PinnedRows | undefined,
  pinning: Pinning,
  into: Pins,
): PinnedRows {
  const groups = ROW_CHANGES.flatMap((kind) => {
    const own = mapBoth(runs, (rows) => rows.filter((row) => row.kind === kind && row.table.name === table));
    return own[0].length > 0 ? { kind, ...pinRows(own, old?.[kind], pinning) } : [];
  });
  const keys = groups.flatMap((group) => (group.kind === "changed" ? group.keys : []));
  if (keys.some((key) => Object.keys(key).length > 0)) into.keys[`${dependency}.${table}`] = keys;
  const named = groups.flatMap((group) => (group.kind === "removed" ? [] : group.named));
  if (named.some(({ effect }) => !effect.table.isBucket))
    into.leftOut[`${dependency}.${table}`] = LeftOut.marksFor(named, pinning.now);
  return Object.fromEntries(groups.map(({ kind, pins }) => [kind, pins]));
}

function pinDependency(name: string, runs: Both<Effect[]>, old: RecordedEffects, pinning: Pinning, into: Pins): void {
  const was = pinsOn(old.effects, name);
  const calls = mapBoth(runs, (effects) => effects.filter((effect) => effect.kind === "call"));
  const rows = mapBoth(runs, (effects) => effects.filter((effect) => effect.kind !== "call"));
  const tables = unique(rows[0].map(({ table }) => table.name));
  if (calls[0].length > 0) into.effects[name] = pinCalls(calls, was.calls, pinning);
  if (tables.length > 0) {
    into.effects[name] = Object.fromEntries(
      tables.map((table) => [table, pinTable(name, table, rows, was.tables.get(table), pinning, into)]),
    );
  }
}

/** What was pinned where it could be read is not lost where it cannot. */
function keepOld(name: string, old: RecordedEffects, into: Pins): void {
  if (old.effects?.[name]) into.effects[name] = old.effects[name];
  if (old.untouched?.includes(name)) into.untouched.push(name);
  for (const key of ["keys", "leftOut"] as const) {
    Object.assign(
      into[key],
      Object.fromEntries(Object.entries(old[key] ?? {}).filter(([table]) => table.startsWith(`${name}.`))),
    );
  }
}

/** Pins all but `unpinned`, and adds to that each column which only one run set. */
function pinAllBut(
  unpinned: Set<string>,
  runs: Both<Effect[]>,
  context: StepRuns,
  values: ValuePinner,
): RecordedEffects {
  const { step, seen, dependencies, scopes, now } = context;
  const old = step.recorded ?? {};
  const leaveOut = (row: RowEffect, column: string): void => void unpinned.add(`${fullPlaceOf(row)}.${column}`);
  const pins: Pins = { effects: {}, keys: {}, leftOut: {}, untouched: [] };
  for (const dependency of dependencies.filter(({ name }) => !unpinned.has(name))) {
    const { name } = dependency;
    const own = mapBoth(runs, (all) => pinnable(all, [dependency], [], now, [...unpinned]));
    if (seen.some(({ read }) => !read.includes(name))) keepOld(name, old, pins);
    else if (holdsKeys(dependency) && own[0].length === 0) pins.untouched.push(name);
    else pinDependency(name, own, old, { values, scope: scopes[0], now, leaveOut }, pins);
  }
  const { effects, ...beside } = { ...pins, unpinned: [...unpinned].sort() };
  return {
    effects,
    ...Object.fromEntries(Object.entries(beside).filter(([, value]) => Object.keys(value).length > 0)),
  };
}

/** The keys of a recording that are about effects. */
export function effectsIn({ effects, keys, leftOut, untouched, unpinned }: RecordedEffects = {}): RecordedEffects {
  return given({ effects, keys, leftOut, untouched, unpinned });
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

/** Whether the recording has to say that it tells nothing of the dependency. */
function isBlindTo(name: string, { seen, step: { recorded } }: StepRuns): boolean {
  const spots = seen.flatMap(({ unread }) => unread.filter(({ dependency }) => dependency === name));
  if (spots.some(({ isPermanent }) => !isPermanent)) return true;
  // Of a store that was read only in part, rows that were seen are pinned, and their lack is not.
  if (seen.every(({ read }) => read.includes(name)))
    return spots.length > 0 && !seen[0].all.some(({ dependency }) => dependency === name);
  // A call in one run alone is a timer's, and would change the recording each time.
  return recorded?.effects ? !!recorded.unpinned?.includes(name) : spots.length === seen.length;
}

export function pinEffects(context: StepRuns): PinnedStep {
  const { step, seen, dependencies, faulted, background, scopes, now } = context;
  const { unpinned: oldUnpinned = [] } = step.recorded ?? {};
  const compared = dependencies.filter(({ ignoreEffects }) => ignoreEffects !== true);
  const read = compared.filter(({ name }) => seen.every((run) => run.read.includes(name)) && !faulted.includes(name));
  if (read.length === 0) return { recorded: effectsIn(step.recorded), unsteady: [] };
  const blind = compared.map(({ name }) => name).filter((name) => faulted.includes(name) || isBlindTo(name, context));
  // A place that was found unsteady once is, however two more runs happen to go.
  const known = [...blind, ...oldUnpinned.filter((entry) => entry.includes("."))];
  const runs = mapBoth(seen, ({ all }) => pinnable(all, read, background, now, known));
  const unpinned = new Set([...known, ...unsteadyPlaces(runs, context)]);
  const values = new ValuePinner(noiseOf(context), context.ids, context.sent);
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
