/** Whether each worker goes back to work after a fault. It has no probe, so that shows only in the jobs of `traffic`. */
import { setTimeout as sleep } from "node:timers/promises";
import { workerBehind } from "../../core/workers.js";
import { isRepeatable } from "../../criteria/answers.js";
import type { WorkerFate } from "../../model/history.js";
import type { OutageTask } from "../../model/task.js";
import { sendTraffic } from "../client/traffic.js";
import type { Session } from "../session.js";
import { until } from "../wait/until.js";
import { fateOf } from "./fate.js";
import type { JobWatch } from "./job-watch.js";
import { type Sign, Signs } from "./signs.js";

/** What a worker does in this long with no request, such as a heartbeat, is no sign of a job. */
const SILENCE_MS = 1100;

/** Between two rounds of traffic, at first and at most. */
const PAUSE_MS = { least: 100, most: 1000 };

/** How long a worker stays under a fault once it has met it. */
const UNDER_FAULT_MS = 300;

/** A world's faults come one after another, and its workers' signs are learnt before the first. */
const learnt = new WeakMap<Session, Resumption>();

export class Resumption {
  /** By worker: what it does when there is traffic. */
  readonly #usual = new Map<string, Sign[]>();

  private constructor(
    private readonly session: Session,
    private readonly jobs: JobWatch,
  ) {}

  /** Calls `takeBaseline`, and learns the signs round it. Gives none if there is no worker. */
  static async learn<T>(session: Session, takeBaseline: () => Promise<T>): Promise<[T, Resumption | undefined]> {
    const { jobs, config, signal } = session;
    if (!jobs || learnt.has(session)) return [await takeBaseline(), learnt.get(session)];
    const resumption = new Resumption(session, jobs);
    learnt.set(session, resumption);
    if (config.traffic.length === 0) return [await takeBaseline(), resumption];
    return Signs.during(jobs, async (seen) => {
      await sleep(SILENCE_MS, undefined, { signal });
      seen.ignoreSoFar();
      const baseline = await takeBaseline();
      await resumption.#provoke(seen);
      for (const name of resumption.#names) resumption.#usual.set(name, seen.repeatedBy(name));
      return [baseline, resumption];
    });
  }

  /** The workers that have connected to it. */
  usersOf(dependency: string): string[] {
    return this.session.world.workers.all.flatMap(({ spec, endpoints }) =>
      spec.worker && endpoints.get(dependency)?.usage().connections ? spec.worker.name : [],
    );
  }

  /** Under a fault: waits until the workers that use the dependency have run into it, as far as that can be seen. */
  async awaitContact({ dependency: { name: dependency }, floor }: OutageTask): Promise<void> {
    const { session, jobs } = this;
    const users = new Set(this.usersOf(dependency));
    if (users.size === 0) return;
    // A closed port counts no callers, so there it has to do that the worker is at a job.
    const stops = [
      jobs.listen((deed, { process }) => deed !== "poll" && users.delete(workerBehind(process) ?? "")),
      session.world.instance(dependency).calls.subscribe(({ process }) => users.delete(workerBehind(process) ?? "")),
    ];
    await until(
      () => users.size === 0 || session.isOver,
      floor ? UNDER_FAULT_MS : session.config.service.detectWithin,
      session.signal,
    );
    for (const stop of stops) stop();
    await session.awaitExit(UNDER_FAULT_MS);
  }

  /** After a fault: sends traffic until each worker does again what it did before, or until `deadline`. */
  watch(deadline: number): Promise<WorkerFate[]> {
    return Signs.during(this.jobs, async (seen) => {
      const fates = (): WorkerFate[] => this.#names.map((name) => fateOf(name, this.#usual, seen));
      const haveResumed = (): boolean =>
        fates().every(({ name, fate }) => fate === "resumed" || !this.#usual.get(name)?.length);
      await this.#sendUntil(seen, () => performance.now() > deadline || haveResumed());
      return fates();
    });
  }

  get #names(): string[] {
    return this.session.config.service.workers.map(({ name }) => name);
  }

  /** One that shows nothing is given up sooner than one that is only slow to poll. */
  async #provoke(seen: Signs): Promise<void> {
    const { traffic, service } = this.session.config;
    const started = performance.now();
    const patienceMs = traffic.every(isRepeatable) ? UNDER_FAULT_MS : service.detectWithin;
    const isKnown = (name: string): boolean =>
      seen.isSettled(name) || performance.now() - started > (seen.hasAny(name) ? 3 : 1) * patienceMs;
    await this.#sendUntil(seen, () => this.#names.every(isKnown));
  }

  async #sendUntil(seen: Signs, isDone: () => boolean): Promise<void> {
    const { session } = this;
    const started = performance.now();
    while (!isDone() && !session.isOver) {
      await session.world.reviveWorkers();
      seen.nextRound();
      await sendTraffic(session, { steps: session.config.traffic });
      const pauseMs = Math.min(PAUSE_MS.most, PAUSE_MS.least + (performance.now() - started) / 4);
      await sleep(pauseMs, undefined, { signal: session.signal });
    }
  }
}
