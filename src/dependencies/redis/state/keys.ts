/** Reads keys whole, and writes them back. Each batch is one script, so no command of the service's falls within it. */
import type { TrackingClient, Value } from "./client.js";

export interface KeyName {
  database: string;
  key: string;
}

/** A key as it was at one moment. */
export interface Held {
  type: string;
  /** In ms since 1970. 0 if it stays. */
  expiresAt: number;
  /** It has more than `MOST_MEMBERS`, and so neither `dump` nor `content`. */
  isTooLarge: boolean;
  /** The server's own form of it. */
  dump: string;
  /** A string alone, members, fields and values by turns, members and scores by turns, or a stream's entries. */
  content: Value[];
  /** Of a stream: the entries that a group was given and has not acknowledged. */
  pending: string[];
}

/** Keys in one script. Few enough that the service is not held up. */
const BATCH = 200;

/** A key is read whole each time that it changes, which takes time by its size. */
export const MOST_MEMBERS = 10_000;

const READ = `
local reads = { string = {"MGET"}, hash = {"HGETALL"}, list = {"LRANGE", 0, -1}, set = {"SMEMBERS"},
  zset = {"ZRANGE", 0, -1, "WITHSCORES"}, stream = {"XRANGE", "-", "+"} }
local sizes = { hash = "HLEN", list = "LLEN", set = "SCARD", zset = "ZCARD", stream = "XLEN" }
local found = {}
for i = 1, #ARGV, 2 do
  redis.call("SELECT", ARGV[i])
  local key = ARGV[i + 1]
  local kind = redis.call("TYPE", key).ok
  local read, pending = reads[kind], {}
  for _, group in ipairs(kind == "stream" and redis.call("XINFO", "GROUPS", key) or {}) do
    for _, entry in ipairs(redis.call("XPENDING", key, group[2], "-", "+", 1000)) do pending[#pending + 1] = entry[1] end
  end
  local fits = not sizes[kind] or redis.call(sizes[kind], key) <= ${MOST_MEMBERS}
  found[#found + 1] = kind == "none" and {} or { kind, redis.call("PTTL", key), fits and redis.call("DUMP", key) or "",
    fits and read and redis.call(read[1], key, unpack(read, 2)) or {}, pending }
end
return found`;

const WRITE = `
for i = 1, #ARGV, 4 do
  redis.call("SELECT", ARGV[i])
  if ARGV[i + 3] == "" then redis.call("DEL", ARGV[i + 1])
  else redis.call("RESTORE", ARGV[i + 1], ARGV[i + 2], ARGV[i + 3], "REPLACE", "ABSTTL") end
end`;

/** `a:` and `a:b:` for `a:b:c`. */
export function prefixesOf(key: string): string[] {
  return [...key.matchAll(/:/g)].map(({ index }) => key.slice(0, index + 1));
}

function listIn(value: Value | undefined): Value[] {
  return Array.isArray(value) ? value : [];
}

function batchesOf<T>(items: T[]): T[][] {
  return Array.from({ length: Math.ceil(items.length / BATCH) }, (_, i) => items.slice(i * BATCH, (i + 1) * BATCH));
}

function heldIn(reply: Value): Held | undefined {
  const [type, ttl, dump, content, pending] = listIn(reply);
  if (type === undefined) return undefined;
  return {
    type: String(type),
    expiresAt: Number(ttl) < 0 ? 0 : Date.now() + Number(ttl),
    isTooLarge: dump === "",
    dump: String(dump),
    content: listIn(content),
    pending: listIn(pending).map(String),
  };
}

/** What each of them holds, in their order. */
export async function* readKeys(client: TrackingClient, names: KeyName[]): AsyncGenerator<[KeyName, Held | undefined]> {
  for (const batch of batchesOf(names)) {
    const replies = listIn(
      await client.ask("EVAL", READ, "0", ...batch.flatMap(({ database, key }) => [database, key])),
    );
    for (const [index, name] of batch.entries()) yield [name, heldIn(replies[index] ?? null)];
  }
}

/** A key with nothing to hold is removed. */
export async function writeKeys(client: TrackingClient, keys: [KeyName, Held | undefined][]): Promise<void> {
  for (const batch of batchesOf(keys)) {
    const words = batch.flatMap(([{ database, key }, held]) => [database, key, `${held?.expiresAt}`, held?.dump ?? ""]);
    await client.ask("EVAL", WRITE, "0", ...words);
  }
}

/** By its number, how many keys each database holds that has any. */
export async function countKeys(client: TrackingClient): Promise<Map<string, number>> {
  const lines = String(await client.ask("INFO", "keyspace")).matchAll(/^db(\d+):keys=(\d+)/gm);
  return new Map([...lines].map(([, database = "", count]) => [database, Number(count)]));
}

export async function listKeys(client: TrackingClient, database: string): Promise<KeyName[]> {
  await client.ask("SELECT", database);
  return listIn(await client.ask("KEYS", "*")).map((key) => ({ database, key: String(key) }));
}
