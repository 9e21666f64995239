import { setTimeout as sleep } from "node:timers/promises";
import { codeOf } from "../core/errors.js";
import { attempt } from "../util/attempt.js";
import { inspector } from "./inspector.js";
import { HAS_PROCFS } from "./procfs.js";
import { reapOnExit } from "./reaper.js";

const SWEEP_MS = 250;
const KILL_WAIT_MS = 5000;

/** Whether the signal reached anybody. */
function signalGroup(group: number, signal: NodeJS.Signals | 0): boolean {
  return attempt(() => process.kill(-group, signal)) ?? false;
}

/** A group that we may not signal, as under `sudo`, is not empty. */
function isEmpty(group: number): boolean {
  try {
    return !process.kill(-group, 0);
  } catch (error) {
    return codeOf(error) === "ESRCH";
  }
}

/**
 * The process groups of one child and its descendants, which the reaper ends if we do not. Once a group is empty the
 * system may give its id to any process of the user's, so it is forgotten then, both here and by the reaper.
 */
export class ProcessGroups {
  /** For each group, the call that tells the reaper it is gone. */
  readonly #withdrawals = new Map<number, () => void>();
  #sweeper: NodeJS.Timeout | undefined;

  constructor(private readonly stopSignal: NodeJS.Signals) {}

  add(group: number): void {
    if (!this.#withdrawals.has(group)) this.#withdrawals.set(group, reapOnExit(group, this.stopSignal));
    this.#sweeper ??= setInterval(() => this.#forget(isEmpty), SWEEP_MS).unref();
  }

  /** Those that still have a member. */
  ids(): number[] {
    this.#forget(isEmpty);
    return [...this.#withdrawals.keys()];
  }

  /** Asks every group to stop, and kills what is left after `graceMs`. While `isSurelyAlive`, no scan is spent. */
  async end(graceMs: number, isSurelyAlive: () => boolean): Promise<void> {
    for (const [signal, waitMs] of [
      [this.stopSignal, graceMs],
      ["SIGKILL", KILL_WAIT_MS],
    ] as const) {
      for (const group of this.ids()) signalGroup(group, signal);
      const deadline = performance.now() + waitMs;
      let pause = 8;
      while ((isSurelyAlive() || (await this.#isAnyAlive())) && performance.now() < deadline) {
        await sleep(pause);
        pause = Math.min(pause * 2, 50);
      }
    }
    this.#forget(() => true);
  }

  #forget(isOver: (group: number) => boolean): void {
    for (const [group, withdraw] of this.#withdrawals) {
      if (!isOver(group)) continue;
      withdraw();
      this.#withdrawals.delete(group);
    }
    if (this.#withdrawals.size > 0) return;
    clearInterval(this.#sweeper);
    this.#sweeper = undefined;
  }

  async #isAnyAlive(): Promise<boolean> {
    const answering = this.ids().filter((group) => signalGroup(group, 0));
    // A zombie answers a signal too, and in a container nothing may ever collect it.
    return answering.length > 0 && (!HAS_PROCFS || (await inspector().call("familyOf", answering)).length > 0);
  }
}
