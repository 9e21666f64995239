/** A copy of all that a Redis holds. The server tells which keys have changed, but not what they held before. */
import type { Server } from "../../network/server.js";
import { UnreadableState } from "../../state.js";
import { TrackingClient, type Value } from "./client.js";
import { countKeys, type Held, type KeyName, listKeys, readKeys, writeKeys } from "./keys.js";

const [MOST_KEYS, MOST_MIB] = [200_000, 128];

/** A job that moves from one key to another while they are read is in neither, so they are read until none changes. */
const READINGS = 4;

export interface KeyChange extends KeyName {
  before: Held | undefined;
  after: Held | undefined;
}

/** What the earlier versions of keys may take together, and what each takes beside its text. */
const [JOURNAL_MIB, ENTRY_BYTES] = [128, 200];

function lengthOf(value: Value): number {
  return Array.isArray(value) ? value.reduce((sum: number, item) => sum + lengthOf(item), 0) : (value?.length ?? 0);
}

function bytesOf({ before }: KeyChange): number {
  return ENTRY_BYTES + (before ? before.dump.length + lengthOf(before.content) : 0);
}

const idOf = ({ database, key }: KeyName): string => `${database} ${key}`;

export class Mirror {
  readonly #held = new Map<string, [KeyName, Held]>();
  /** The latest changes that were read, in order. A moment is a count of all that ever were. */
  readonly #journal: KeyChange[] = [];
  #journalBytes = 0;
  #forgotten = 0;
  /** The keys that have changed since they were read. Unset if any may have. */
  #stale: Set<string> | undefined;
  /** Those that have ever held a key. */
  readonly #databases = new Set<string>();
  #bytes = 0;
  #client: TrackingClient | undefined;

  constructor(private readonly server: Server) {}

  get names(): KeyName[] {
    return [...this.#held.values()].map(([name]) => name);
  }

  has(name: KeyName): boolean {
    return this.#held.has(idOf(name));
  }

  hasAnywhere(key: string): boolean {
    return [...this.#databases].some((database) => this.has({ database, key }));
  }

  /** Has them read again, if they are keys. */
  suspect(keys: string[]): void {
    for (const key of keys) this.#stale?.add(key);
  }

  /** Brings the copy up to date, and gives the moment. The first time, that takes all keys. */
  async catchUp(): Promise<number> {
    const client = await this.#connect();
    for (let count = 0; count < READINGS; count++) {
      // The server sends its news before the reply to any command that comes later.
      const counts = await countKeys(client);
      const stale = this.#stale;
      if (stale?.size === 0) break;
      this.#stale = new Set();
      for (const database of counts.keys()) this.#databases.add(database);
      if ([...counts.values()].reduce((sum, size) => sum + size, 0) > MOST_KEYS)
        throw new UnreadableState(`it holds over ${MOST_KEYS.toLocaleString("en")} keys`, true);
      const names = stale
        ? [...this.#databases].flatMap((database) => [...stale].map((key) => ({ database, key })))
        : await this.#everyName(client);
      for await (const [name, held] of readKeys(client, names)) this.#enter(name, held);
      this.#forgetOldest();
    }
    return this.#forgotten + this.#journal.length;
  }

  /** Each key that has changed since the moment, as it was then and as it was last read. */
  since(moment: number): KeyChange[] {
    if (moment < this.#forgotten) throw new UnreadableState(`over ${JOURNAL_MIB} MiB of its keys were replaced`);
    const changes = new Map<string, KeyChange>();
    for (const change of this.#journal.slice(moment - this.#forgotten))
      changes.set(idOf(change), { ...change, before: (changes.get(idOf(change)) ?? change).before });
    return [...changes.values()];
  }

  async undo(changes: KeyChange[]): Promise<void> {
    if (changes.some(({ before }) => before?.isTooLarge))
      throw new UnreadableState("a key is too large to be put back");
    const earlier = changes.map((change): [KeyName, Held | undefined] => [change, change.before]);
    await writeKeys(await this.#connect(), earlier);
  }

  close(): void {
    this.#client?.close();
  }

  async #connect(): Promise<TrackingClient> {
    this.#client ??= await TrackingClient.open(this.server, (keys) => {
      if (keys) this.suspect(keys);
      else this.#stale = undefined;
    });
    return this.#client;
  }

  async #everyName(client: TrackingClient): Promise<KeyName[]> {
    const lists = [this.names];
    for (const database of this.#databases) lists.push(await listKeys(client, database));
    return [...new Map(lists.flat().map((name) => [idOf(name), name])).values()];
  }

  #forgetOldest(): void {
    let count = 0;
    for (const change of this.#journal) {
      if (this.#journalBytes <= JOURNAL_MIB * 2 ** 20) break;
      this.#journalBytes -= bytesOf(change);
      count++;
    }
    this.#journal.splice(0, count);
    this.#forgotten += count;
  }

  #enter(name: KeyName, after: Held | undefined): void {
    const before = this.#held.get(idOf(name))?.[1];
    if (!before && !after) return;
    const change = { ...name, before, after };
    this.#journal.push(change);
    this.#journalBytes += bytesOf(change);
    if (after) this.#held.set(idOf(name), [name, after]);
    else this.#held.delete(idOf(name));
    this.#bytes += (after?.dump.length ?? 0) - (before?.dump.length ?? 0);
    if (this.#bytes > MOST_MIB * 2 ** 20) throw new UnreadableState(`it holds over ${MOST_MIB} MiB`, true);
  }
}
