/** The legal outcomes of a pair: those that some order of the two gives, or one of them alone. */
import { passes } from "../../criteria/answers.js";
import { fullPlaceOf } from "../../effects/places.js";
import type { Effect, RowEffect } from "../../model/effect.js";
import type { Outcome, Pair, SerialRun, Side } from "../../model/race.js";
import { groupBy } from "../../util/group.js";
import type { Answer } from "../../util/http.js";
import { isRow, TAKES_BACK } from "../excuses.js";
import { asksForRemoval } from "../operation.js";
import { hasKeyOf } from "../stranger/things.js";
import { traitsWithMoves } from "../traits.js";
import { type Gap, sizeOfGap, slotOf, UsualEffects } from "../usual-effects.js";
import { grantsAccess, prizeIn, type Standing, standingOf } from "./answers.js";

export const SIDES = [0, 1] as const satisfies Side[];

export const otherThan = (side: Side): Side => (side === 0 ? 1 : 0);

/** How a service marks an attempt that it gave up. */
const GIVEN_UP =
  /fail|cancel|reject|void|declin|abort|expired|conflict|denied|refus|duplicate|error|revers|refund|stale|supersed|outdat|discard/i;

/** One legal outcome, from each run that gave it. */
export type Legal = UsualEffects<Outcome>;

function mirrored({ first, outcomes, calls }: SerialRun): SerialRun {
  const swap = (outcome: Outcome): Outcome => ({ ...outcome, exchanges: [outcome.exchanges[1], outcome.exchanges[0]] });
  const [none, alone, both] = outcomes;
  return { first: otherThan(first), outcomes: [none, swap(alone), swap(both)], calls: [calls[1], calls[0]] };
}

export const isSelfPair = ({ steps: [a, b] }: Pair): boolean => a === b;

export class Oracle {
  /** With both orders among them. */
  readonly runs: SerialRun[];
  readonly #legal: Legal[];
  readonly #unsteady: Set<string>;
  readonly #places: Set<string>;

  /** `unsteady` has the slots that are already known to be filled only sometimes. */
  constructor(
    readonly pair: Pair,
    runs: SerialRun[],
    unsteady: Iterable<string> = [],
  ) {
    this.runs = isSelfPair(pair) ? [...runs, ...runs.map(mirrored)] : runs;
    const all = this.runs.flatMap(({ first, outcomes }) => outcomes.map((outcome) => ({ first, outcome })));
    const alike = groupBy(all, ({ first, outcome }) =>
      JSON.stringify([first, SIDES.map((side) => outcome.exchanges[side]?.answer.status)]),
    );
    this.#legal = [...alike.values()].map(
      ([{ outcome }, ...rest]) =>
        new UsualEffects({ once: [outcome, ...rest.map((one) => one.outcome)], twice: [] }, traitsWithMoves),
    );
    this.#unsteady = new Set([...unsteady, ...this.#legal.flatMap((legal) => [...legal.unsteady])]);
    this.#places = new Set(this.#legal.flatMap(({ places }) => [...places]));
  }

  /** Whether each does its work when it comes first. */
  get bothWork(): boolean {
    const alone = this.runs.find(({ first }) => first === 1)?.outcomes[1];
    return SIDES.every((side) => this.answersOf(side, "first").every(passes)) && !!alone?.effects.length;
  }

  /** Whether both work, and get in each other's way or change one row. */
  get meetOnARow(): boolean {
    const [one = [], other = []] = SIDES.map(
      (side) => this.runs.find(({ first }) => first === side)?.outcomes[1].effects,
    );
    const conductOf = (side: Side, first: Side): string => {
      const run = this.runs.find((each) => each.first === first);
      const calls = run?.calls[side].filter(({ isBackground }) => !isBackground).map(({ call }) => call);
      return `${run?.outcomes[2].exchanges[side]?.answer.status} ${calls?.sort()}`;
    };
    const changed = one.filter(isRow).filter(({ kind }) => kind === "changed");
    const isShared = other
      .filter(isRow)
      .some((row) => changed.some((own) => slotOf(own) === slotOf(row) && hasKeyOf(own, row.row)));
    return this.bothWork && (isShared || SIDES.some((side) => conductOf(side, 0) !== conductOf(side, 1)));
  }

  /** What that side got when it came first, or second. */
  answersOf(side: Side, place: "first" | "second"): Answer[] {
    const runs = this.runs.filter(({ first }) => (first === side) === (place === "first"));
    return runs.flatMap(({ outcomes: [, , both] }) => both.exchanges[side]?.answer ?? []);
  }

  standing(side: Side, answer: Answer): Standing {
    return standingOf(answer, this.answersOf(side, "first")[0] ?? answer);
  }

  /** Each legal outcome, with how the effects of this one stand to it and whether the answers fit. The nearest is first. */
  compare(outcome: Outcome): { legal: Legal; gap: Gap; fits: boolean }[] {
    const hasLoser = SIDES.some((side) => !this.#hasSucceeded(side, outcome));
    return this.#legal
      .map((legal) => {
        const [example] = legal.baseline.once;
        const whole = legal.gap(outcome, example);
        const isSteady = (effect: Effect): boolean => !this.#unsteady.has(slotOf(effect));
        const excused = hasLoser ? this.#leftOnRecord(whole.extra) : [];
        const extra = whole.extra.filter(
          (effect) => this.#places.has(fullPlaceOf(effect)) && !excused.includes(effect),
        );
        const gap = { missing: whole.missing.filter(isSteady), extra: extra.filter(isSteady) };
        return { legal, gap, fits: SIDES.every((side) => this.#fits(side, outcome, example)) };
      })
      .sort((a, b) => sizeOfGap(a.gap) - sizeOfGap(b.gap) || Number(b.fits) - Number(a.fits));
  }

  /** Whether a request that was sent alone ended as it does when it comes first. */
  isAsAlone(side: Side, outcome: Outcome): boolean {
    const status = outcome.exchanges[side]?.answer.status;
    return (
      this.answersOf(side, "first").some((answer) => answer.status === status) &&
      this.compare(outcome).some(({ gap, fits }) => fits && sizeOfGap(gap) === 0)
    );
  }

  /**
   * Whether a request that in turn gets `wanted` may be told that what it asks for is so, whoever made it so: that a thing
   * is gone, is not modified, or is there by an `ON CONFLICT`.
   */
  maySucceedAnyway(side: Side, got: Answer, wanted: Answer): boolean {
    const isSelf = isSelfPair(this.pair);
    if (asksForRemoval(this.pair.steps[side])) return isSelf || [404, 410].includes(wanted.status ?? 0);
    const writes = this.runs.find(({ first }) => first === side)?.calls[side].filter(({ isWrite }) => isWrite) ?? [];
    const ignoresClash =
      writes.length > 0 && writes.every(({ gist }) => /\bon conflict\b.*\bdo nothing\b/is.test(gist));
    return isSelf && !grantsAccess(got) && (wanted.status === 304 || ignoresClash);
  }

  /** A success that the request never gets in turn, such as "in progress", is no claim to have done the work. */
  #hasSucceeded(side: Side, { exchanges }: Outcome): boolean {
    const answer = exchanges[side]?.answer;
    if (!answer || this.standing(side, answer) !== "success") return false;
    const usual = [...this.answersOf(side, "first"), ...this.answersOf(side, "second")];
    return usual.some((one) => prizeIn(one) === prizeIn(answer));
  }

  #fits(side: Side, outcome: Outcome, legal: Outcome): boolean {
    const [got, wanted] = [outcome, legal].map(({ exchanges }) => exchanges[side]?.answer);
    if (!got || !wanted) return !this.#hasSucceeded(side, outcome) && (!!got || !wanted);
    const [is, should] = [this.standing(side, got), this.standing(side, wanted)];
    if (is === "failure" || (is === "success") === (should === "success")) return true;
    return is === "success" && (this.maySucceedAnyway(side, got, wanted) || !this.#hasSucceeded(side, outcome));
  }

  /** Of what a loser left: a row that it marked as given up, that row's children, and a call that it took back. */
  #leftOnRecord(extra: Effect[]): Effect[] {
    const usual = this.runs.flatMap(({ outcomes: [, , both] }) => both.effects).filter(isRow);
    // A word that the winner's row has too, as a ledger's "refund" is, says what the row is and not how it went.
    const isMarked = ({ kind, table, row }: RowEffect): boolean =>
      kind === "added" &&
      Object.entries(row).some(
        ([name, value]) =>
          typeof value === "string" &&
          value.length < 40 &&
          GIVEN_UP.test(value) &&
          !usual.some((one) => one.table.name === table.name && one.row[name] === value),
      );
    const marked = extra.filter(isRow).filter(isMarked);
    const takenBackOn = extra
      .filter((effect) => !isRow(effect) && !this.#places.has(fullPlaceOf(effect)))
      .filter((effect) => TAKES_BACK.test(fullPlaceOf(effect).slice(effect.dependency.length + 1)))
      .map(({ dependency }) => dependency);
    return extra.filter((effect) =>
      isRow(effect)
        ? marked.includes(effect) ||
          (effect.kind === "added" &&
            effect.table.columns.some(({ references }) => marked.some(({ table }) => table.name === references)))
        : takenBackOn.includes(effect.dependency),
    );
  }
}
