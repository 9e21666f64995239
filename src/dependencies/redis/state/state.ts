import { messageOf } from "../../../core/errors.js";
import type { DependencyConfig } from "../../../model/config.js";
import type { RowEffect } from "../../../model/effect.js";
import { unique } from "../../../util/group.js";
import { createLimiter } from "../../../util/limiter.js";
import type { Calls } from "../../calls/calls.js";
import type { Server } from "../../network/server.js";
import { type Changes, type Mark, type State, UnreadableState } from "../../state.js";
import { Refused } from "./client.js";
import { LeftJobs } from "./jobs.js";
import { type KeyName, MOST_MEMBERS } from "./keys.js";
import { type KeyChange, Mirror } from "./mirror.js";
import { Purposes } from "./purpose.js";
import { effectOf, patternOf, pendingOf, rowsOf } from "./rows.js";

/** These change a stream's groups, which the server does not report as a change of its key. */
const UNREPORTED = /^X(READGROUP|ACK|(AUTO)?CLAIM|GROUP)$/;

function isTooLarge({ before, after }: KeyChange): boolean {
  return !!(before?.isTooLarge || after?.isTooLarge);
}

/** The keys of a Redis as rows. Keys that differ only in their ids are one table. */
export class RedisState implements State {
  readonly #mirror: Mirror;
  readonly #purposes: Purposes;
  readonly #jobs: LeftJobs;
  readonly #inTurn = createLimiter(1);
  /** A reading that broke off has left the mirror behind for good. */
  #failure: UnreadableState | undefined;

  constructor(
    private readonly server: Server,
    calls: Calls,
    config: DependencyConfig,
  ) {
    this.#mirror = new Mirror(server);
    this.#purposes = new Purposes(calls, this.#mirror, !config.critical);
    this.#jobs = new LeftJobs(config, calls, this.#mirror);
    calls.subscribe((event) => {
      const asked = event.kind === "outcome" ? event.call.asked : undefined;
      if (asked?.kind === "command" && UNREPORTED.test(asked.name))
        this.#mirror.suspect(asked.args.map((word) => Buffer.from(word).toString("latin1")));
    });
  }

  mark(): Promise<Mark> {
    return this.#upToDate((now) => now);
  }

  changesSince({ moment }: Mark): Promise<Changes> {
    return this.#upToDate((until) => {
      const changes = this.#mirror.since(Number(moment));
      const large = changes
        .filter(isTooLarge)
        .filter((one) => !this.#purposes.isQueues(one) && !this.#purposes.seemsPassing(one));
      const tables = unique(large.map((change) => this.#tableOf(change))).join(", ");
      return {
        rows: changes.flatMap((change) => (isTooLarge(change) ? [] : this.#effectsOf(change))),
        until,
        ...(tables && { unseen: `keys of over ${MOST_MEMBERS.toLocaleString("en")} members are not read (${tables})` }),
      };
    });
  }

  async restore({ moment }: Mark): Promise<Mark> {
    await this.#upToDate(() => this.#mirror.undo(this.#mirror.since(Number(moment))));
    return this.mark();
  }

  /** A counter is a key like any other, so `restore` has put it back. */
  async saveCounters(): Promise<() => Promise<void>> {
    return async () => {};
  }

  tables(): Promise<string[]> {
    return this.#upToDate(() => unique(this.#mirror.names.map((name) => this.#tableOf(name))));
  }

  close(): void {
    this.#mirror.close();
  }

  /** A key in another database than the `url`'s has that number before its pattern: `3/cart:*`. */
  #tableOf({ database, key }: KeyName): string {
    const usual = this.server.parts.path?.slice(1) || "0";
    return (database === usual ? "" : `${database}/`) + patternOf(key);
  }

  #effectsOf(read: KeyChange): RowEffect[] {
    // A key that has run out is nobody's doing.
    const hasExpired = !read.after && !!read.before?.expiresAt && read.before.expiresAt <= Date.now();
    if (hasExpired) return [];
    const [table, { key }, { name }] = [this.#tableOf(read), read, this.server];
    const isQueues = this.#purposes.isQueues(read);
    const seemsPassing = !isQueues && this.#purposes.seemsPassing(read);
    const isBookkeeping = isQueues || seemsPassing;
    return [
      ...rowsOf(read).map((row) => ({ ...effectOf(name, table, row, key), isBookkeeping, seemsPassing })),
      ...pendingOf(read).map((row) => ({ ...effectOf(name, `${table} pending`, row, key), isBookkeeping: true })),
      ...this.#jobs.in(read).map((job) => effectOf(name, `jobs in ${patternOf(job.queue)}`, job)),
    ];
  }

  #upToDate<T>(use: (now: Mark) => T | Promise<T>): Promise<T> {
    return this.#inTurn(async () => {
      try {
        if (this.#failure) throw this.#failure;
        return await use({ moment: String(await this.#mirror.catchUp()) });
      } catch (error) {
        // That one mark cannot be served leaves the mirror as good as it was.
        if (error instanceof UnreadableState && !error.isPermanent) throw error;
        const refusal = `it takes Redis 6, and a login that may track keys and run scripts (${messageOf(error)})`;
        if (error instanceof UnreadableState) this.#failure = error;
        this.#failure ??=
          error instanceof Refused ? new UnreadableState(refusal, true) : new UnreadableState(messageOf(error));
        throw this.#failure;
      }
    });
  }
}
