/** One pair of requests, from its runs in turn to a verdict on each hold. */
import { describeCall, isSameCall } from "../../../criteria/call-faults.js";
import { isForeign } from "../../../criteria/effects.js";
import { routeOf } from "../../../effects/places.js";
import { namesSentBy } from "../../../explore/names-used.js";
import { planHolds } from "../../../explore/race/holds.js";
import { judgeRace } from "../../../explore/race/judge.js";
import { isSelfPair, Oracle, otherThan, SIDES } from "../../../explore/race/oracle.js";
import { outlineOf } from "../../../explore/usual-effects.js";
import type { CallName, SeenCall } from "../../../model/explore.js";
import type { OtherTrial } from "../../../model/other-trial.js";
import type { Hold, Interleaving, RaceSymptom, SerialRun } from "../../../model/race.js";
import { describeAnswer } from "../../../util/http.js";
import type { Lend } from "../errand.js";
import type { Spot } from "../round.js";
import type { Stop } from "../visit.js";
import { GIVEN_UP, holdAlone, runAtOnce, runInTurn, type TimedPair } from "./runs.js";

/** How often each order is run before a difference counts: in a warm world, and in fresh ones. */
const ROUNDS = { warm: 4, fresh: 2 };

/** How long effects get to come right during the search. */
const HASTY_MS = 20;

/** One place to hold a request of the pair, on its way to a verdict. */
export interface HoldTrial {
  hold: Hold;
  trial: OtherTrial<"race">;
  suspicion?: RaceSymptom;
}

const PROGRESS = {
  answered: "",
  lock: ", after a wait for a lock",
  service: ", after a wait in the service",
  unread: "",
  busy: "",
};

const TWINS = {
  stranger: "the stranger sends it",
  sibling: "it is sent for another thing",
  fewer: "it is sent with one more field",
};

const ONE_THREAD =
  "the service takes one request at a time, which hides a race: start it with threads or workers, as with gunicorn's --threads 32";

function describeOther(pair: TimedPair, { side }: Hold): string {
  const limit = pair.lead > 0 ? ` with room for one, after ${pair.lead} more` : "";
  const hasOwnUuid = !pair.sharesUuid && namesSentBy(pair.steps[0]).includes("uuid");
  if (isSelfPair(pair)) return `it is sent again${hasOwnUuid ? " with another uuid" : ""}${limit}`;
  if (pair.twin) return TWINS[pair.twin];
  return side === 0 ? `${routeOf(pair.steps[1])} is sent` : "it is sent";
}

function whyNot({ session }: Spot, { dependency, isInTransaction }: SeenCall): string | undefined {
  const { world, config } = session;
  if (config.dependencies.some((each) => each.name === dependency && isForeign(each)))
    return `firedrill did not start ${dependency}`;
  const { isSerial, calls } = world.instance(dependency);
  if (!calls.offers.includes("hold")) return `the calls of ${dependency} cannot be held`;
  return isSerial && isInTransaction
    ? "PGlite runs one transaction at a time, which hides a race: install PostgreSQL"
    : undefined;
}

export class Contest {
  /** Unset until both orders have been run. */
  holdTrials: HoldTrial[] | undefined;
  #runs: SerialRun[] = [];
  /** An oracle is costly to make, so it is kept until what it was made of is replaced. */
  #latest: { runs: SerialRun[]; unsteady: Stop["unsteady"]; oracle: Oracle } | undefined;
  /** Set once a warm world has shown that the process remembers one of the two. */
  #isRemembered = false;

  constructor(
    readonly pair: TimedPair,
    private readonly stop: Stop,
    /** The one hold that a `together` step asks for. */
    private readonly only?: CallName,
  ) {}

  get oracle(): Oracle {
    const { unsteady } = this.stop;
    if (this.#latest?.runs !== this.#runs || this.#latest.unsteady !== unsteady)
      this.#latest = { runs: this.#runs, unsteady, oracle: new Oracle(this.pair, this.#runs, unsteady) };
    return this.#latest.oracle;
  }

  get #rounds(): number {
    return this.#runs.filter(({ first }) => first === 0).length;
  }

  /** Tries each hold that is open. Tells whether it got through. */
  async search(lend: Lend, isWarm: boolean): Promise<boolean> {
    if (isWarm && this.#isRemembered) return false;
    if (!this.holdTrials && !(await this.#runInTurn(lend, isWarm))) return false;
    for (const holdTrial of this.holdTrials?.filter(({ trial }) => !trial.verdict && !trial.isSuspect) ?? []) {
      const run = await this.#runAtOnce(lend, holdTrial.hold, HASTY_MS);
      if (run === undefined) return false;
      while (typeof run === "object" && isWarm && this.#rounds < ROUNDS.warm && this.#mayBeNoise(run))
        if (!(await this.#runInTurn(lend, isWarm))) return false;
      // A call may be one that only a cold process makes.
      if (typeof run === "string" && run !== GIVEN_UP && isWarm) holdTrial.trial.isSuspect = true;
      else this.#enter(holdTrial, run);
    }
    return true;
  }

  /** Makes a suspect the first thing that a fresh world meets, and holds it against fresh runs in turn and a hold alone. */
  async confirm(holdTrial: HoldTrial, lend: Lend, settleMs: number): Promise<void> {
    const { trial, suspicion } = holdTrial;
    const run = await this.#runAtOnce(lend, holdTrial.hold, suspicion?.kind === "effects" ? settleMs : HASTY_MS);
    if (run === undefined) return;
    const enough = this.#rounds + (this.#rounds < ROUNDS.fresh ? ROUNDS.fresh : 1);
    while (typeof run === "object" && judgeRace(run, this.oracle) && this.#rounds < enough)
      if (!(await this.#runInTurn(lend, false))) return;
    const symptom = this.#enter(holdTrial, run);
    if (!symptom || typeof run === "string") return;
    const { oracle, pair } = this;
    const control = await lend(async (spot) => ({ outcome: await holdAlone(spot, pair, oracle, run) }));
    if (!control) return;
    trial.isSuspect = false;
    if (!control.outcome || !oracle.isAsAlone(run.hold.side, control.outcome)) {
      trial.verdict = { kind: "not tried", text: GIVEN_UP };
      return;
    }
    const serial = (isSelfPair(pair) ? [0] : SIDES).flatMap(
      (side) => this.#runs.findLast(({ first }) => first === side) ?? [],
    );
    trial.verdict = { kind: "finding", text: this.#describe(run) };
    trial.proof = { pair, run, symptom, serial };
  }

  #mayBeNoise(run: Interleaving): boolean {
    return ["effects", "both-won", "same-value"].includes(judgeRace(run, this.oracle)?.kind ?? "");
  }

  #describe({ exchanges, hold, progress }: Interleaving): string {
    const answers = [hold.side, otherThan(hold.side)].map((side) => describeAnswer(exchanges[side].answer));
    return answers.join(" and ") + PROGRESS[progress];
  }

  #enter(holdTrial: HoldTrial, run: Interleaving | string): RaceSymptom | undefined {
    const { trial } = holdTrial;
    holdTrial.suspicion = typeof run === "string" ? undefined : judgeRace(run, this.oracle);
    trial.isSuspect = holdTrial.suspicion !== undefined;
    if (typeof run === "string") trial.verdict = { kind: "not tried", text: run };
    else if (holdTrial.suspicion) return holdTrial.suspicion;
    else if (run.progress === "unread") trial.verdict = { kind: "not tried", text: ONE_THREAD };
    else if (run.progress === "busy")
      trial.verdict = {
        kind: "undecided",
        text: "the second request neither ended nor waited while the first was held",
      };
    else trial.verdict = { kind: "passed", text: this.#describe(run) };
    return undefined;
  }

  #runAtOnce(lend: Lend, hold: Hold, ms: number): Promise<Interleaving | string | undefined> {
    const { oracle, pair } = this;
    return lend(async (spot, spoil) => {
      const isWell = (run: Interleaving): boolean => judgeRace(run, oracle)?.kind !== "effects";
      const run = await runAtOnce(spot, pair, oracle, hold, { ms, isWell });
      if (run === GIVEN_UP || (typeof run === "object" && run.exchanges.some(({ answer }) => answer.status === null)))
        spoil();
      return run;
    });
  }

  /** Runs each order once more. Tells whether that worked. */
  async #runInTurn(lend: Lend, isWarm: boolean): Promise<boolean> {
    const round: SerialRun[] = [];
    let where: Spot | undefined;
    for (const first of isSelfPair(this.pair) ? [SIDES[0]] : SIDES) {
      const run = await lend(async (spot, spoil) => {
        where = spot;
        const made = await runInTurn(spot, this.pair, first);
        if (!isWarm || !this.#showsMemory(made)) return made;
        spoil();
        [this.#isRemembered, this.#runs, this.holdTrials] = [true, [], undefined];
        return undefined;
      });
      if (!run) return false;
      round.push(run);
    }
    this.#runs = [...this.#runs, ...round];
    if (where) this.holdTrials ??= this.#plan(where);
    return true;
  }

  /** Whether the request that came first did otherwise than it did before, on the same data. */
  #showsMemory({ first, outcomes: [, alone, both] }: SerialRun): boolean {
    const earlier = this.#runs.find((run) => run.first === first)?.outcomes[1];
    const usual = earlier?.exchanges[first] ?? (first === 0 ? this.stop.clean.exchange : undefined);
    const reading = earlier ?? (first === 0 && this.pair.lead === 0 ? this.stop.clean : alone);
    const hasVanished = alone.effects.length === 0 && outlineOf(reading, this.stop.unsteady) !== "";
    return (
      both.exchanges.some((exchange) => [null, 429].includes(exchange?.answer.status ?? null)) ||
      (!!usual && usual.answer.status !== alone.exchanges[first]?.answer.status) ||
      hasVanished
    );
  }

  #plan(spot: Spot): HoldTrial[] {
    const { only, pair } = this;
    const made = this.#runs[0]?.calls[0] ?? [];
    const holds = only
      ? made.filter((call) => isSameCall(call, only)).map((call) => ({ ...call, side: SIDES[0] }))
      : planHolds(this.oracle);
    return holds.map((seen) => {
      const { dependency, call, nth, side } = seen;
      const hold = { dependency, call, nth, side };
      const name = `${side === 1 ? `${routeOf(pair.steps[1])} is ` : ""}held before ${describeCall(hold)} on ${dependency} while ${describeOther(pair, hold)}`;
      const text = whyNot(spot, seen);
      return { hold, trial: { kind: "race", name, verdict: text ? { kind: "not tried", text } : undefined } };
    });
  }
}
