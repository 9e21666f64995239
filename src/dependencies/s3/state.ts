/** Objects as the rows of one table. They are read from the server, so it does not matter which calls made them. */

import { messageOf } from "../../core/errors.js";
import type { CallEvent } from "../../model/call.js";
import type { RowChange, RowEffect, Table } from "../../model/effect.js";
import { createLimiter } from "../../util/limiter.js";
import type { CallLog } from "../calls/log.js";
import { type Changes, type Mark, type State, UnreadableState } from "../state.js";
import type { Bucket } from "./bucket.js";
import { compareObjects, type Objects, readObjects, type StoredObject } from "./objects.js";
import { onlyChangesObjects } from "./operations.js";

/** A key that differs from run to run is still pinned by its pattern, which a table's primary key would not be. */
const TABLE: Table = {
  name: "objects",
  isBucket: true,
  columns: ["key", "size", "type"].map((name) => ({ name, isKey: false, isGenerated: false, default: null })),
};

/** For this long the server may go on with a write whose caller has left. */
const AFTERMATH_MS = 1000;

interface Moment extends Mark {
  objects: Objects;
  /** How many writes there had been to tags or settings, and to other buckets. */
  settings: number;
  strays: number;
}

export class BucketState implements State {
  #objects: Objects;
  #readAt = -1;
  /** No write has gone on after this, but for those that are `#writing`. */
  #settledAt = 0;
  #writing = 0;
  /** The keys that were written since the last reading. The same bytes under another type keep their ETag. */
  #written = new Set<string>();
  readonly #counts = { settings: 0, strays: 0 };
  readonly #inTurn = createLimiter(1);

  /** `known` saves downloading what the bucket was filled with. */
  constructor(
    private readonly bucket: Bucket,
    private readonly log: CallLog,
    known: Objects,
    private readonly isProvided: boolean,
  ) {
    this.#objects = known;
    log.subscribe((event) => this.#take(event));
  }

  /** Readings take turns, so that an older one never replaces a newer. */
  mark(): Promise<Moment> {
    return this.#inTurn(() => this.#read()).catch(asUnreadable);
  }

  async changesSince(mark: Mark): Promise<Changes> {
    const [then, until] = [mark as Moment, await this.mark()];
    const { added, removed } = compareObjects(then.objects, until.objects);
    return {
      rows: [...added.map((one) => this.#rowOf("added", one)), ...removed.map((one) => this.#rowOf("removed", one))],
      until,
      ...(until.strays > then.strays && {
        unseen: "the service writes to another bucket than the one that it is given",
      }),
    };
  }

  async restore(mark: Mark): Promise<Mark> {
    const [then, now] = [mark as Moment, await this.mark()];
    if (now.settings > then.settings) throw new UnreadableState("a change to tags or settings cannot be undone");
    const { added: missing, removed: extra } = compareObjects(now.objects, then.objects);
    // A `start` command may be a tunnel, to a bucket that others write to.
    if (!this.isProvided && missing.length + extra.length > 0)
      throw new UnreadableState("only a provided server's objects are put back");
    const putBack = async ({ key, headers, body }: StoredObject): Promise<void> => {
      if (!body) throw new UnreadableState(`the object ${key} is too large to be put back`);
      await this.bucket.put(key, headers, body);
    };
    try {
      await Promise.all(extra.map(({ key }) => this.bucket.remove(key))).catch(asUnreadable);
      await Promise.all(missing.map(putBack)).catch(asUnreadable);
    } finally {
      for (const { key } of [...missing, ...extra]) this.#touch(key, 0);
    }
    return this.mark();
  }

  async saveCounters(): Promise<() => Promise<void>> {
    return async () => {};
  }

  async tables(): Promise<string[]> {
    return [TABLE.name];
  }

  async #read(): Promise<Moment> {
    if (this.#writing > 0 || this.#settledAt >= this.#readAt) {
      const [started, written] = [performance.now(), this.#written];
      this.#written = new Set();
      // A form names its key in its body.
      const known = [...this.#objects].filter(([key]) => !written.has(key) && !written.has(""));
      this.#objects = await readObjects(this.bucket, new Map(known));
      this.#readAt = started;
    }
    return { moment: String(this.#readAt), objects: this.#objects, ...this.#counts };
  }

  #rowOf(kind: RowChange, { key, size, headers }: StoredObject): RowEffect {
    // The type is the server's, which guesses one if the client sent none.
    const row = { key, size, type: headers["content-type"] ?? null };
    return { kind, dependency: this.log.dependency, table: TABLE, row, before: {}, count: 1 };
  }

  #touch(key: string | undefined, lastsMs: number): void {
    if (key !== undefined) this.#written.add(key);
    this.#settledAt = Math.max(this.#settledAt, performance.now() + lastsMs);
  }

  #take(event: CallEvent): void {
    if (event.kind === "unread") this.#touch(undefined, AFTERMATH_MS);
    if (!("call" in event)) return;
    const { asked, outcome } = event.call;
    if (asked.kind !== "command" || !asked.isWrite) return;
    this.#writing += event.kind === "call" ? 1 : -1;
    if (event.kind === "call") return;
    const [bucket, key] = asked.args;
    this.#touch(key || asked.name === "PostObject" ? key : undefined, outcome?.kind === "unknown" ? AFTERMATH_MS : 0);
    if (outcome?.kind !== "ok") return;
    if (bucket !== this.bucket.name) this.#counts.strays++;
    else if (!onlyChangesObjects(asked)) this.#counts.settings++;
  }
}

function asUnreadable(error: unknown): never {
  throw error instanceof UnreadableState ? error : new UnreadableState(messageOf(error));
}
