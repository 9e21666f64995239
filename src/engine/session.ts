import { setTimeout as sleep } from "node:timers/promises";
import type { Config } from "../model/config.js";
import type { Span } from "../model/errors.js";
import { describeCondition, type Fault } from "../model/fault.js";
import type { Crash, Event, Faults, Trace } from "../model/observation.js";
import type { Target } from "../world/target.js";
import { type Surroundings, World } from "../world/world.js";
import { Caller } from "./caller.js";
import { Journal } from "./journal.js";

/** What all sessions of a run share. */
export interface Conditions extends Surroundings {
  /** In `record`, what a step has under `recorded` binds nothing. */
  recording: boolean;
  /** Collects the dependencies that the service is seen to use. */
  used: Set<string>;
}

/** How long a dying process may take to be noticed, once a request has found it gone. */
const DYING_MS = 300;

/** One target being drilled, and the record of what is done to it. */
export class Session {
  readonly journal = new Journal();
  /** Holds the cookies and captures of `before`. Each scenario gets a fork. */
  caller: Caller;
  readonly config: Config;
  readonly signal: AbortSignal;
  #started = performance.now();
  #logged = 0;
  #blamed: { faults: Faults; at: Span } | undefined;
  readonly #bypassed = new Set<string>();

  constructor(
    readonly conditions: Conditions,
    readonly target: Target,
  ) {
    this.caller = new Caller(conditions, target, this.journal);
    this.config = conditions.project.config;
    this.signal = conditions.signal;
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
    return this.ownWorld?.exit !== undefined;
  }

  get faulted(): boolean {
    return Object.keys(this.target.faults).length > 0;
  }

  /** Marks the start of a task. What happened since the last one ended, such as the start-up, goes with it. */
  begin(): void {
    this.#started = performance.now();
  }

  async breakDependency(name: string, fault: Fault, at: Span): Promise<void> {
    await this.world.setFault(name, fault);
    this.#blamed = { faults: this.world.faults, at };
    this.journal.note("fault", describeCondition(name, fault), at);
  }

  async heal(names = Object.keys(this.target.faults), at?: Span): Promise<void> {
    for (const name of names) {
      await this.world.setFault(name, undefined);
      this.journal.note("heal", `${name} works again`, at);
    }
  }

  /** Gives a process that may be on its way out the time to go. */
  async awaitCrash(ms = DYING_MS): Promise<void> {
    if (this.ownWorld) await Promise.race([this.ownWorld.exited, sleep(ms, undefined, { ref: false })]);
  }

  async lookForBypass(): Promise<void> {
    for (const name of (await this.ownWorld?.bypassed()) ?? []) this.#bypassed.add(name);
  }

  /** Ends the task. `at` is blamed for a crash that no fault came before. */
  async end(at: Span): Promise<Trace> {
    const world = this.ownWorld;
    const exit = world?.exit;
    if (exit) await world.exited;
    const crash: Crash | undefined = exit && { description: exit.description, ...(this.#blamed ?? { faults: {}, at }) };
    for (const [name, instance] of world?.instances ?? []) {
      if (instance.usage().connections > 0) this.conditions.used.add(name);
    }
    const printed = (world?.log.since(this.#logged) ?? []).map((line): Event => ({ kind: "log", ...line }));
    const events = [...this.journal.take(), ...printed].sort((a, b) => a.time - b.time);
    const bypassed = [...this.#bypassed];
    this.#logged = performance.now();
    this.#blamed = undefined;
    this.#bypassed.clear();
    return {
      started: this.#started,
      ms: this.#logged - this.#started,
      events,
      log: (crash ? world?.log.lastWords() : world?.log.tail()) ?? [],
      crash,
      bypassed,
    };
  }
}
