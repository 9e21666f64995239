/** How a branch can ask less of a step's effects than its base did. */
import { hasEffects } from "../../criteria/effects.js";
import { pairNearest } from "../../effects/compare.js";
import { Exclusions } from "../../effects/exclusions.js";
import { ROW_CHANGES } from "../../effects/judge.js";
import { pinsOn } from "../../effects/places.js";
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
  const changes = (i: number, j: number): Change[] => compareJsonPins(name, was[i] ?? {}, now[j] ?? {});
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
  return count === was.count && (was.columns ?? []).every((column) => columns.includes(column))
    ? []
    : [lost(name, was, now)];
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
  compare(was, now, { name, base, context }) {
    if (was === undefined) return [];
    if (now === undefined) return [lost(name, was)];
    return unique([...Object.keys(was), ...Object.keys(now)]).flatMap((dependency) => {
      const { ignoreEffects } = context.baseDependencies.find((each) => each.name === dependency) ?? {};
      const free = new Exclusions({ name: dependency, ignoreEffects }, base.unpinned);
      const [before, after] = [pinsOn(was, dependency), pinsOn(now, dependency)];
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
          dependency.name === entry.split(".")[0] && hasEffects(dependency) && !new Exclusions(dependency, was).isAll,
      );
    const added = base.effects ? now.filter((entry) => !was.includes(entry) && wasCompared(entry)) : [];
    return added.map((entry) => ({ what: `the effects on ${entry} were pinned and are now unpinned` }));
  },
};

/** With a lower count, more columns would pass for new ones. */
export const columnCounts: Policy<Record<string, number> | undefined, RecordedEffects> = {
  compare(was = {}, now = {}, { name, branch }) {
    const isStillPinned = (table: string): boolean => {
      const [dependency = "", ...rest] = table.split(".");
      const { added, changed } = pinsOn(branch.effects, dependency).tables.get(rest.join(".")) ?? {};
      return !!(added ?? changed);
    };
    return Object.entries(was)
      .filter(([table, count]) => isStillPinned(table) && (now[table] ?? 0) < count)
      .map(([table, count]) => lost(`${name} of ${table}`, count, now[table]));
  },
};
