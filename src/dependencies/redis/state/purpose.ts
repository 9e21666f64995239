/** Tells the keys that hold the service's data from those of a queue, a cache, a lock or a rate limit. */

import { isLibraryKey } from "../../../core/workers.js";
import type { Calls } from "../../calls/calls.js";
import { prefixesOf } from "./keys.js";
import type { KeyChange, Mirror } from "./mirror.js";

const BOOKKEEPING =
  /\b(cached?|caches|memoized?|keyv|redlock|mutex|semaphore|rate ?limit\w*|rlflx|limiter|throttl\w+|heartbeats?)\b/;

/** A memo, a lease or a lock may also be what the service is about. Then it is there to stay. */
const AMBIGUOUS = /\b(memo|locks?|lease|rl)\b/;

/** Between the week that a cache may be given and any longer term, so that no usual one lies near it. */
const LONG_LIVED_MS = 7.5 * 86_400_000;

/** The log does not have what these found. */
const OTHER_READS = /^(MGET|GETEX|HGETALL|HM?GET|JSON\.GET)$/;

const FILLS = /^(SET|P?SETEX|MSET|HM?SET|JSON\.SET)$/;

/** What is kept nowhere else, though it expires. */
const RECORD =
  /\b(sess|sessions?|tokens?|otp|codes?|reset|verif\w+|confirm\w*|invit\w+|magic|carts?|basket|revoked|(black|deny|block)list\w*|nonce|refresh|reservations?)\b/;

/** A queue of Bull's or BullMQ's has these beside its jobs, whatever prefix it was given. */
const BULL_MARKS = [
  ["id", "meta"],
  ["id", "stalled-check"],
  ["meta", "stalled-check"],
  ["id", "wait"],
  ["id", "delayed"],
];

/** Of the keys that were asked for in vain, this many are remembered. */
const MOST_MISSES = 50_000;

function wordsOf(key: string): string {
  return key
    .replace(/(?<=[a-z])(?=[A-Z])/g, " ")
    .toLowerCase()
    .replace(/[^a-z\d]+/g, " ");
}

export class Purposes {
  /** For each key that a `GET` found empty: whether the service then set it, as it fills a cache. */
  readonly #missed = new Map<string, boolean>();

  /** The same for the keys that another command asked for before they were there. */
  readonly #sought = new Map<string, boolean>();

  /** Of a dependency that `isOptional`, even a key that never expires may be a cache. */
  constructor(
    calls: Calls,
    private readonly mirror: Mirror,
    private readonly isOptional: boolean,
  ) {
    calls.subscribe((event) => {
      if (event.kind !== "outcome" || event.call.asked.kind !== "command") return;
      const { asked, outcome } = event.call;
      const [key = ""] = asked.args;
      const isMiss = asked.name === "GET" && outcome?.kind === "ok" && outcome.answer === "nil";
      if (isMiss && !this.#missed.has(key) && this.#missed.size < MOST_MISSES) this.#missed.set(key, false);
      if (/^(SET|P?SETEX)$/.test(asked.name) && this.#missed.has(key)) this.#missed.set(key, true);
      const keys = asked.name.startsWith("M") ? asked.args : [key];
      for (const one of OTHER_READS.test(asked.name) ? keys : []) this.#seek(one);
      for (const one of FILLS.test(asked.name) ? keys : []) if (this.#sought.has(one)) this.#sought.set(one, true);
    });
  }

  #seek(key: string): void {
    const isThere = this.mirror.hasAnywhere(Buffer.from(key).toString("latin1"));
    if (!isThere && !this.#sought.has(key) && this.#sought.size < MOST_MISSES) this.#sought.set(key, false);
  }

  isQueues(change: KeyChange): boolean {
    const { database, key } = change;
    const isBulls = (prefix: string): boolean =>
      BULL_MARKS.some((marks) => marks.every((mark) => this.mirror.has({ database, key: prefix + mark })));
    return isLibraryKey(key) || prefixesOf(key).some(isBulls);
  }

  /** Whether it seems to be a cache's, a lock's or a rate limit's. */
  seemsPassing({ key, before, after }: KeyChange): boolean {
    const [words, text] = [wordsOf(key), Buffer.from(key, "latin1").toString()];
    const wasFilled = !!this.#missed.get(text);
    const { expiresAt } = after ?? before ?? {};
    if (BOOKKEEPING.test(words)) return true;
    if (!expiresAt) return wasFilled && this.isOptional;
    if (wasFilled) return true;
    if (expiresAt - Date.now() > LONG_LIVED_MS) return !!this.#sought.get(text) && !RECORD.test(words);
    return AMBIGUOUS.test(words) || !RECORD.test(words);
  }
}
