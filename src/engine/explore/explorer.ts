/** Explores the requests of some paths: a survey of each, a search in warm worlds, and fresh worlds for what is left. */

import { describeCallFault } from "../../criteria/call-faults.js";
import { UnreadableState } from "../../dependencies/state.js";
import type { Config } from "../../model/config.js";
import type { Habits } from "../../model/effect.js";
import type { ProgressEvent, Result } from "../../model/history.js";
import type { Exploration } from "../../model/task.js";
import { Checkpoint } from "./checkpoint.js";
import { chooseRequests } from "./choose.js";
import { type Lend, searchWarm } from "./errand.js";
import { type AtFreshSpot, FreshTrials } from "./fresh-trials.js";
import type { ShieldedSession } from "./fresh-world.js";
import { type Case, Inquiry } from "./inquiry.js";
import { resultsOf } from "./results.js";
import type { Spot } from "./round.js";
import { type Survey, survey } from "./survey.js";
import { Walk } from "./walk.js";
import { WarmSearch } from "./warm-search.js";

export interface Venue {
  config: Config;
  habits: Habits;
  /** How many worlds may be at work at once. */
  jobs: number;
  /** Lends a fresh world that is ready for its first step. One that `isIdle` will mostly wait, and need not queue. */
  inFreshWorld<T>(use: (session: ShieldedSession, onIdle: () => void) => Promise<T>, isIdle?: boolean): Promise<T>;
  onProgress(event: ProgressEvent): void;
}

export class Explorer {
  readonly #surveys: Survey[];
  #inquiries: Inquiry[] = [];
  /** Those that no warm world has taken up. */
  #waiting: Inquiry[] = [];
  readonly #underWay: Promise<void>[] = [];
  readonly #counted = new Set<Case>();

  /** `onError` is given what ends a piece of the work. It is to make the venue lend no more worlds. */
  constructor(
    { paths }: Exploration,
    private readonly venue: Venue,
    private readonly onError: (error: unknown) => void,
  ) {
    this.#surveys = paths.map((path) => ({ path, stops: [], skips: [], position: 0 }));
  }

  /** `whyCutShort` is the reason given for all that has no verdict yet. */
  results(whyCutShort: string): Result[] {
    return resultsOf(this.#surveys, this.#inquiries, whyCutShort);
  }

  async run(): Promise<void> {
    const { config, habits, jobs, inFreshWorld, onProgress } = this.venue;
    onProgress({ kind: "phase", text: "Learning the calls of each request" });
    await Promise.all(
      this.#surveys.map((found) => inFreshWorld((session) => survey(session, found)).catch(this.onError)),
    );

    const surroundings = { config, habits, onTried: this.#onTried };
    this.#inquiries = chooseRequests(this.#surveys, config).map((chosen) => new Inquiry(chosen, surroundings));
    const count = this.#inquiries.flatMap(({ open }) => open).length;
    onProgress({ kind: "planned", count });
    onProgress({ kind: "phase", text: "Making the trials" });
    this.#waiting = [...this.#inquiries];
    await Promise.all(Array.from({ length: jobs }, () => this.#work().catch(this.onError)));
    await Promise.all(this.#underWay);
  }

  readonly #onTried = ({ task }: Inquiry, one: Case): void => {
    if (one.isRepeated || one.fault.retries || this.#counted.has(one)) return;
    this.#counted.add(one);
    const [id, name] = [`${task.id} ${this.#counted.size}`, `${task.name}: ${describeCallFault(one.fault)}`];
    for (const kind of ["started", "finished"] as const) this.venue.onProgress({ kind, id, name });
    this.venue.onProgress({ kind: "phase", text: name });
  };

  async #work(): Promise<void> {
    for (let inquiry = this.#waiting.shift(); inquiry; inquiry = this.#waiting.shift()) {
      const first = inquiry;
      if (first.hasWarmWork) await this.venue.inFreshWorld((session) => this.#searchFrom(first, session));
      else this.#underWay.push(this.#finish(first).catch(this.onError));
    }
  }

  /** Goes on to later requests of the same path for as long as the world stays fit. */
  async #searchFrom(first: Inquiry, session: ShieldedSession): Promise<void> {
    const walk = new Walk(session, first.task.path, first.survey);
    for (let inquiry: Inquiry | undefined = first; inquiry; inquiry = this.#takeNext(inquiry)) {
      const isFit = await this.#search(inquiry, walk, inquiry === first);
      if (inquiry.hasWarmWork) this.#waiting.unshift(inquiry);
      else this.#underWay.push(this.#finish(inquiry).catch(this.onError));
      // To give up the world lets a suspect have its turn, which matters where time is capped.
      if (!isFit || inquiry.open.some(({ suspicion }) => suspicion)) return;
    }
  }

  #takeNext({ survey: found, stop }: Inquiry): Inquiry | undefined {
    const index = this.#waiting.findIndex(
      (next) => next.survey === found && next.stop.position > stop.position && next.hasWarmWork,
    );
    return index < 0 ? undefined : this.#waiting.splice(index, 1)[0];
  }

  async #search(inquiry: Inquiry, walk: Walk, isUnused: boolean): Promise<boolean> {
    const started = performance.now();
    try {
      const spot = await this.#reach(inquiry, walk, isUnused);
      if (!spot) return false;
      const rewind = await spot.checkpoint.saveCounters();
      const isFit =
        (!inquiry.nextWarm || (await new WarmSearch(spot, inquiry).run(isUnused))) &&
        (await searchWarm(spot, inquiry.warmErrands));
      if (isFit) await rewind();
      return isFit;
    } catch (error) {
      if (!(error instanceof UnreadableState)) throw error;
      inquiry.leaveToFreshWorlds();
      return false;
    } finally {
      inquiry.ms += performance.now() - started;
    }
  }

  async #reach(inquiry: Inquiry, walk: Walk, isUnused: boolean): Promise<Spot | undefined> {
    const { position, step, lingerMs } = inquiry.stop;
    const { session } = walk;
    if (await walk.to(position))
      return { session, caller: walk.caller, step, lingerMs, checkpoint: await Checkpoint.take(session.world) };
    if (isUnused) inquiry.unfinished = `on the way to it, ${walk.stuck}`;
    return undefined;
  }

  async #finish(inquiry: Inquiry): Promise<void> {
    const atFreshSpot: AtFreshSpot = (use, isIdle) =>
      this.venue.inFreshWorld(async (session, onIdle) => {
        const started = performance.now();
        try {
          const walk = new Walk(session, inquiry.task.path, inquiry.survey);
          const spot = inquiry.unfinished ? undefined : await this.#reach(inquiry, walk, true);
          return spot && (await use(spot, onIdle));
        } catch (error) {
          if (!(error instanceof UnreadableState)) throw error;
          inquiry.unfinished = `its effects cannot be read: ${error.message}`;
          return undefined;
        } finally {
          inquiry.ms += performance.now() - started;
        }
      }, isIdle);
    await new FreshTrials(inquiry, atFreshSpot).run();
    const lend: Lend = (use) => atFreshSpot((spot) => use(spot, () => {}));
    await Promise.all(inquiry.errands.map((errand) => errand.finish(lend)));
  }
}
