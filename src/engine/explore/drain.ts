/** Holds a call, sends SIGTERM, and lets the call go. A loss counts if it comes twice, and not with the hold alone. */
import { describeCall, isReplay } from "../../criteria/call-faults.js";
import { isForeign } from "../../criteria/effects.js";
import { callToHold, chooseToDrain, jobCallsToHold, lacking } from "../../explore/drain.js";
import { toldBy } from "../../explore/told.js";
import type { Config } from "../../model/config.js";
import type { Effect } from "../../model/effect.js";
import type { CallName } from "../../model/explore.js";
import type { DrainProof, OtherTrial } from "../../model/other-trial.js";
import { describeAnswer } from "../../util/http.js";
import { terminate } from "../../world/terminate.js";
import { awaitReady } from "../lifecycle/ready.js";
import { until } from "../wait/until.js";
import { type Errand, type Lend, settleTrial } from "./errand.js";
import { Round, type Spot } from "./round.js";
import type { Survey } from "./survey.js";
import { trapCall } from "./traps.js";
import type { Stop } from "./visit.js";

/** How long the call is held after the signal. The shorter is for a service whose own timeout is below the longer. */
const HOLDS_MS = [1200, 50];

/** `unheld` if the request did not make the call. */
type Outcome = DrainProof | "drained" | "unheld";

export class DrainTrial implements Errand {
  readonly isRestorable = false;
  readonly trials: [OtherTrial<"drain">];

  private constructor(
    readonly stop: Stop,
    private readonly held: CallName,
  ) {
    const whom = held.worker ? `worker "${held.worker}"` : "the service";
    this.trials = [{ kind: "drain", name: `held before ${describeCall(held)}, while ${whom} gets SIGTERM` }];
  }

  static plan(surveys: Survey[], { dependencies }: Config): DrainTrial[] {
    const canHold = (name: string): boolean => dependencies.some((one) => one.name === name && !isForeign(one));
    const candidates = surveys
      .flatMap(({ path, stops }) => (isReplay(path) ? [] : stops))
      .filter(({ clean }) => !clean.exchange.sentTo)
      .flatMap((stop) => {
        const { clean } = stop;
        const calls = [callToHold(clean, canHold) ?? [], jobCallsToHold(clean, canHold)].flat();
        return calls.map((held) => ({ stop, clean, held }));
      });
    return chooseToDrain(candidates).map(({ stop, held }) => new DrainTrial(stop, held));
  }

  /** It ends the process, so no warm world is of use. */
  async search(): Promise<void> {}

  async finish(lend: Lend): Promise<void> {
    const [trial] = this.trials;
    for (const holdMs of HOLDS_MS) {
      const attempt = (isSignalled: boolean): Promise<Outcome | undefined> =>
        lend((spot) => Round.play(spot, (round) => this.#attempt(spot, round, holdMs, isSignalled)));
      const first = await attempt(true);
      if (first === undefined) return;
      if (first === "unheld") return settleTrial(trial, "not tried", "the request does not always make this call");
      if (first === "drained") return settleTrial(trial, "passed", "it was finished as usual");
      trial.isSuspect = true;
      const [proof, control] = await Promise.all([attempt(true), attempt(false)]);
      if (proof === undefined || control === undefined) return;
      if (control !== "drained") continue;
      if (typeof proof === "string") return settleTrial(trial, "undecided", "it was cut off once, and not again");
      trial.proof = proof;
      return settleTrial(
        trial,
        "finding",
        proof.isAnswerLost ? describeAnswer(proof.exchange.answer) : "it lost effects",
      );
    }
    settleTrial(trial, "undecided", "it goes wrong when that call is slow, even with no signal");
  }

  async #attempt({ session, step }: Spot, round: Round, holdMs: number, isSignalled: boolean): Promise<Outcome> {
    const { world } = session;
    const { dependency, call, nth, worker } = this.held;
    const trap = trapCall(round.watch, { dependency, call, nth, worker, way: "hold" });
    let target = world.service.process;
    const sending = round.sendOther(step);
    let earlyExit: string | undefined;
    try {
      const caught = await Promise.race([trap.caught, sending.then(() => undefined)]);
      if (!caught) return "unheld";
      target = world.processNamed(caught.process) ?? target;
      if (isSignalled) await terminate(target, worker ? undefined : Number(world.url.port));
      await session.awaitExit(holdMs);
      earlyExit = target.exit?.description;
    } finally {
      trap.release();
    }
    const { exchange } = await sending;
    const told = toldBy(exchange.answer, { once: [this.stop.clean], twice: [] });
    const isAnswerLost = told === "failure";
    const log = target.log.tail();
    const missing = isAnswerLost ? [] : await this.#missing(session, round);
    if (!isAnswerLost && missing.length === 0) return "drained";
    const { subject } = target.spec;
    return { subject, held: this.held, exchange, isAnswerLost, missing, earlyExit, log, now: this.stop.clean.now };
  }

  /** What is left in a queue is done by the next instance. */
  async #missing(session: Spot["session"], round: Round): Promise<Effect[]> {
    const { world, config, signal } = session;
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
    await awaitReady(session);
    await round.awaitJobs();
    await until(isWhole, patienceMs, signal);
    return missing;
  }
}
