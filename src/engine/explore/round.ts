/** The sends of a request in a world that stands right before it, and their effects. */

import { randomUUID } from "node:crypto";
import { holdsKeys } from "../../criteria/effects.js";
import { UnreadableState } from "../../dependencies/state.js";
import { Exclusions, pinnable } from "../../effects/exclusions.js";
import type { DependencyConfig } from "../../model/config.js";
import type { RequestStep } from "../../model/drill.js";
import type { CallFault, Reading } from "../../model/explore.js";
import type { ExchangeEvent } from "../../model/history.js";
import type { Caller } from "../client/caller.js";
import { callEffects } from "../effects/call-effects.js";
import { CallWatch } from "./call-watch.js";
import type { Checkpoint } from "./checkpoint.js";
import type { ShieldedSession } from "./fresh-world.js";
import { type Sent, sendBare, sendWatched } from "./send.js";

/** A world that stands right before a request. */
export interface Spot {
  session: ShieldedSession;
  /** Has the cookies and captures of the steps before. */
  caller: Caller;
  step: RequestStep;
  checkpoint: Checkpoint;
  /** The request is over once it has made no call for this long. */
  lingerMs: number;
}

/** Keys count where the recording covers them. With none, they do unless the service can do without their store. */
export function isJudged(dependency: DependencyConfig, { recorded }: RequestStep): boolean {
  if (!holdsKeys(dependency)) return true;
  return recorded?.effects ? !Exclusions.of(dependency, recorded).isAll : dependency.critical;
}

/** The sends of one request by one caller, who has the same `${{ uuid }}` in each, and all that comes of them. */
export class Round {
  readonly watch: CallWatch;
  readonly #uuid = randomUUID();

  private constructor(private readonly spot: Spot) {
    this.watch = new CallWatch(spot.session);
  }

  static async play<T>(spot: Spot, use: (round: Round) => Promise<T>): Promise<T> {
    const round = new Round(spot);
    try {
      return await use(round);
    } finally {
      round.watch.stop();
    }
  }

  /** Sends the request with nothing to compare its answer with, and waits for the calls that follow the reply. */
  send(timeout: number, fault?: CallFault): Promise<Sent> {
    const { caller, step } = this.spot;
    return this.#watched(() => sendBare(caller, { ...step, timeout }, this.#uuid), fault);
  }

  /** The same for any request, with a `${{ uuid }}` of its own unless one is given. */
  sendOther(step: RequestStep, caller = this.spot.caller, uuid?: string): Promise<Sent> {
    return this.#watched(() => sendBare(caller, step, uuid));
  }

  /** The same, and `caller` keeps its cookies and what it captures from the answer. */
  sendKeeping(step: RequestStep, caller: Caller): Promise<Sent> {
    const unchecked = { ...step, expect: undefined, recorded: undefined };
    return this.#watched(async () => (await caller.attempt(unchecked)).exchange);
  }

  async #watched(send: () => Promise<ExchangeEvent>, fault?: CallFault): Promise<Sent> {
    const { session, lingerMs } = this.spot;
    const awaitJobs = session.jobs && ((): Promise<void> => this.awaitJobs());
    const sent = await sendWatched(this.watch, send, { lingerMs, fault, awaitJobs });
    session.journal.take();
    return sent;
  }

  /** Waits for the jobs of all its sends so far. */
  async awaitJobs(options?: { isClean: boolean }): Promise<void> {
    const { session, checkpoint } = this.spot;
    try {
      await session.jobs?.awaitJobs(() => checkpoint.changes(), options);
    } catch (error) {
      // The reading that follows meets it again, and there it is told.
      if (!(error instanceof UnreadableState)) throw error;
    }
  }

  async read(): Promise<Reading> {
    const { session, checkpoint, step } = this.spot;
    const { jobs, config, watching } = session;
    const rows = await checkpoint.changes();
    // A job is judged by what it does, and not by the record of its attempts.
    const all = [...rows.filter((row) => !jobs?.isJob(row)), ...(await callEffects(this.watch.outgoing))];
    const judged = config.dependencies.filter((dependency) => isJudged(dependency, step));
    const now = Date.now();
    return { effects: pinnable(all, judged, watching.habits.effects, now), waiting: jobs?.waitingIn(rows), now };
  }
}
