import { isLibraryKey, workerBehind } from "../../core/workers.js";
import { familyOf, isSameCall } from "../../criteria/call-faults.js";
import { changesElsewhere, isForeign, pollGap } from "../../criteria/effects.js";
import type { Trap } from "../../dependencies/calls/calls.js";
import { type NamedCall, nameOfCall } from "../../explore/call-name.js";
import { blocks } from "../../explore/jobs/queues.js";
import type { Call, CallEvent, Intervention } from "../../model/call.js";
import type { DependencyConfig } from "../../model/config.js";
import type { Habits } from "../../model/effect.js";
import type { CallFault, SeenCall } from "../../model/explore.js";
import type { World } from "../../world/world.js";
import { isEffect } from "../effects/call-effects.js";
import { habitOf } from "../effects/call-recorder.js";
import type { JobWatch } from "../jobs/job-watch.js";
import type { Session } from "../session.js";

const ENDS_TRANSACTION = /^(COMMIT|END|ROLLBACK)$/;

/** A write that a scheduler also makes, no more often than this, is the request's if it comes before the reply. */
const SELDOM_MS = 200;

interface Entry {
  raw: Call;
  named: NamedCall;
  gist: string;
  isHabit: boolean;
  /** The name of the worker that made it. */
  worker?: string;
  time: number;
  endedAt?: number;
}

const transactionOf = ({ dependency, transaction }: Call): string => `${dependency} ${transaction}`;

/** The calls of a request, of its jobs and of its retries, told from those that the service makes unasked. */
export class CallWatch {
  /** Those that may be effects, whoever's they are. */
  readonly outgoing: Call[] = [];
  /** The dependencies that got anything, and of some why that could not be read. */
  readonly contacted = new Map<string, string | undefined>();
  #entries = new Map<Call, Entry>();
  /** A poller's `COMMIT` looks like any other. It is the request's if something else in its transaction is. */
  readonly #ownTransactions = new Set<string>();
  readonly #busy = new Set<Call>();
  #lastNews = 0;
  #isInFlight = false;
  readonly #stops: (() => void)[];

  private readonly world: World;
  private readonly dependencies: DependencyConfig[];
  private readonly habits: Habits;
  private readonly jobs: JobWatch | undefined;

  constructor({ world, config: { dependencies }, watching, jobs }: Session) {
    [this.world, this.dependencies, this.habits, this.jobs] = [world, dependencies, watching.habits, jobs];
    this.#stops = dependencies.flatMap((dependency) => {
      const { calls } = world.instance(dependency.name);
      const stop = calls.subscribe((event) => world.processNamed(event.process) && this.#take(dependency, event));
      return changesElsewhere(dependency) ? [stop, calls.wantInput()] : [stop];
    });
  }

  /** For how long none of the request's calls has begun or ended. */
  get quietMs(): number {
    return this.#busy.size > 0 ? 0 : performance.now() - this.#lastNews;
  }

  /** The calls that the service itself made in the latest send, as the log has them. */
  get raw(): Call[] {
    return this.#own().flatMap(({ raw, worker }) => (worker ? [] : raw));
  }

  /** Those of them that have not ended. */
  get inFlight(): Call[] {
    return [...this.#busy].filter(({ process }) => !workerBehind(process));
  }

  /** The dependency on which the latest send has a transaction open. */
  get openOn(): string | undefined {
    return this.#own().find(({ raw }) => raw.transaction && raw.connection.transaction === raw.transaction)?.raw
      .dependency;
  }

  /** Calls are numbered afresh from here. */
  nextSend(): void {
    this.#entries = new Map();
    this.#busy.clear();
    this.#isInFlight = true;
  }

  answered(): void {
    this.#isInFlight = false;
  }

  /** Fails the named call, or holds it. */
  trap(fault: Omit<CallFault, "way"> & { way: Intervention }): Trap {
    const { calls } = this.world.instance(fault.dependency);
    const isNamedSo = ({ raw, named, worker }: Entry): boolean =>
      isSameCall(fault, { ...fault, ...named, worker, dependency: raw.dependency });
    const isMeant = (entry: Entry): boolean => {
      const mayBecomeOwn = !entry.worker && !!entry.raw.transaction && !ENDS_TRANSACTION.test(entry.named.call);
      const mayBeOwn = this.#isOwn(entry) || mayBecomeOwn;
      if (!isNamedSo(entry) || !mayBeOwn) return false;
      return traps.length > 1 || this.#own().filter((one) => one !== entry && isNamedSo(one)).length + 1 === fault.nth;
    };
    const choose = (raw: Call): boolean => {
      const isChosen = !!this.world.processNamed(raw.process) && isMeant(this.#enter(raw));
      if (isChosen && fault.retries) traps.push(arm());
      return isChosen;
    };
    const arm = (): Trap => (fault.way === "hold" ? calls.hold(choose) : calls.fail(fault.way, choose));
    const traps: [Trap, ...Trap[]] = [arm()];
    return {
      caught: traps[0].caught,
      release() {
        for (const trap of traps) trap.release();
      },
    };
  }

  /** Holds each call of the send's that may change something, until they are released. */
  holdWrites(): { held: Call[]; release(): void } {
    const traps: Trap[] = [];
    const held: Call[] = [];
    const arm = (name: string): void => {
      const { calls, processName } = this.world.instance(name);
      const choose = (raw: Call): boolean => {
        const isChosen = raw.process === processName && this.#enter(raw).named.isWrite && this.#isOwn(this.#enter(raw));
        if (!isChosen) return false;
        held.push(raw);
        arm(name);
        return true;
      };
      if (calls.offers.includes("hold")) traps.push(calls.hold(choose));
    };
    for (const { name } of this.dependencies.filter((dependency) => !isForeign(dependency))) arm(name);
    return {
      held,
      release() {
        for (const trap of traps) trap.release();
      },
    };
  }

  /** Those of the latest send, which was answered at `repliedAt`. */
  calls(repliedAt: number): SeenCall[] {
    const counts = new Map<string, number>();
    const own = this.#own();
    const isWorkers = this.#workersCalls(own, repliedAt);
    return own.map((entry) => {
      const { raw, named, gist, worker, time, endedAt = Infinity } = entry;
      const { dependency, intervention, outcome } = raw;
      const key = familyOf({ dependency, call: named.call, worker });
      const nth = (counts.get(key) ?? 0) + 1;
      counts.set(key, nth);
      return {
        ...named,
        dependency,
        nth,
        ...(worker && { worker }),
        gist,
        isInTransaction: raw.transaction !== undefined,
        afterReplyMs: time - repliedAt,
        tookMs: endedAt - time,
        isAwaited: !worker && endedAt < repliedAt,
        isBackground: !!worker || isWorkers(entry),
        way: intervention === "hold" ? undefined : intervention,
        outcome,
      };
    });
  }

  stop(): void {
    for (const stop of this.#stops.splice(0)) stop();
  }

  /** Those in the transaction of a poll that names a table which the request has written, or after both it and the reply. */
  #workersCalls(own: Entry[], repliedAt: number): (entry: Entry) => boolean {
    const writing = own.filter(({ named }) => named.tables.length > 0);
    const writtenBefore = (time: number): Entry[] => writing.filter((entry) => entry.time < time);
    const polls = [...this.#entries.values()].filter(({ raw, isHabit, gist, worker, time }) => {
      const writes = isHabit && !worker ? writtenBefore(time) : [];
      const isWithin = writes.some((write) => raw.transaction && transactionOf(write.raw) === transactionOf(raw));
      return (
        !isWithin &&
        pollGap(
          { calls: { [gist]: 1 } },
          writes.flatMap(({ named }) => named.tables),
        ) > 0
      );
    });
    const transactionsOf = (entries: Entry[]): string[] =>
      entries.flatMap(({ raw }) => (raw.transaction ? transactionOf(raw) : []));
    const [polling, begun] = [transactionsOf(polls), transactionsOf(own.filter(({ time }) => time < repliedAt))];
    const from = Math.max(repliedAt, polls[0]?.time ?? Infinity);
    return ({ raw, time }) =>
      polling.includes(transactionOf(raw)) || (time >= from && !begun.includes(transactionOf(raw)));
  }

  #isOwn({ isHabit, raw, worker }: Entry): boolean {
    if (worker && this.jobs?.isBookkeeping(raw)) return false;
    return !isHabit || !!raw.intervention || this.#ownTransactions.has(transactionOf(raw));
  }

  #own(): Entry[] {
    return [...this.#entries.values()].filter((entry) => this.#isOwn(entry));
  }

  /** A trap is shown a call before the readers are. */
  #enter(raw: Call): Entry {
    const known = this.#entries.get(raw);
    if (known) return known;
    const isProgram = this.dependencies.some(({ name, type }) => name === raw.dependency && type === "command");
    const gist = habitOf(raw);
    const [named, time] = [nameOfCall(raw.asked, isProgram), performance.now()];
    const gap = Object.hasOwn(this.habits.calls, gist) ? this.habits.calls[gist] : undefined;
    const worker = workerBehind(raw.process);
    const isAsked = !worker && this.#isInFlight && named.isWrite && (gap ?? 0) > SELDOM_MS;
    const followsQueue = raw.asked.kind === "command" && blocks(raw.asked) && raw.asked.args.some(isLibraryKey);
    const isHabit = (gap !== undefined && !isAsked) || followsQueue || (!!worker && !this.jobs?.isWork(raw));
    const entry = { raw, named, gist, isHabit, worker, time };
    this.#entries.set(raw, entry);
    if (!isHabit && raw.transaction) this.#ownTransactions.add(transactionOf(raw));
    return entry;
  }

  #take(dependency: DependencyConfig, event: CallEvent): void {
    const { name } = dependency;
    this.contacted.set(name, event.kind === "unread" ? event.reason : this.contacted.get(name));
    if (event.kind === "outcome" && this.#busy.delete(event.call)) {
      this.#lastNews = performance.now();
      this.#enter(event.call).endedAt = this.#lastNews;
    }
    if (event.kind !== "call") return;
    if (changesElsewhere(dependency) && isEffect(event.call.asked)) this.outgoing.push(event.call);
    if (this.#isOwn(this.#enter(event.call))) this.#busy.add(event.call);
  }
}
