import { setTimeout as sleep } from "node:timers/promises";
import type { Span } from "../core/errors.js";
import { describeCondition } from "../faults/audit.js";
import type { Config } from "../model/config.js";
import type { RequestStep } from "../model/drill.js";
import type { Fault } from "../model/fault.js";
import type { Event, Faults, Trace } from "../model/history.js";
import type { WorldContext } from "../world/context.js";
import type { Target } from "../world/target.js";
import { World } from "../world/world.js";
import { Caller } from "./client/caller.js";
import { EffectObserver } from "./effects/observer.js";
import { NATURAL, NO_HABITS, type Watching } from "./effects/pace.js";
import { heardOfWorkers } from "./jobs/first-poll.js";
import { JobWatch } from "./jobs/job-watch.js";
import { Journal } from "./observers/journal.js";

/** What all sessions of a run share. */
export interface SessionContext extends WorldContext {
  /** In `record`, what a step has under `recorded` binds nothing. */
  recording: boolean;
  /** Collects the dependencies that the service connects to. */
  connected: Set<string>;
}

/** How long a dying process may take to be noticed, once a request has found it gone. */
const DYING_MS = 300;

const [SERVICE_LINES, WORKER_LINES] = [20, 8];

/** One target while it is being drilled, and the record of what is done to it. */
export class Session {
  readonly journal = new Journal();
  /** Holds the cookies and captures of `before`. Each scenario gets a fork. */
  readonly caller: Caller;
  /** Unset under `--url`. */
  readonly effects: EffectObserver | undefined;
  /** Unset unless the service has workers. */
  readonly jobs: JobWatch | undefined;
  readonly config: Config;
  readonly signal: AbortSignal;
  /** A traffic request that ran into the service's rate limit. What follows says nothing of any fault. */
  throttled: RequestStep | undefined;
  #started = performance.now();
  /** When the last task ended. What the service printed before that is in its trace. */
  #logged = 0;
  /** When the task before the one at hand ended, if there was one. */
  #previousEnd = 0;
  /** The latest faults, to which a crash is put down. */
  #blamed: { faults: Faults; at: Span } | undefined;
  #diedUnderFault = false;
  readonly #bypassed = new Set<string>();

  constructor(
    readonly shared: SessionContext,
    readonly target: Target,
    readonly watching: Watching = { pace: NATURAL, habits: NO_HABITS, isRerun: false },
  ) {
    const { config } = shared.project;
    const world = target instanceof World ? target : undefined;
    this.jobs = world && config.service.workers.length > 0 ? new JobWatch(world, config, shared.signal) : undefined;
    this.effects = world && new EffectObserver(world, shared, watching, this.jobs);
    this.caller = new Caller(shared, target, this.journal);
    this.config = config;
    this.signal = shared.signal;
  }

  /** Unset under `--url`. */
  get ownWorld(): World | undefined {
    return this.target instanceof World ? this.target : undefined;
  }

  /** For the steps that a plan never gives to a `--url` session. */
  get world(): World {
    if (!this.ownWorld) throw new Error("this step needs a service that firedrill started");
    return this.ownWorld;
  }

  get crashed(): boolean {
    return this.ownWorld?.crashed !== undefined;
  }

  /** Whether there is no point in waiting for a better answer. */
  get isOver(): boolean {
    return this.crashed || this.throttled !== undefined;
  }

  get faulted(): boolean {
    return Object.keys(this.target.faults).length > 0;
  }

  /** The last lines that the service and its workers printed in the task at hand. The first task has those of the start-up too. */
  logTail(since = this.#previousEnd && this.#started): string[] {
    // Each has its share, so that a worker which complains all the time does not bury the service.
    return (this.ownWorld?.lasting ?? [])
      .flatMap((process) => process.linesSince(since).slice(process.spec.worker ? -WORKER_LINES : -SERVICE_LINES))
      .sort((a, b) => a.time - b.time)
      .map(({ text }) => text);
  }

  /** Marks the start of a task. What happened since the last one ended, such as the start-up, goes with it. */
  async begin(): Promise<void> {
    await this.ownWorld?.service.watch();
    this.#started = performance.now();
    this.#previousEnd = this.#logged;
    this.#blamed = undefined;
  }

  async breakDependency(name: string, fault: Fault, at: Span): Promise<void> {
    await this.world.setFault(name, fault);
    this.#blamed = { faults: this.world.faults, at };
    this.journal.note("fault", describeCondition(name, fault), at);
  }

  async heal(names = Object.keys(this.target.faults), at?: Span): Promise<void> {
    this.#diedUnderFault = this.crashed;
    for (const name of names) {
      await this.world.setFault(name, undefined);
      this.journal.note("heal", `${name} works again`, at);
    }
  }

  /** Gives a process that may be on its way out the time to go. */
  async awaitExit(ms: number): Promise<void> {
    const ends = this.ownWorld?.lasting.filter(({ mayExit }) => !mayExit).map(({ exited }) => exited);
    if (ends) await Promise.race([...ends, sleep(ms, undefined, { ref: false })]);
  }

  /** After a request got no answer, and before a restart: finds out whether the service is still there. */
  async checkPulse(): Promise<void> {
    await this.awaitExit(DYING_MS);
    await this.ownWorld?.service.checkListening();
  }

  /** Notes, for the trace, each dependency that the service is reaching round its proxy. */
  async lookForBypass(): Promise<void> {
    for (const name of (await this.ownWorld?.bypassed()) ?? []) this.#bypassed.add(name);
  }

  /** The crash, if there was one, with the service's last words. `at` is blamed where no fault came before. */
  async postMortem(at: Span): Promise<Pick<Trace, "crash" | "log"> | undefined> {
    const { ownWorld: world } = this;
    await world?.checkProcesses();
    const ended = world?.crashed;
    if (!ended?.exit) return undefined;
    // The command may be about to follow the process within it, and says best how that ended.
    await this.awaitExit(DYING_MS);
    const { subject } = ended.spec;
    const { description } = ended.exit;
    const healed = !this.faulted && !this.#diedUnderFault;
    return {
      crash: { subject, description, healed, ...(this.#blamed ?? { faults: {}, at }) },
      log: ended.log.lastWords(undefined, this.#previousEnd),
    };
  }

  /** Marks the end of a task, and hands over what happened in it. */
  async end(at: Span): Promise<Trace> {
    const world = this.ownWorld;
    // What the service printed before its last answer may still be in the pipe.
    if (world) await sleep(1);
    world?.checkDependencies();
    const death = await this.postMortem(at);
    const lasting = world?.lasting ?? [];
    for (const [name, endpoint] of lasting.flatMap(({ endpoints }) => [...endpoints])) {
      if (endpoint.usage().connections > 0) this.shared.connected.add(name);
    }
    const printed = lasting
      .flatMap((process) => process.linesSince(this.#logged))
      .map((line): Event => ({ kind: "log", ...line }));
    const events = [...this.journal.take(), ...printed].sort((a, b) => a.time - b.time);
    const bypassed = [...this.#bypassed];
    this.#logged = performance.now();
    this.#bypassed.clear();
    return {
      started: this.#started,
      ms: this.#logged - this.#started,
      events,
      bypassed,
      unanswered: [...(world?.instances.values() ?? [])].flatMap(({ stub }) => stub?.takeUnanswered() ?? []),
      ...(this.jobs && { heardOfWorkers: heardOfWorkers(this.config) }),
      log: this.logTail(),
      ...death,
    };
  }
}
