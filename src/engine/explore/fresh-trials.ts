/** The sure part: each trial is the first thing that a fresh world meets, and so is each clean run that it is held to. */
import { culpritOf, isSameCall } from "../../criteria/call-faults.js";
import { explains, judgeTrial, REPEATS } from "../../explore/judge.js";
import type { CallFault, Symptom, Trial } from "../../model/explore.js";
import { describeAnswer } from "../../util/http.js";
import { findLeftOpen, sendCleanly } from "./clean.js";
import { type Case, describeAnswers, type Inquiry } from "./inquiry.js";
import { AFTERMATH_MS, hasty, patient } from "./patience.js";
import type { Spot } from "./round.js";
import { runTrial } from "./trial.js";

/** How long a service gets to show that a trial has killed it. */
const AFTERSHOCK_MS = 100;

/** A crash may be a race, so one that does not come again at once gets this many worlds to do so. */
const CRASH_CHANCES = 3;

/** An effect that comes nearly always shows that it is not steady only in many clean runs. */
const CONTROL_ROUNDS = 10;

/** What a clean run misses for lack of time would pass for noise, and so go unchecked. */
const CONTROL_LINGER_MS = 30;

/** Lends a fresh world that stands before the request. Gives nothing if none gets there. */
export type AtFreshSpot = <T>(
  use: (spot: Spot, onIdle: () => void) => Promise<T>,
  isIdle?: boolean,
) => Promise<T | undefined>;

/** Whether the service may rightly take its whole timeout, or all its pauses between tries. */
function isSlow({ way, retries = false }: CallFault): boolean {
  return way === "hang" || retries;
}

/** The gravest suspect, with most at stake, speaks for the others. Of two alike, an `error` is the easier to believe. */
function weightOf({ suspicion, fault }: Case): number {
  return suspicion ? (suspicion.isMild ? 0 : 1000) + suspicion.atStake.length + (fault.way === "error" ? 0.5 : 0) : 0;
}

/** Brings each case of an inquiry that the warm world left open to a verdict. */
export class FreshTrials {
  readonly #confirmed: { symptom: Symptom; fault: CallFault }[] = [];
  #controlled: Promise<unknown> | undefined;

  constructor(
    private readonly inquiry: Inquiry,
    private readonly atFreshSpot: AtFreshSpot,
  ) {}

  async run(): Promise<void> {
    const { inquiry } = this;
    const { stop } = inquiry;
    if (stop.leavesOpen)
      inquiry.leftOpen = await this.atFreshSpot((spot, onIdle) =>
        findLeftOpen(spot, patient(stop, spot.session.config), onIdle),
      );
    if (inquiry.open.length === 0) return;
    if (!inquiry.hasBaseline) {
      this.#controlled = Promise.all([this.#control(), this.#control()]);
      await this.#controlled;
      // No warm world has shown whether a connection is used again after an `error`.
      const isRepeated = (fault: CallFault): boolean =>
        inquiry.cases.some((one) => one.isRepeated && isSameCall(one.fault, fault));
      for (const { fault } of inquiry.open) if (fault.way === "error" && isRepeated(fault)) inquiry.repeatAlso(fault);
    }
    const hangs = inquiry.open.filter(({ fault }) => fault.way === "hang");
    await Promise.all([...hangs.map((one) => this.#settle(one)), this.#settleAll((one) => !hangs.includes(one))]);
    // A case that passes may lead to another.
    while (inquiry.open.length > 0) await this.#settleAll(() => true);
  }

  async #settleAll(isMeant: (one: Case) => boolean): Promise<void> {
    const open = (): Case[] => this.inquiry.open.filter(isMeant);
    const untried = open().filter(({ suspicion, isRepeated }) => !suspicion && !isRepeated);
    await Promise.all(untried.map((one) => this.#tryOut(one)));
    for (const one of open().sort((a, b) => weightOf(b) - weightOf(a))) await this.#settle(one);
  }

  async #settle(one: Case): Promise<void> {
    const { inquiry } = this;
    if (
      one.isRepeated &&
      !one.suspicion &&
      this.#confirmed.some(
        ({ symptom }) => symptom.rule === "no-recovery" && symptom.atStake.includes(one.fault.dependency),
      )
    ) {
      one.verdict = { kind: "not tried", text: "another failure of this request has used up the pool" };
    }
    for (let chances = CRASH_CHANCES + 1; chances > 0 && !one.verdict && !inquiry.unfinished; chances--) {
      const { suspicion } = one;
      const known = suspicion && this.#explanationOf(suspicion, one.fault);
      if (known)
        one.verdict = { kind: "finding", text: "it looked the same as a trial that was confirmed", symptom: known };
      else if (suspicion) await this.#confirm(one, suspicion, chances > 2);
      else await this.#tryOut(one);
    }
    if (!inquiry.unfinished) one.verdict ??= { kind: "undecided", text: "it ended otherwise each time" };
  }

  /** An accepted lost write covers only the calls that it names, so each of those is confirmed. */
  #explanationOf(suspicion: Symptom, fault: CallFault): Symptom | undefined {
    const { calls } = this.inquiry.stop.clean;
    const isAlike = (other: CallFault): boolean =>
      suspicion.rule !== "lost-write" || culpritOf(other, calls) === culpritOf(fault, calls);
    return this.#confirmed.find((known) => explains(known.symptom, suspicion) && isAlike(known.fault))?.symptom;
  }

  async #confirm(one: Case, suspicion: Symptom, hasMoreChances: boolean): Promise<void> {
    const { inquiry } = this;
    this.#controlled ??= this.#control();
    const [trial] = await Promise.all([this.#trial(one, true), this.#controlled]);
    if (!trial || inquiry.unfinished) return;
    if (suspicion.rule === "crash" && !trial.crash && hasMoreChances && !judgeTrial(trial, inquiry.standard)) return;
    const symptom = this.#enter(one, trial);
    if (symptom?.rule !== suspicion.rule) return;
    if (trial.repeats && !(await this.#survivesCleanRepeats())) {
      one.verdict = { kind: "undecided", text: `it stops working after ${REPEATS} sends with no fault, too` };
      return;
    }
    this.#confirmed.push({ symptom, fault: one.fault });
    one.verdict = { kind: "finding", text: describeAnswers(trial), symptom, proof: trial };
  }

  async #tryOut(one: Case): Promise<void> {
    const trial = await this.#trial(one, isSlow(one.fault));
    if (trial) this.#enter(one, trial);
  }

  #enter(one: Case, trial: Trial): Symptom | undefined {
    if (trial.isDelivered) {
      const judgement = this.inquiry.enter(one, trial);
      return typeof judgement === "object" ? judgement : undefined;
    }
    const wasMade = trial.first.calls.some((call) => isSameCall(call, one.fault));
    const text = wasMade
      ? "the protocol does not allow this failure there"
      : "the request does not always make this call";
    one.verdict = { kind: one.suspicion ? "undecided" : "not tried", text };
    return undefined;
  }

  #trial({ fault, isRepeated, suspicion }: Case, isPatient: boolean): Promise<Trial | undefined> {
    const { inquiry } = this;
    return this.atFreshSpot(async (spot, onIdle) => {
      const { session, step } = spot;
      const { stop, standard, hasBaseline } = inquiry;
      const patience = (isPatient ? patient : hasty)(stop, session.config);
      const trial = await runTrial(fault, isRepeated, { spot, stop, standard, patience, hasBaseline, onIdle });
      if (trial.crash) return trial;
      await session.awaitExit(suspicion?.rule === "crash" ? AFTERMATH_MS : AFTERSHOCK_MS);
      return { ...trial, ...(await session.postMortem(step.at)) };
    }, isSlow(fault));
  }

  async #control(): Promise<void> {
    const { inquiry } = this;
    const { stop } = inquiry;
    const usual = stop.clean.exchange.answer;
    await this.atFreshSpot(async (fresh) => {
      const spot = { ...fresh, lingerMs: fresh.lingerMs + CONTROL_LINGER_MS };
      for (let count = 0; count < (inquiry.hasBaseline ? CONTROL_ROUNDS : 1); count++) {
        const runs = await sendCleanly(spot, stop, count === 0);
        const { answer = usual } = runs[0]?.exchange ?? {};
        if (answer.status === usual.status) inquiry.learn([runs]);
        else if (count === 0)
          inquiry.unfinished = `with no fault on, it got ${describeAnswer(usual)} in one fresh world and ${describeAnswer(answer)} in another`;
        if (answer.status !== usual.status || spot.session.crashed || !(await spot.checkpoint.restore())) return;
      }
    });
  }

  async #survivesCleanRepeats(): Promise<boolean | undefined> {
    const { stop } = this.inquiry;
    return this.atFreshSpot(async (spot) => {
      for (let count = 0; count < REPEATS; count++) {
        const { status } = (await sendCleanly(spot, stop, false))[0]?.exchange.answer ?? {};
        if (!status || (status >= 500 && stop.isRestorable)) return false;
        await spot.checkpoint.restore();
      }
      return true;
    });
  }
}
