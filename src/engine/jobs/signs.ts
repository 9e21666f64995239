import { workerBehind } from "../../core/workers.js";
import { nameOfCall } from "../../explore/call-name.js";
import type { Call } from "../../model/call.js";
import { groupBy } from "../../util/group.js";
import type { Deed, JobWatch } from "./job-watch.js";

/** Stands where the other signs have a dependency's name. */
export const TAKES_JOBS = "";

interface Sign {
  worker: string;
  /** A dependency, or `TAKES_JOBS`. */
  group: string;
  call: string;
  /** Those in which it was seen. */
  rounds: Set<number>;
}

/** What shows that workers are at jobs, over some rounds of traffic. */
export class Signs {
  readonly #signs = new Map<string, Sign>();
  readonly #polling = new Set<string>();
  #ignored = new Set<string>();
  #round = 0;

  static during<T>(jobs: JobWatch, work: (signs: Signs) => Promise<T>): Promise<T> {
    const signs = new Signs();
    const stop = jobs.listen((deed, call) => signs.#note(deed, call));
    return work(signs).finally(stop);
  }

  /** From now on, the calls that have come are no signs. To take a job always is. */
  ignoreSoFar(): void {
    this.#ignored = new Set([...this.#signs].filter(([, { group }]) => group !== TAKES_JOBS).map(([key]) => key));
    this.#signs.clear();
  }

  nextRound(): void {
    this.#round++;
  }

  polls(worker: string): boolean {
    return this.#polling.has(worker);
  }

  hasAny(worker: string): boolean {
    return this.#of(worker).length > 0;
  }

  /** Whether all that it does has come again, or has had enough rounds to. */
  isSettled(worker: string): boolean {
    const counts = this.#of(worker).map(({ rounds }) => rounds.size);
    return counts.length > 0 && (Math.min(...counts) > 1 || Math.max(...counts) > 3);
  }

  /** By group, the calls that came in two rounds. What comes once may be a login, or the end of an earlier job. */
  repeatedBy(worker: string): Map<string, string[]> {
    const repeated = this.#of(worker).filter(({ rounds }) => rounds.size > 1);
    return new Map(
      [...groupBy(repeated, ({ group }) => group)].map(([group, own]) => [group, own.map(({ call }) => call)]),
    );
  }

  #of(worker: string): Sign[] {
    return [...this.#signs.values()].filter((sign) => sign.worker === worker);
  }

  #note(deed: Deed, { process, dependency, asked }: Call): void {
    const worker = workerBehind(process) ?? "";
    if (deed === "poll") return void this.#polling.add(worker);
    const [group, call] = deed === "take" ? [TAKES_JOBS, ""] : [dependency, nameOfCall(asked, false).call];
    const key = JSON.stringify([worker, group, call]);
    if (this.#ignored.has(key)) return;
    const sign = this.#signs.get(key) ?? { worker, group, call, rounds: new Set() };
    this.#signs.set(key, sign);
    sign.rounds.add(this.#round);
  }
}
