import { workerBehind } from "../../core/workers.js";
import { nameOfCall } from "../../explore/call-name.js";
import type { Call } from "../../model/call.js";
import type { Deed, JobWatch } from "./job-watch.js";

/** In how many rounds a call has to come to be steady. One that fills a cache, or gets a token, may come in two. */
export const STEADY_ROUNDS = 3;

export interface Sign {
  worker: string;
  deed: Deed;
  dependency: string;
  /** The queue of a poll or a take, and else the call. */
  name: string;
  /** Those in which it was seen. */
  rounds: Set<number>;
}

/** What shows that workers are at jobs, over some rounds of traffic. */
export class Signs {
  readonly #signs = new Map<string, Sign>();
  #ignored = new Set<string>();
  #round = 0;

  static during<T>(jobs: JobWatch, work: (signs: Signs) => Promise<T>): Promise<T> {
    const signs = new Signs();
    const stop = jobs.listen((deed, call) =>
      signs.#note(deed, call, deed === "work" ? nameOfCall(call.asked, false).call : jobs.queueOf(call)),
    );
    return work(signs).finally(stop);
  }

  /** From now on, the calls that have come are no signs. To take a job always is. */
  ignoreSoFar(): void {
    this.#ignored = new Set([...this.#signs].filter(([, { deed }]) => deed === "work").map(([key]) => key));
    this.#signs.clear();
  }

  nextRound(): void {
    this.#round++;
  }

  polls(worker: string, queue: string): boolean {
    return [...this.#signs.values()].some((one) => one.worker === worker && one.deed === "poll" && one.name === queue);
  }

  hasAny(worker: string): boolean {
    return this.#of(worker).length > 0;
  }

  /** Whether all that it does has proved steady, or has had enough rounds to. A slow queue is not hurried by a quick one. */
  isSettled(worker: string): boolean {
    const signs = this.#of(worker);
    const counts = signs.map(({ rounds }) => rounds.size);
    if (signs.length === 0 || signs.some(({ deed, rounds }) => deed === "take" && rounds.size < 2)) return false;
    return Math.min(...counts) >= STEADY_ROUNDS || Math.max(...counts) > STEADY_ROUNDS + 1;
  }

  /** Those that came in two rounds. What comes once may be a login, or the end of an earlier job. */
  repeatedBy(worker: string): Sign[] {
    return this.#of(worker).filter(({ rounds }) => rounds.size > 1);
  }

  /** A poll shows no job. */
  #of(worker: string): Sign[] {
    return [...this.#signs.values()].filter((sign) => sign.worker === worker && sign.deed !== "poll");
  }

  #note(deed: Deed, { process, dependency }: Call, name: string): void {
    const worker = workerBehind(process) ?? "";
    const key = JSON.stringify([worker, deed, dependency, name]);
    if (this.#ignored.has(key)) return;
    const sign = this.#signs.get(key) ?? { worker, deed, dependency, name, rounds: new Set() };
    this.#signs.set(key, sign);
    sign.rounds.add(this.#round);
  }
}
