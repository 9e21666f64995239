/** Holds what a step was seen to do against its `expect.effects` and its `recorded.effects`. */

import type { Scope } from "../core/template.js";
import type { DependencyConfig } from "../model/config.js";
import type { Expectation } from "../model/drill.js";
import type {
  Effect,
  EffectDifference,
  EffectVerdict,
  PinnedEffects,
  PinnedRows,
  RecordedEffects,
  RowChange,
  RowEffect,
  StepEffects,
} from "../model/effect.js";
import { groupBy } from "../util/group.js";
import type { JsonObject } from "../util/json.js";
import { isOnlyTouched } from "./columns.js";
import { type Candidates, compareListed, type Outcome } from "./compare.js";
import { compareCounted, compareSummary, isCounted } from "./compare-many.js";
import { Exclusions, plainName } from "./exclusions.js";
import type { Fitting } from "./fit.js";
import { LeftOut } from "./left-out.js";
import { fullPlaceOf, isBackground, pinsOn, placeOfCall, recordedOn } from "./places.js";

export const ROW_CHANGES: RowChange[] = ["added", "changed", "removed"];

export interface Judging {
  scope: Scope;
  now: number;
  dependencies: DependencyConfig[];
  /** The signatures of what the service also does unasked. */
  background: string[];
}

type Found = Pick<EffectVerdict, "differences" | "additions">;

/** One dependency's effects, as one key of the step sees them. */
class Comparison {
  readonly found: Found = { differences: [], additions: [] };

  constructor(
    private readonly dependency: string,
    private readonly effects: Effect[],
    private readonly isSpare: (effect: Effect) => boolean,
    private readonly fitting: Fitting,
  ) {}

  get tables(): string[] {
    return this.effects.flatMap((effect) => (effect.kind === "call" ? [] : effect.table.name));
  }

  calls(patterns: JsonObject[]): void {
    const calls = this.effects.filter((effect) => effect.kind === "call");
    const counted = patterns.filter(isCounted);
    const places = counted.map(placeOfCall);
    const others = calls.filter(({ call }) => !places.includes(placeOfCall(call)));
    const outcomes = [
      ...counted.map((pattern) => compareCounted(pattern, this.#split(calls), this.fitting)),
      ...compareListed(
        patterns.filter((pattern) => !isCounted(pattern)),
        this.#split(others),
        this.fitting,
      ),
    ];
    for (const outcome of outcomes) this.#enter(outcome, placeOfCall(outcome.subject ?? {}), "call");
  }

  rows(table: string, kind: RowChange, pinned: PinnedRows[RowChange] = [], leftOut?: LeftOut): void {
    const isHere = (effect: Effect): effect is RowEffect =>
      effect.kind === kind && plainName(effect.table.name) === plainName(table);
    const [rows, fitting] = [this.#split(this.effects.filter(isHere)), { ...this.fitting, leftOut }];
    const outcomes = Array.isArray(pinned)
      ? compareListed(pinned, rows, fitting)
      : [compareSummary(pinned, rows, fitting)];
    for (const outcome of outcomes) this.#enter(outcome, table, kind);
  }

  #split<Kind extends Effect>(effects: Kind[]): Candidates<Kind> {
    const sorted = groupBy(effects, this.isSpare);
    return { own: sorted.get(false) ?? [], spare: sorted.get(true) ?? [] };
  }

  #enter(outcome: Outcome, place: string, kind: EffectDifference["kind"]): void {
    const where = { against: this.fitting.against, dependency: this.dependency, place, kind };
    for (const list of ["differences", "additions"] as const) {
      this.found[list].push(...outcome[list].map((misfit) => ({ ...where, ...misfit })));
    }
  }
}

/** Only what is named is compared. An empty mapping, at any level, says that nothing changed there. */
function compareExpected(expected: PinnedEffects, name: string, comparison: Comparison): void {
  if (Object.keys(expected).length > 0 && !Object.hasOwn(expected, name)) return;
  const { calls, tables } = pinsOn(expected, name);
  comparison.calls(calls);
  const named = tables.size > 0 ? tables : new Map(comparison.tables.map((table): [string, PinnedRows] => [table, {}]));
  for (const [table, pinned] of named) {
    const kinds = ROW_CHANGES.filter((kind) => pinned[kind]);
    for (const kind of kinds.length > 0 ? kinds : ROW_CHANGES) comparison.rows(table, kind, pinned[kind]);
  }
}

function compareRecorded(
  recorded: RecordedEffects,
  name: string,
  exclusions: Exclusions,
  comparison: Comparison,
): void {
  const { calls, tables } = recordedOn(recorded, name);
  comparison.calls(calls.filter((call) => !exclusions.hasCall(call)));
  for (const table of new Set([...tables.keys(), ...comparison.tables])) {
    if (exclusions.hasTable(table)) continue;
    const marks = recorded.leftOut?.[`${name}.${table}`];
    for (const kind of ROW_CHANGES) {
      const pinned = exclusions.trimPins(table, kind, tables.get(table)?.[kind]);
      comparison.rows(table, kind, pinned, marks === undefined ? undefined : new LeftOut(marks));
    }
  }
}

export function judgeEffects(
  { expect, recorded }: { expect?: Pick<Expectation, "effects">; recorded?: RecordedEffects },
  { all, read }: Pick<StepEffects, "all" | "read">,
  { scope, now, dependencies, background }: Judging,
): EffectVerdict {
  const isSpare = (effect: Effect): boolean => isBackground(effect, background, now) || isOnlyTouched(effect, now);
  // Whatever is pinned on a dependency that the config no longer has is missing.
  const gone = Object.keys(recorded?.effects ?? {}).filter((name) => !dependencies.some((each) => each.name === name));
  const found = [...dependencies.filter(({ name }) => read.includes(name)), ...gone.map((name) => ({ name }))].flatMap(
    (dependency): Found[] => {
      const { name } = dependency;
      const own = all.filter((effect) => effect.dependency === name);
      // What `expect` asks for is looked for even where effects are ignored.
      const ignored = new Exclusions(dependency);
      const isUnasked = (effect: Effect): boolean => ignored.apply([effect]).every(isSpare);
      const meant = new Comparison(name, own, isUnasked, { scope, now, against: "expect" });
      if (expect?.effects) compareExpected(expect.effects, name, meant);

      const exclusions = Exclusions.of(dependency, recorded);
      const replayed = new Comparison(name, exclusions.apply(own), isSpare, { scope, now, against: "recorded" });
      if (recorded?.effects) compareRecorded(recorded, name, exclusions, replayed);
      return [meant.found, replayed.found];
    },
  );
  return {
    differences: found.flatMap(({ differences }) => differences),
    additions: found.flatMap(({ additions }) => additions),
    background: [...new Set(all.filter((effect) => isBackground(effect, background, now)).map(fullPlaceOf))],
    unrepeated: [],
  };
}
