import type { WorkerConfig } from "../model/config.js";

const learnt = new WeakMap<WorkerConfig, FirstConnection>();

/**
 * What a run's worlds have seen of how a worker starts. One that is slow to connect looks like one that connects only
 * once it has work. Only waiting tells them apart, so a run waits in vain just once.
 */
export class FirstConnection {
  /** The longest that it has been seen to take from its launch, in ms. Unset until it has connected in some start. */
  #slowestMs: number | undefined;
  #awaitedSince: number | undefined;

  static of(worker: WorkerConfig): FirstConnection {
    const known = learnt.get(worker) ?? new FirstConnection();
    learnt.set(worker, known);
    return known;
  }

  came(afterMs: number): void {
    this.#slowestMs = Math.max(this.#slowestMs ?? 0, afterMs);
  }

  /** Until when it is waited for. If it `mayBeUnseen`, as a closed port counts no callers, that is when it is due. */
  deadline(launched: number, startTimeout: number, mayBeUnseen: boolean): number {
    if (mayBeUnseen) return launched + (this.#slowestMs ?? 0);
    this.#awaitedSince ??= launched;
    return (this.#slowestMs === undefined ? this.#awaitedSince : launched) + startTimeout;
  }
}
