/** Tells the keys that hold the service's data from those of a queue, a cache, a lock or a rate limit. */
import { isLibraryKey } from "../../../core/workers.js";
import type { Calls } from "../../calls/calls.js";
import type { KeyChange, Mirror } from "./mirror.js";

const BOOKKEEPING =
  /\b(cached?|caches|memo(ized?)?|keyv|locks?|redlock|mutex|semaphore|lease|rate ?limit\w*|rl|rlflx|limiter|throttl\w+|heartbeats?)\b/;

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
    });
  }

  #isQueues(change: KeyChange): boolean {
    const { database, key } = change;
    const prefixes = [...key.matchAll(/:/g)].map(({ index }) => key.slice(0, index + 1));
    const isBulls = (prefix: string): boolean =>
      BULL_MARKS.some((marks) => marks.every((mark) => this.mirror.has({ database, key: prefix + mark })));
    return isLibraryKey(key) || prefixes.some(isBulls);
  }

  isBookkeeping(change: KeyChange): boolean {
    const { key, before, after } = change;
    const words = wordsOf(key);
    const wasFilled = !!this.#missed.get(Buffer.from(key, "latin1").toString());
    if (this.#isQueues(change) || BOOKKEEPING.test(words)) return true;
    return (after ?? before)?.expiresAt ? wasFilled || !RECORD.test(words) : wasFilled && this.isOptional;
  }
}
