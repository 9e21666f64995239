import { JOB_WAIT_MS, namesLibraryTable, workerBehind } from "../../core/workers.js";
import { isNamedLikeQueue, pops } from "../../explore/jobs/queues.js";
import { isInQueueTable, strayJobs, waitingJobs } from "../../explore/jobs/waiting.js";
import type { Call, CallEvent } from "../../model/call.js";
import type { Config } from "../../model/config.js";
import type { RowEffect, WaitingJob } from "../../model/effect.js";
import type { World } from "../../world/world.js";
import { RowReader } from "../effects/row-reader.js";
import { until } from "../wait/until.js";
import { awaitFirstPolls } from "./first-poll.js";
import { type Known, knownIn } from "./known.js";
import { PoppedJobs } from "./popped.js";

/** A job may be out of sight, so the workers have to be quiet for this long too. Some never are. */
const QUIET = { ms: 40, limitMs: 1000 };

const ENDS_TRANSACTION = /^\s*(commit|end|rollback)\s*;?\s*$/i;

/** What a worker's call that has ended was: a part of a job, the taking of one, or a poll that found none. */
export type Deed = "work" | "take" | "poll";

/** Follows a world's workers from their start: where they get their jobs, and whether they are at one. */
export class JobWatch {
  readonly #known: Known;
  readonly #busy = new Set<Call>();
  readonly #listeners = new Set<(deed: Deed, call: Call) => void>();
  /** By the `process` of a worker's calls. */
  readonly #popped = new Map<string, PoppedJobs>();
  #lastNews = 0;

  constructor(
    private readonly world: World,
    private readonly config: Config,
    private readonly signal: AbortSignal,
  ) {
    this.#known = knownIn(config);
    for (const { calls } of world.instances.values()) calls.subscribe((event) => this.#take(event));
  }

  /** Whether a job can be seen for as long as it is not over. */
  get showsJobs(): boolean {
    return [...this.#known.queues].some(([name, { showsJobs }]) => showsJobs && this.world.instance(name).state);
  }

  /** Whether a worker's call is a part of some job, or may be. */
  isWork(call: Call): boolean {
    const isEnding = call.asked.kind === "sql" && ENDS_TRANSACTION.test(call.asked.sql ?? "");
    return !isEnding && !this.isBookkeeping(call);
  }

  isBookkeeping(call: Call): boolean {
    return !!this.#known.queues.get(call.dependency)?.isBookkeeping(call);
  }

  /** For a poll or a take: `cache.bull:mail`, `db.jobs (receipt)`. */
  queueOf(call: Call): string {
    return `${call.dependency}.${this.#known.queues.get(call.dependency)?.nameOf(call)}`;
  }

  /** Whether a worker polls the table, and its jobs can be seen there. */
  follows(dependency: string, table: string): boolean {
    return !!this.#known.queues.get(dependency)?.tables.has(table) && !!this.world.instance(dependency).state;
  }

  /** Whether it is known where the worker gets its jobs, and so where one would wait for its next attempt. */
  knowsQueueOf(worker: string): boolean {
    return (
      this.#known.polling.has(worker) &&
      [...this.#known.queues].every(([name, { isEmpty }]) => isEmpty || this.world.instance(name).state)
    );
  }

  /** Whether the row is a job, and nothing else. */
  isJob(effect: RowEffect): boolean {
    const queues = this.#known.queues.get(effect.dependency);
    const { name } = effect.table;
    return namesLibraryTable(name) || (!!queues && isInQueueTable(effect, queues) && isNamedLikeQueue(name));
  }

  /** `listener` is told of each call of a worker's that went well, until the returned function is called. */
  listen(listener: (deed: Deed, call: Call) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /** Of the jobs among these changes, those that are not over. */
  waitingIn(rows: RowEffect[]): WaitingJob[] {
    return this.#inEachStore(rows, waitingJobs);
  }

  /** Returns once the jobs among the changes that `read` gives are over, or will not be in time. Gives those that are not. */
  async awaitJobs(read: () => Promise<RowEffect[]>, { isClean = false } = {}): Promise<WaitingJob[]> {
    const deadline = performance.now() + JOB_WAIT_MS;
    let waiting: WaitingJob[] = [];
    const isDue = ({ place, dueInMs }: WaitingJob): boolean =>
      !this.#known.unserved.has(place) && (dueInMs === 0 || performance.now() + dueInMs < deadline);
    const areOver = async (): Promise<boolean> => {
      waiting = this.waitingIn(await read());
      return this.#hasDeadWorker || (!waiting.some(isDue) && this.#underWay.length === 0);
    };
    const isQuiet = (): boolean => this.#busy.size === 0 && performance.now() - this.#lastNews >= QUIET.ms;
    // A job may put itself back, or queue another, with its last call.
    for (let news = -1, count = 0; news !== this.#lastNews && count < 3; count++) {
      news = this.#lastNews;
      if (!(await until(areOver, deadline - performance.now(), this.signal))) break;
      if (this.#hasDeadWorker || !(await until(isQuiet, QUIET.limitMs, this.signal))) return waiting;
    }
    if (waiting.length === 0 && !this.#hasDeadWorker) waiting = this.#underWay;
    for (const popped of this.#popped.values()) popped.forget();
    const wasIdle = performance.now() - this.#lastNews > JOB_WAIT_MS / 2;
    for (const job of isClean && wasIdle ? waiting : [])
      if (isDue(job) && !job.isTaken) this.#known.unserved.add(job.place);
    return waiting;
  }

  /** The returned function waits for the jobs that are queued from now on, and gives those that are not over. */
  async mark(): Promise<() => Promise<WaitingJob[]>> {
    await awaitFirstPolls(this.world, this.config, this.signal);
    const reader = await RowReader.open(this.world, [...this.#known.queues.keys()]);
    const read = (): Promise<RowEffect[]> => reader.read().then(() => reader.rows);
    return async () => {
      if (Object.keys(this.world.faults).length > 0) return [];
      const waiting = await this.awaitJobs(read, { isClean: true });
      return [...waiting, ...this.#inEachStore(reader.rows, strayJobs)];
    };
  }

  #inEachStore(rows: RowEffect[], find: typeof waitingJobs): WaitingJob[] {
    return [...this.#known.queues].flatMap(([name, queues]) =>
      find(
        rows.filter(({ dependency }) => dependency === name),
        queues,
        Date.now(),
      ),
    );
  }

  get #underWay(): WaitingJob[] {
    return [...this.#popped.values()].flatMap(({ busyWith: place }) =>
      place ? { place, dueInMs: 0, isTaken: true } : [],
    );
  }

  #poppedBy({ process }: Call): PoppedJobs {
    const popped = this.#popped.get(process) ?? new PoppedJobs(this.world.processNamed(process));
    this.#popped.set(process, popped);
    return popped;
  }

  /** The service's own end stops no job. */
  get #hasDeadWorker(): boolean {
    return this.world.workers.all.some(({ exit }) => exit);
  }

  #take(event: CallEvent): void {
    const worker = workerBehind(event.process);
    if ((event.kind !== "call" && event.kind !== "outcome") || !worker) return;
    const { call } = event;
    const queues = this.#known.queues.get(call.dependency);
    queues?.learn(call);
    const { polling, late, working, wereAwaited } = this.#known;
    if (queues?.isPoll(call) && !polling.has(worker)) {
      polling.add(worker);
      if (wereAwaited) late.add(worker);
    }
    const isPop = pops(call.asked) && !!queues?.isPoll(call);
    if (event.kind === "call") {
      if (this.isWork(call)) this.#busy.add(call);
      this.#poppedBy(call).began(call, isPop);
      return;
    }
    const wasWork = this.#busy.delete(call) && this.isWork(call);
    const deed = queues?.showsTake(call) ? "take" : wasWork ? "work" : queues?.isPoll(call) ? "poll" : undefined;
    this.#poppedBy(call).ended(call, {
      queue: isPop && deed === "take" ? this.queueOf(call) : undefined,
      isWork: deed === "work",
    });
    if (deed === "work" && this.world.workers.areUp) working.add(worker);
    if (deed === "take" || deed === "work") this.#lastNews = performance.now();
    if (deed && call.outcome?.kind === "ok") for (const listener of this.#listeners) listener(deed, call);
  }
}
