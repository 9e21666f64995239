/** Holds a call, sends SIGTERM, and lets the call go. */
import { describeCall } from "../../criteria/call-faults.js";
import { isForeign } from "../../criteria/effects.js";
import { callToHold, chooseToDrain, lacking } from "../../explore/drain.js";
import { toldBy } from "../../explore/told.js";
import type { Config } from "../../model/config.js";
import type { Effect } from "../../model/effect.js";
import type { CallName } from "../../model/explore.js";
import type { DrainProof, OtherTrial } from "../../model/other-trial.js";
import { describeAnswer } from "../../util/http.js";
import { terminate } from "../../world/terminate.js";
import type { Errand, Lend } from "./errand.js";
import { Round, type Spot } from "./round.js";
import type { Survey } from "./survey.js";
import { until } from "./until.js";
import type { Stop } from "./visit.js";

/** How long the call is held after the signal. The shorter is for a service whose own timeout is below the longer. */
const HOLDS_MS = [1200, 50];

/** `unheld` if the request did not make the call. */
type Outcome = DrainProof | "drained" | "unheld";

export class DrainTrial implements Errand {
  readonly isRestorable = false;
  readonly trials: [OtherTrial<"drain">];

  private constructor(
    private readonly stop: Stop,
    private readonly held: CallName,
  ) {
    this.trials = [{ kind: "drain", name: `held before ${describeCall(held)}, while SIGTERM is sent` }];
  }

  static plan(surveys: Survey[], { dependencies }: Config): Map<Stop, DrainTrial> {
    const canHold = (name: string): boolean => dependencies.some((one) => one.name === name && !isForeign(one));
    const candidates = surveys
      .flatMap(({ path, stops }) => (path.only || path.onlyRace ? [] : stops))
      .flatMap((stop) => {
        const held = stop.clean.exchange.sentTo ? undefined : callToHold(stop.clean, canHold);
        return held ? { stop, clean: stop.clean, held } : [];
      });
    return new Map(chooseToDrain(candidates).map(({ stop, held }) => [stop, new DrainTrial(stop, held)]));
  }

  /** It ends the process, so no warm world is of use. */
  async search(): Promise<void> {}

  async finish(lend: Lend): Promise<void> {
    const [trial] = this.trials;
    const settle = (kind: "passed" | "finding" | "undecided" | "not tried", text: string): void => {
      Object.assign(trial, { isSuspect: false, verdict: { kind, text } });
    };
    for (const holdMs of HOLDS_MS) {
      const attempt = (isSignalled: boolean): Promise<Outcome | undefined> =>
        lend((spot) => Round.play(spot, (round) => this.#attempt(spot, round, holdMs, isSignalled)));
      const first = await attempt(true);
      if (first === undefined) return;
      if (first === "unheld") return settle("not tried", "the request does not always make this call");
      if (first === "drained") return settle("passed", "it was finished as usual");
      trial.isSuspect = true;
      const [proof, control] = await Promise.all([attempt(true), attempt(false)]);
      if (proof === undefined || control === undefined) return;
      if (control !== "drained") continue;
      if (typeof proof === "string") return settle("undecided", "it was cut off once, and not again");
      trial.proof = proof;
      return settle("finding", proof.isAnswerLost ? describeAnswer(proof.exchange.answer) : "it lost effects");
    }
    settle("undecided", "it goes wrong when that call is slow, even with no signal");
  }

  async #attempt({ session, step }: Spot, round: Round, holdMs: number, isSignalled: boolean): Promise<Outcome> {
    const { world } = session;
    const { process: target } = world.service;
    const { dependency, call, nth } = this.held;
    const trap = round.watch.trap({ dependency, call, nth, way: "hold" });
    const sending = round.sendOther(step);
    let earlyExit: string | undefined;
    try {
      if (!(await Promise.race([trap.caught, sending.then(() => undefined)]))) return "unheld";
      if (isSignalled) await terminate(target, Number(world.url.port));
      await session.awaitExit(holdMs);
      earlyExit = target.exit?.description;
    } finally {
      trap.release();
    }
    const { exchange } = await sending;
    const told = toldBy(exchange.answer, { once: [this.stop.clean], twice: [] });
    const isAnswerLost = told === "failure";
    const log = session.logTail();
    const missing = isAnswerLost ? [] : await this.#missing(session, round);
    if (!isAnswerLost && missing.length === 0) return "drained";
    const { subject } = target.spec;
    return { subject, held: this.held, exchange, isAnswerLost, missing, earlyExit, log, now: this.stop.clean.now };
  }

  /** What is left in a queue is done by the next instance. */
  async #missing({ world, config, signal }: Spot["session"], round: Round): Promise<Effect[]> {
    const { clean, unsteady, pollMs } = this.stop;
    const patienceMs = config.service.detectWithin + pollMs;
    let missing: Effect[] = [];
    const isWhole = async (): Promise<boolean> => {
      missing = lacking(await round.read(), clean, unsteady);
      return missing.length === 0;
    };
    await until(async () => (await isWhole()) || !!world.crashed, patienceMs, signal);
    if (missing.length === 0) return [];
    await world.start();
    await until(isWhole, patienceMs, signal);
    return missing;
  }
}
