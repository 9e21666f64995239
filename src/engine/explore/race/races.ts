/** Races a request with itself, and with the others of its scenario that it could get in the way of. */
import { routeOf } from "../../../effects/places.js";
import { isRow } from "../../../explore/excuses.js";
import { namesSentBy, touches } from "../../../explore/names-used.js";
import type { IsFirst } from "../../../explore/plan-trials.js";
import { checksFirst } from "../../../explore/race/holds.js";
import { isSelfPair } from "../../../explore/race/oracle.js";
import type { Config } from "../../../model/config.js";
import type { CallName, CleanRun } from "../../../model/explore.js";
import type { OtherTrial } from "../../../model/other-trial.js";
import type { RaceSymptom } from "../../../model/race.js";
import type { Path } from "../../../model/task.js";
import type { Errand, Lend } from "../errand.js";
import { makersOf } from "../makers.js";
import type { Survey } from "../survey.js";
import type { Stop } from "../visit.js";
import { Contest, type HoldTrial } from "./contest.js";
import { changesAnything, rivalsOf, sentBy, tablesChanged } from "./rivals.js";
import { pairOf, runToLimit, type TimedPair } from "./runs.js";
import { pairsWithFewerFields, pairsWithStranger, pairWithSibling, untriedSibling } from "./twins.js";

/** How often a request is sent to find a limit: where it uses something up, and where nothing shows how far it is. */
const SENDS_TO_LIMIT = { foreseen: 50, blind: 11 };

/** A drill cannot know how long after its reply the second request is at work. */
const UNKNOWN_LINGER_MS = 50;

/** How often the request has to be sent to be refused, if a number that it lowers says so. */
function sendsToLimit({ effects }: CleanRun): number {
  const counts = effects
    .filter(isRow)
    .flatMap(({ before, row }) =>
      Object.entries(before).map(([name, was]) => Math.floor(Number(was) / (Number(was) - Number(row[name]))) + 1),
    );
  const near = counts.filter((count) => count > 1 && count <= SENDS_TO_LIMIT.foreseen + 1);
  return Math.max(SENDS_TO_LIMIT.blind, ...near);
}

/** Whether one finding does for both. */
function explains(known: RaceSymptom, symptom: RaceSymptom): boolean {
  return (
    known.kind === symptom.kind &&
    (symptom.isMild || !known.isMild) &&
    symptom.atStake.every((place) => known.atStake.includes(place))
  );
}

export class Races implements Errand {
  readonly #contests: Contest[];
  #mayHaveLimit: boolean;
  /** The writes by which a second thing may be made, until that has been tried. */
  #makers: Stop[] = [];
  /** Why they made none. */
  #noSibling: string | undefined;

  private constructor(
    private readonly stop: Stop,
    pairs: TimedPair[],
    readonly isRestorable: boolean,
    private readonly config: Config,
    only?: CallName,
  ) {
    this.#contests = pairs.map((pair) => new Contest(pair, stop, only));
    this.#mayHaveLimit = !only && pairs.some(isSelfPair) && checksFirst(stop.clean.calls);
  }

  /** `isNew` says that no request like it has been raced with itself. */
  static plan(stop: Stop, survey: Survey, config: Config, isNew: boolean, isFirst: IsFirst): Races[] {
    if (!changesAnything(stop)) return [];
    const uuids = namesSentBy(stop.step).includes("uuid") ? [true, false] : [true];
    const own = isNew ? uuids.map((sharesUuid) => pairOf(stop, stop, sharesUuid)) : [];
    const rivals = rivalsOf(stop, survey, isFirst);
    const pairs = [
      ...own,
      ...(isNew ? [...pairsWithStranger(stop, config), ...pairsWithFewerFields(stop)] : []),
      ...rivals.map((rival) => pairOf(stop, rival, false)),
    ];
    if (pairs.length === 0) return [];
    const races = new Races(
      stop,
      pairs,
      [stop, ...rivals].every((one) => one.isRestorable),
      config,
    );
    if (isNew && checksFirst(stop.clean.calls)) races.#makers = makersOf(stop, survey);
    return [races];
  }

  /** The one schedule of a `together` step. */
  static replay(stop: Stop, { hold, other }: NonNullable<Path["onlyRace"]>, config: Config): Races {
    const step = sentBy(other) === sentBy(stop.step) ? stop.step : other;
    const pair = pairOf(stop, { step, lingerMs: UNKNOWN_LINGER_MS, pollMs: 0 }, false);
    return new Races(stop, [pair], stop.isRestorable && isSelfPair(pair), config, hold);
  }

  get trials(): OtherTrial[] {
    const contested = this.#contests.flatMap((contest): OtherTrial | OtherTrial[] => {
      const { holdTrials, pair } = contest;
      if (!holdTrials) return { kind: "race", name: `beside ${routeOf(pair.steps[1])}` };
      if (pair.twin === "sibling" && holdTrials.length === 0 && !contest.oracle.bothWork)
        return untriedSibling("the request does no work for the second thing that was made");
      return holdTrials.map(({ trial }) => trial);
    });
    return this.#noSibling ? [...contested, untriedSibling(this.#noSibling)] : contested;
  }

  search(lend: Lend): Promise<void> {
    return this.#search(lend, true);
  }

  async finish(lend: Lend): Promise<void> {
    await this.#search(lend, false);
    const weightOf = ({ suspicion }: HoldTrial): number =>
      suspicion ? (suspicion.isMild ? 1 : 1000) + suspicion.atStake.length : 0;
    const confirmed: RaceSymptom[] = [];
    for (const contest of this.#contests) {
      const suspects = (contest.holdTrials ?? []).filter(({ trial }) => trial.isSuspect);
      for (const holdTrial of suspects.sort((a, b) => weightOf(b) - weightOf(a))) {
        const { trial, suspicion } = holdTrial;
        if (suspicion && confirmed.some((known) => explains(known, suspicion)))
          trial.verdict = { kind: "finding", text: "it looked the same as a trial that was confirmed" };
        else await contest.confirm(holdTrial, lend, this.config.service.detectWithin);
        if (trial.proof) confirmed.push(trial.proof.symptom);
      }
    }
  }

  async #search(lend: Lend, isWarm: boolean): Promise<void> {
    if (this.#makers.length > 0) {
      const sibling = await pairWithSibling(this.stop, this.#makers, lend);
      if (!sibling) return;
      this.#makers = [];
      if (typeof sibling === "string") this.#noSibling = sibling;
      else this.#contests.push(new Contest(sibling, this.stop));
    }
    for (const contest of this.#contests) {
      if (!(await contest.search(lend, isWarm))) return;
      if (contest === this.#contests.at(-1) && this.#mayHaveLimit) await this.#findLimit(lend);
    }
  }

  /** A check that comes before an atomic write goes wrong only where there is room for just one more. */
  async #findLimit(lend: Lend): Promise<void> {
    const { stop } = this;
    const contest = this.#contests.findLast(({ pair }) => isSelfPair(pair));
    const fitsTwice = contest?.oracle
      .answersOf(0, "second")
      .every((answer) => contest.oracle.standing(0, answer) === "success");
    const limit =
      fitsTwice &&
      (await lend(async (spot, spoil) => {
        const found = await runToLimit(spot, stop.step, sendsToLimit(stop.clean));
        if (!found) return 0;
        const { status } = found.refusal.exchange.answer;
        if (status !== null && status !== 429) return found.count;
        spoil();
        // A quota is counted in the request's own tables. A rate limiter elsewhere goes by the clock.
        const tables = tablesChanged(stop);
        return status === 429 && found.refusal.calls.some((call) => touches(call, tables)) ? found.count : 0;
      }));
    if (limit !== undefined) this.#mayHaveLimit = false;
    if (contest && limit && limit > 1) this.#contests.push(new Contest({ ...contest.pair, lead: limit - 1 }, stop));
  }
}
