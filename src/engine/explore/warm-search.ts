/** The quick part: one world, whose stores are put back after each trial. It settles what goes well, and accuses nobody. */

import { setTimeout as sleep } from "node:timers/promises";
import { timedOut } from "../../criteria/answers.js";
import { isSameCall } from "../../criteria/call-faults.js";
import { isOutside } from "../../criteria/effects.js";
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

/** Clean runs that disagree are made again with this much time for their work, before any of it is taken for noise. */
const SLOW_LINGER_MS = 200;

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

  /** Gives nothing if the world did not last. */
  async #cleanRounds(lingerMs: number): Promise<CleanRun[][] | undefined> {
    const { inquiry, spot } = this;
    const runs: CleanRun[][] = [];
    for (const isTwice of CLEAN_ROUNDS) {
      const pair = await sendCleanly({ ...spot, lingerMs }, inquiry.stop, isTwice);
      const isFit = !spot.session.crashed && pair.every(({ exchange }) => exchange.answer.status !== null);
      if (!isFit || !(await spot.checkpoint.restore())) return undefined;
      runs.push(pair);
    }
    return runs;
  }

  async #takeBaseline(isUnused: boolean): Promise<boolean> {
    const { inquiry, spot } = this;
    const { stop } = inquiry;
    const firstsOf = (runs: CleanRun[][] = []): CleanRun[] => runs.flatMap((pair) => pair.slice(0, 1));
    const isSteady = (runs: CleanRun[][] | undefined): boolean =>
      firstsOf(runs).every((run) => isUsual(run, inquiry.standard.usual));
    let runs = await this.#cleanRounds(spot.lingerMs);
    if (!isSteady(runs) && spot.lingerMs < SLOW_LINGER_MS) {
      await sleep(SLOW_LINGER_MS, undefined, { signal: spot.session.signal });
      runs = (await spot.checkpoint.restore()) ? await this.#cleanRounds(SLOW_LINGER_MS) : undefined;
      if (runs && isSteady(runs)) spot.lingerMs = stop.lingerMs = SLOW_LINGER_MS;
    }
    const once = firstsOf(runs);
    if (!runs || showsMemory(stop.clean, once)) {
      // In a world that has been used, that may be the doing of an earlier request.
      if (isUnused) inquiry.leaveToFreshWorlds();
      return false;
    }
    inquiry.learn(runs);
    inquiry.hasBaseline = true;
    for (const one of inquiry.cases) {
      one.needsFreshWorld ||= !once.slice(1).some(({ calls }) => calls.some((call) => isSameCall(call, one.fault)));
    }
    return true;
  }

  /** Tells whether the world can be used further. */
  async #try(one: Case): Promise<boolean> {
    const { inquiry, spot } = this;
    const { stop, standard, hasBaseline } = inquiry;
    const patience = hasty(stop, spot.session.config);
    const onCalls = (calls: Call[], isFailed: boolean): void =>
      this.#note(calls, isFailed && !one.isRepeated ? one.fault : undefined);
    const trial = await runTrial(one.fault, one.isRepeated, { spot, stop, standard, patience, hasBaseline, onCalls });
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

  /** Restores the stores, and sees by a clean send whether that was enough. That may meet a trial's aftermath, so it teaches nothing. */
  async #isUnworn(): Promise<boolean> {
    const { inquiry, spot } = this;
    if (!(await spot.checkpoint.restore())) return false;
    const [run] = await sendCleanly(spot, inquiry.stop, false, (calls) => this.#note(calls));
    return !!run && isUsual(run, inquiry.standard.usual) && spot.checkpoint.restore();
  }

  #note(calls: Call[], fault?: CallFault): void {
    const { dependencies } = this.spot.session.config;
    for (const { dependency, connection } of calls) {
      if (fault && !isOutside(dependency, dependencies)) this.#parked.set(connection, fault);
      else this.#parked.delete(connection);
    }
  }

  #suspectParked(): void {
    for (const [{ isClosed }, fault] of this.#parked) if (!isClosed) this.inquiry.repeatAlso(fault);
    this.#parked.clear();
  }
}
