/** The effects that a request always has, and how a trial's stand to them. */
import { countOf, fullPlaceOf } from "../effects/places.js";
import type { Effect } from "../model/effect.js";
import type { Baseline, CleanRun, Reading } from "../model/explore.js";
import { groupBy, unique } from "../util/group.js";
import { idFormsIn, type Traits, traitsOf, withoutIds } from "./traits.js";

/** Past this many in one slot, rows stand for others too, so only their number is compared. */
const COMPARED_ROWS = 100;

interface Fact {
  effect: Effect;
  traits: Traits;
}

export interface Gap {
  missing: Effect[];
  extra: Effect[];
}

export function sizeOfGap({ missing, extra }: Gap): number {
  return missing.length + extra.length;
}

/** Where an effect is, and of what kind: `db.ledger added`. */
export function slotOf(effect: Effect): string {
  return `${fullPlaceOf(effect)} ${effect.kind}`;
}

const slotted = new WeakMap<Reading, Map<string, Effect[]>>();

function slotsOf(reading: Reading): Map<string, Effect[]> {
  const slots = slotted.get(reading) ?? groupBy(reading.effects, slotOf);
  slotted.set(reading, slots);
  return slots;
}

export const effectsIn = (reading: Reading, slot: string): Effect[] => slotsOf(reading).get(slot) ?? [];

const sizeOf = (facts: Fact[]): number => countOf(facts.map(({ effect }) => effect));

/** How many effects there are in each slot, as text. Two runs with the same did the same, but for values. */
export function outlineOf(reading: Reading, leftOut: ReadonlySet<string> = new Set()): string {
  const slots = [...slotsOf(reading)].filter(([slot]) => !leftOut.has(slot));
  return String(slots.map(([slot, effects]) => `${slot} ${countOf(effects)}`).sort());
}

export function countIn(reading: Reading, slot: string): number {
  return countOf(effectsIn(reading, slot));
}

export function slotsIn(readings: Reading[]): string[] {
  return unique(readings.flatMap((reading) => [...slotsOf(reading).keys()]));
}

function varies(runs: Reading[], read: (run: Reading) => unknown): boolean {
  return unique(runs.map(read)).length > 1;
}

export class UsualEffects<Run extends Reading = CleanRun> {
  /** The slots that clean runs do not fill alike. Nothing is made of them. */
  readonly unsteady: ReadonlySet<string>;
  /** The places that some clean run touches. */
  readonly places: ReadonlySet<string>;
  /** By slot: the traits that clean runs do not agree on. */
  readonly #noise = new Map<string, Set<string>>();
  readonly #traits = new WeakMap<Effect, Traits>();
  readonly #idForms: Set<string>;

  constructor(
    readonly baseline: Baseline<Run>,
    private readonly read: typeof traitsOf = traitsOf,
  ) {
    const sets = [baseline.once, baseline.twice];
    const slots = slotsIn(sets.flat());
    this.#idForms = new Set(sets.flat().flatMap(({ effects }) => effects.flatMap(idFormsIn)));
    this.places = new Set(sets.flat().flatMap(({ effects }) => effects.map(fullPlaceOf)));
    this.unsteady = new Set(slots.filter((slot) => varies(baseline.once, (run) => countIn(run, slot))));
    for (const slot of slots) this.#noise.set(slot, new Set(sets.flatMap((runs) => this.#noiseIn(runs, slot))));
  }

  /** What the reading lacks of a clean run's, and what it has beyond. */
  gap(reading: Reading, clean: Reading): Gap {
    const gaps = slotsIn([clean, reading])
      .filter((slot) => !this.unsteady.has(slot))
      .map((slot) => this.#gapIn(slot, this.#factsIn(clean, slot), this.#factsIn(reading, slot)));
    return { missing: gaps.flatMap(({ missing }) => missing), extra: gaps.flatMap(({ extra }) => extra) };
  }

  /** The columns, or the paths in a body, in which two effects of one slot differ by more than noise. */
  #differingParts(one: Effect, other: Effect, now: number): string[] {
    const [a, b] = [one, other].map((effect) => this.#traitsOf(effect, now)) as [Traits, Traits];
    const differs = (name: string): boolean => a.get(name) !== b.get(name) && !this.#noise.get(slotOf(one))?.has(name);
    return unique([...a.keys(), ...b.keys()]).filter(differs);
  }

  /** By slot: the same, where an extra effect stands in for a missing one. */
  differing({ missing, extra }: Gap, now: number): Record<string, string[]> {
    const entries = missing.flatMap((wanted) => {
      const got = extra.find((effect) => slotOf(effect) === slotOf(wanted));
      return got ? [[slotOf(got), this.#differingParts(wanted, got, now)]] : [];
    });
    return Object.fromEntries(entries);
  }

  /** Whether the clean run has one like it. */
  has(clean: Reading, effect: Effect): boolean {
    const slot = slotOf(effect);
    const key = this.#keyOf(slot, this.#traitsOf(effect, clean.now));
    return this.#factsIn(clean, slot).some(({ traits }) => this.#keyOf(slot, traits) === key);
  }

  #traitsOf(effect: Effect, now: number): Traits {
    return withoutIds(this.read(effect, now), effect, this.#idForms);
  }

  #factsIn(reading: Reading, slot: string): Fact[] {
    return effectsIn(reading, slot).map((effect) => {
      const traits = this.#traits.get(effect) ?? this.#traitsOf(effect, reading.now);
      this.#traits.set(effect, traits);
      return { effect, traits };
    });
  }

  /** The traits on which runs with as many effects in the slot do not agree. */
  #noiseIn(runs: Reading[], slot: string): string[] {
    const traitsIn = (run: Reading): Traits[] => this.#factsIn(run, slot).map(({ traits }) => traits);
    const names = unique(runs.flatMap(traitsIn).flatMap((traits) => [...traits.keys()]));
    const alike = [...groupBy(runs, (run) => countIn(run, slot)).values()];
    const valuesOf = (run: Reading, name: string): unknown[] => traitsIn(run).map((traits) => traits.get(name));
    return names.filter((name) => alike.some((group) => varies(group, (run) => String(valuesOf(run, name).sort()))));
  }

  #keyOf(slot: string, traits: Traits): string {
    return JSON.stringify([...traits].filter(([name]) => !this.#noise.get(slot)?.has(name)).sort());
  }

  #gapIn(slot: string, wanted: Fact[], got: Fact[]): Gap {
    const isLarge = Math.max(sizeOf(wanted), sizeOf(got)) > COMPARED_ROWS;
    // A count of attempts that goes up is no more than a second attempt should leave. It counts only where it is missed.
    const isBookkeeping = ({ effect, traits }: Fact): boolean => effect.kind === "changed" && traits.size === 0;
    const spare = got.filter(isBookkeeping).slice(wanted.filter(isBookkeeping).length);
    const sides = [wanted, got.filter((fact) => !spare.includes(fact))].map((facts) =>
      groupBy(facts, ({ traits }) => (isLarge ? "" : this.#keyOf(slot, traits))),
    );
    const [missing = [], extra = []] = sides.map((side, index) =>
      [...side].flatMap(([key, facts]): Effect[] => {
        const surplus = sizeOf(facts) - sizeOf(sides[1 - index]?.get(key) ?? []);
        if (surplus <= 0) return [];
        const effects = facts.map(({ effect }) => effect);
        const { effect } = facts[0];
        return effect.kind === "call" || sizeOf(facts) === facts.length
          ? effects.slice(-surplus)
          : [{ ...effect, count: surplus }];
      }),
    );
    return { missing, extra };
  }
}
