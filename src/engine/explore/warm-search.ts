/** The quick part: one world, whose stores are put back after each trial. It settles what goes well, and accuses nobody. */

import { timedOut } from "../../criteria/answers.js";
import { isSameCall } from "../../criteria/call-faults.js";
import { changesElsewhere } from "../../criteria/effects.js";
import { isUsual, showsMemory } from "../../explore/wear.js";
import type { Call, Connection } from "../../model/call.js";
import type { CallFault, CleanRun, Trial } from "../../model/explore.js";
import { sendCleanly } from "./clean.js";
import type { Case, Inquiry } from "./inquiry.js";
import { hasty } from "./patience.js";
import type { Spot } from "./round.js";
import { runTrial } from "./trial.js";

/** Of each clean round that a baseline is made of: whether the request is sent twice in it. */
const CLEAN_ROUNDS = [true, false, true, false];

/** How many more clean sends it takes to tell a world that has changed from an effect that comes only sometimes. */
const SECOND_OPINIONS = 3;

/** How long a service gets to show that a trial has killed it. */
const AFTERSHOCK_MS = 30;

/** Searches as much of one request as one world lasts for. */
export class WarmSearch {
  /** The connections to stores that a failed request was the last to use, which may never have gone back to their pool. */
  readonly #parked = new Map<Connection, CallFault>();
  #latest: { one: Case; trial: Trial } | undefined;

  constructor(
    private readonly spot: Spot,
    private readonly inquiry: Inquiry,
  ) {}

  /** Tells whether the world is still as it was. `isUnused` says that nothing else has been explored in it. */
  async run(isUnused: boolean): Promise<boolean> {
    const { inquiry } = this;
    if (!inquiry.hasBaseline && !(await this.#takeBaseline(isUnused))) return false;
    try {
      for (const isRepeated of [false, true]) {
        for (let one = inquiry.nextWarm; one && (isRepeated || !one.isRepeated); one = inquiry.nextWarm) {
          if (!(await this.#try(one))) return false;
        }
        if (!isRepeated && this.#parked.size > 0 && !(await this.#isUnworn())) return false;
        this.#suspectParked();
      }
      await this.spot.session.awaitExit(AFTERSHOCK_MS);
      return !(await this.#hasDied());
    } finally {
      this.#suspectParked();
    }
  }

  async #takeBaseline(isUnused: boolean): Promise<boolean> {
    const { inquiry, spot } = this;
    const runs: CleanRun[][] = [];
    let isRestored = true;
    for (const isTwice of CLEAN_ROUNDS) {
      runs.push(await sendCleanly(spot, inquiry.stop, isTwice));
      isRestored = !spot.session.crashed && (await spot.checkpoint.restore());
      if (!isRestored || runs.flat().some(({ exchange }) => exchange.answer.status === null)) break;
    }
    const once = runs.flatMap((pair) => pair.slice(0, 1));
    if (!isRestored || runs.length < CLEAN_ROUNDS.length || showsMemory(inquiry.stop.clean, once)) {
      // In a world that has been used, that may be the doing of an earlier request.
      if (isUnused) for (const one of inquiry.cases) one.needsFreshWorld = true;
      return false;
    }
    inquiry.learn(runs);
    Object.assign(inquiry, { hasBaseline: true, hasFreshControl: isUnused });
    for (const one of inquiry.cases) {
      one.needsFreshWorld ||= !once.slice(1).some(({ calls }) => calls.some((call) => isSameCall(call, one.fault)));
    }
    return true;
  }

  /** Tells whether the world can be used further. */
  async #try(one: Case): Promise<boolean> {
    const { inquiry, spot } = this;
    const { stop, standard } = inquiry;
    const patience = hasty(stop, spot.session.config);
    const onCalls = (calls: Call[], isFailed: boolean): void =>
      this.#note(calls, isFailed && !one.isRepeated ? one.fault : undefined);
    const trial = await runTrial(one.fault, one.isRepeated, { spot, stop, standard, patience, onCalls });
    if (!trial.isDelivered) {
      // If the one before has killed the service, this case has not had its turn.
      if (await this.#hasDied()) return false;
      one.needsFreshWorld = true;
      return !timedOut(trial.first.exchange.answer) && (await this.#isUnworn());
    }
    this.#latest = { one, trial };
    const judgement = trial.obstacle ?? inquiry.enter(one, trial);
    if (judgement === undefined) return spot.checkpoint.restore();
    one.needsFreshWorld = true;
    if (typeof judgement === "string") return this.#isUnworn();
    if (judgement.rule === "no-recovery" && one.isRepeated) {
      for (const other of inquiry.cases) other.needsFreshWorld ||= other.isRepeated;
    }
    return !["crash", "no-deadline", "no-recovery"].includes(judgement.rule) && this.#isUnworn();
  }

  /** A crash that comes after its trial was judged reopens that. */
  async #hasDied(): Promise<boolean> {
    const death = await this.spot.session.postMortem(this.spot.step.at);
    if (!death) return false;
    if (this.#latest) {
      const { one, trial } = this.#latest;
      one.verdict = undefined;
      this.inquiry.enter(one, { ...trial, ...death });
    } else for (const one of this.inquiry.cases) one.needsFreshWorld = true;
    return true;
  }

  /** Restores the stores, and sees by a clean send whether that was enough. */
  async #isUnworn(): Promise<boolean> {
    const { inquiry, spot } = this;
    const runs: CleanRun[][] = [];
    while (runs.length <= SECOND_OPINIONS && (await spot.checkpoint.restore())) {
      const pair = await sendCleanly(spot, inquiry.stop, false, (calls) => this.#note(calls));
      const [run] = pair;
      if (!run || run.exchange.answer.status !== inquiry.stop.clean.exchange.answer.status) break;
      runs.push(pair);
      if (!isUsual(run, inquiry.standard.usual)) continue;
      inquiry.learn(runs);
      return spot.checkpoint.restore();
    }
    return false;
  }

  #note(calls: Call[], fault?: CallFault): void {
    const { dependencies } = this.spot.session.config;
    for (const { dependency, connection } of calls) {
      const isStore = dependencies.some((each) => each.name === dependency && !changesElsewhere(each));
      if (fault && isStore) this.#parked.set(connection, fault);
      else this.#parked.delete(connection);
    }
  }

  #suspectParked(): void {
    for (const [{ isClosed }, fault] of this.#parked) if (!isClosed) this.inquiry.repeatAlso(fault);
    this.#parked.clear();
  }
}
