/** How a branch can ask less of a step's effects than its base did. */

import { hasEffects } from "../../criteria/effects.js";
import { pairNearest } from "../../effects/compare.js";
import { Exclusions } from "../../effects/exclusions.js";
import { ROW_CHANGES } from "../../effects/judge.js";
import { LeftOut } from "../../effects/left-out.js";
import { pinsOn, recordedOn } from "../../effects/places.js";
import type { PinnedEffects, PinnedRows, RecordedEffects, RowChange } from "../../model/effect.js";
import { type Change, lost } from "../../policy/change.js";
import { compareJsonPins } from "../../policy/patterns.js";
import type { Policy } from "../../policy/policy.js";
import { unique } from "../../util/group.js";
import type { JsonObject } from "../../util/json.js";

type Pins = PinnedRows[RowChange];

/** A list says what happens and also that nothing else does, so one that grows has changed too. */
function compareLists(name: string, was: JsonObject[], now: JsonObject[]): Change[] {
  if (was.length !== now.length)
    return [was.length > 0 ? lost(name, was, now.length > 0 ? now : undefined) : { what: `${name} was added`, now }];
  // A count asks less of more calls, so unlike any other key it may not be added.
  const changes = (i: number, j: number): Change[] =>
    compareJsonPins(name, { ...was[i], count: was[i]?.count ?? null }, { ...now[j], count: now[j]?.count ?? null });
  return [...pairNearest(was.length, now.length, (i, j) => changes(i, j).length)]
    .sort(([a], [b]) => a - b)
    .flatMap(([i, j]) => changes(i, j));
}

function comparePins(name: string, was: Pins = [], now: Pins = []): Change[] {
  if (Array.isArray(was)) {
    if (Array.isArray(now)) return compareLists(name, was, now);
    return was.length + now.count === 0 ? [] : [lost(name, was, now)];
  }
  const [count, columns] = Array.isArray(now) ? [now.length, now.flatMap(Object.keys)] : [now.count, now.columns ?? []];
  if (count !== was.count || !(was.columns ?? []).every((column) => columns.includes(column)))
    return [lost(name, was, now)];
  return (Array.isArray(now) ? now : [now.each ?? {}]).flatMap((row) => compareJsonPins(name, was.each ?? {}, row));
}

function isNothing(pins: object | undefined): boolean {
  return pins !== undefined && Object.keys(pins).length === 0;
}

/** Only what `expect` names binds, and an empty mapping binds all that is below it. */
export const expectedEffects: Policy<PinnedEffects | undefined> = {
  compare(was, now, { name }) {
    if (was === undefined) return [];
    if (now === undefined || (isNothing(was) && !isNothing(now))) return [lost(name, was, now)];
    return Object.entries(was).flatMap(([dependency, own]) => {
      const label = `${name} ${dependency}`;
      const kept = isNothing(now) ? {} : now[dependency];
      if (!kept || (isNothing(own) && !isNothing(kept))) return lost(label, own, kept);
      const [before, after] = [pinsOn(was, dependency), pinsOn(now, dependency)];
      const rows = [...before.tables].flatMap(([table, pinned]) => {
        const successor = isNothing(kept) ? {} : after.tables.get(table);
        const kinds = isNothing(pinned) ? ROW_CHANGES : ROW_CHANGES.filter((kind) => pinned[kind]);
        if (!successor || (!isNothing(successor) && kinds.some((kind) => !successor[kind])))
          return lost(`${label}.${table}`, pinned, successor);
        return kinds.flatMap((kind) => comparePins(`${label}.${table} ${kind}`, pinned[kind], successor[kind]));
      });
      return [...compareLists(label, before.calls, after.calls), ...rows];
    });
  },
};

/** To pin what the base left out, or the effects of a step that had none pinned, is a tightening. */
export const recordedEffects: Policy<PinnedEffects | undefined, RecordedEffects> = {
  compare(was, now, { name, base, branch, context }) {
    if (was === undefined) return [];
    if (now === undefined) return [lost(name, was)];
    return unique([...Object.keys(was), ...Object.keys(now)]).flatMap((dependency) => {
      const known = context.baseDependencies.find((each) => each.name === dependency);
      const free = Exclusions.of(known ?? { name: dependency }, base);
      const [before, after] = [recordedOn(base, dependency), recordedOn(branch, dependency)];
      const [calls = [], callsNow = []] = [before, after].map((pins) =>
        pins.calls.filter((call) => !free.hasCall(call)),
      );
      const tables = unique([...before.tables.keys(), ...after.tables.keys()]).filter((table) => !free.hasTable(table));
      const rows = tables.flatMap((table) =>
        ROW_CHANGES.flatMap((kind) => {
          const [pinned, successor] = [before, after].map((pins) =>
            free.trimPins(table, kind, pins.tables.get(table)?.[kind]),
          );
          return comparePins(`${name} ${dependency}.${table} ${kind}`, pinned, successor);
        }),
      );
      return [...compareLists(`${name} ${dependency}`, calls, callsNow), ...rows];
    });
  },
};

/** A dependency that is new, or whose type has no effects to read, had nothing to lose. */
export const unpinnedEffects: Policy<string[] | undefined, RecordedEffects> = {
  compare(was = [], now = [], { base, context }) {
    const wasCompared = (entry: string): boolean =>
      context.baseDependencies.some(
        (dependency) =>
          dependency.name === entry.split(".")[0] && hasEffects(dependency) && !Exclusions.of(dependency, base).isAll,
      );
    const added = base.effects ? now.filter((entry) => !was.includes(entry) && wasCompared(entry)) : [];
    return added.map((entry) => ({ what: `the effects on ${entry} were pinned and are now unpinned` }));
  },
};

/** Keys that the branch pins in its place are a change of `effects`. */
export const untouchedStores: Policy<string[] | undefined, RecordedEffects> = {
  compare: (was = [], now = [], { branch: { effects, unpinned = [] } }) =>
    was
      .filter((name) => effects && !now.includes(name) && !unpinned.includes(name) && !Object.hasOwn(effects, name))
      .map((name) => ({ what: `the effects on ${name} were pinned and are now unpinned` })),
};

/** Without its mark, a column passes for a new one, whatever it holds. */
export const leftOutColumns: Policy<Record<string, string> | undefined, RecordedEffects> = {
  compare(was = {}, now = {}, { branch }) {
    return Object.entries(was).flatMap(([place, marks]) => {
      const [dependency = "", ...table] = place.split(".");
      const { added, changed } = pinsOn(branch.effects, dependency).tables.get(table.join(".")) ?? {};
      const pinned = [added, changed].flatMap((rows) =>
        Array.isArray(rows) ? rows.flatMap(Object.keys) : (rows?.columns ?? []),
      );
      if (!(added ?? changed) || new LeftOut(marks).isKeptBy(new LeftOut(now[place] ?? ""), pinned)) return [];
      return {
        what: `a column that is left out of ${place} is gone, or holds something else`,
        was: marks,
        now: now[place],
        unshown: true,
      };
    });
  },
};
