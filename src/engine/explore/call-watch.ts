import { isLibraryKey, workerBehind } from "../../core/workers.js";
import { changesElsewhere } from "../../criteria/effects.js";
import { nameOfCall } from "../../explore/call-name.js";
import { blocks } from "../../explore/jobs/queues.js";
import type { Call, CallEvent } from "../../model/call.js";
import type { DependencyConfig } from "../../model/config.js";
import type { SeenCall } from "../../model/explore.js";
import { isEffect } from "../effects/call-effects.js";
import { habitOf } from "../effects/call-recorder.js";
import { BusyCalls } from "../observers/busy-calls.js";
import type { Session } from "../session.js";
import { type Entry, seenCalls, transactionOf } from "./seen-calls.js";

/** A write that a scheduler also makes, no more often than this, is the request's if it comes before the reply. */
const SELDOM_MS = 200;

/** The calls of a request, of its jobs and of its retries, told from those that the service makes unasked. */
export class CallWatch {
  /** Those that may be effects, whoever's they are. */
  readonly outgoing: Call[] = [];
  /** The dependencies that got anything, and of some why that could not be read. */
  readonly contacted = new Map<string, string | undefined>();
  #entries = new Map<Call, Entry>();
  /** A poller's `COMMIT` looks like any other. It is the request's if something else in its transaction is. */
  readonly #ownTransactions = new Set<string>();
  readonly #busy = new BusyCalls();
  #isInFlight = false;
  readonly #stops: (() => void)[];

  constructor(readonly session: Session) {
    const { world, config } = session;
    this.#stops = config.dependencies.flatMap((dependency) => {
      const { calls } = world.instance(dependency.name);
      const stop = calls.subscribe((event) => world.processNamed(event.process) && this.#take(dependency, event));
      return changesElsewhere(dependency) ? [stop, calls.wantInput()] : [stop];
    });
  }

  /** For how long none of the request's calls has begun or ended. */
  get quietMs(): number {
    return this.#busy.quietMs;
  }

  /** Those of the latest send, with its jobs'. */
  get own(): Entry[] {
    return [...this.#entries.values()].filter((entry) => this.isOwn(entry));
  }

  /** The calls that the service itself made in the latest send, as the log has them. */
  get raw(): Call[] {
    return this.own.flatMap(({ raw, worker }) => (worker ? [] : raw));
  }

  /** Those of them that have not ended. */
  get inFlight(): Call[] {
    return this.#busy.all.filter(({ process }) => !workerBehind(process));
  }

  /** The dependency on which the latest send has a transaction open. */
  get openOn(): string | undefined {
    return this.own.find(({ raw }) => raw.transaction && raw.connection.transaction === raw.transaction)?.raw
      .dependency;
  }

  /** Calls are numbered afresh from here. */
  nextSend(): void {
    this.#entries = new Map();
    this.#busy.forget();
    this.#isInFlight = true;
  }

  answered(): void {
    this.#isInFlight = false;
  }

  /** Those of the latest send, which was answered at `repliedAt`. */
  calls(repliedAt: number): SeenCall[] {
    return seenCalls([...this.#entries.values()], this.own, repliedAt);
  }

  stop(): void {
    for (const stop of this.#stops.splice(0)) stop();
  }

  isOwn({ isHabit, raw, worker }: Entry): boolean {
    if (worker && this.session.jobs?.isBookkeeping(raw)) return false;
    return !isHabit || !!raw.intervention || this.#ownTransactions.has(transactionOf(raw));
  }

  /** A call's entry is made when it is first asked for, since a trap is shown a call before the readers are. */
  enter(raw: Call): Entry {
    const known = this.#entries.get(raw);
    if (known) return known;
    const { config, watching, jobs } = this.session;
    const { habits } = watching;
    const isProgram = config.dependencies.some(({ name, type }) => name === raw.dependency && type === "command");
    const gist = habitOf(raw);
    const [named, time] = [nameOfCall(raw.asked, isProgram), performance.now()];
    const gap = Object.hasOwn(habits.calls, gist) ? habits.calls[gist] : undefined;
    const worker = workerBehind(raw.process);
    const isAsked = !worker && this.#isInFlight && named.isWrite && (gap ?? 0) > SELDOM_MS;
    const followsQueue = raw.asked.kind === "command" && blocks(raw.asked) && raw.asked.args.some(isLibraryKey);
    const isHabit = (gap !== undefined && !isAsked) || followsQueue || (!!worker && !jobs?.isWork(raw));
    const entry = { raw, named, gist, isHabit, worker, time };
    this.#entries.set(raw, entry);
    if (!isHabit && raw.transaction) this.#ownTransactions.add(transactionOf(raw));
    return entry;
  }

  #take(dependency: DependencyConfig, event: CallEvent): void {
    const { name } = dependency;
    this.contacted.set(name, event.kind === "unread" ? event.reason : this.contacted.get(name));
    if (event.kind === "outcome" && this.#busy.end(event.call)) this.enter(event.call).endedAt = performance.now();
    if (event.kind !== "call") return;
    if (changesElsewhere(dependency) && isEffect(event.call.asked)) this.outgoing.push(event.call);
    if (this.isOwn(this.enter(event.call))) this.#busy.begin(event.call);
  }
}
