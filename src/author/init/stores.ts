import type { Guess, StoreType } from "./clues.js";

/** Words that stand for each store in a package's name, an image, a URL's scheme or a variable. */
const WORDS: [StoreType, RegExp][] = [
  ["postgres", /^(pg|pgx|pq|pgsql|postgres|postgresql|postgis|pgvector|timescaledb|psycopg2?|asyncpg|pg8000)$/],
  ["mysql", /^(mysql2?|mysqlclient|pymysql|aiomysql|asyncmy|mariadb)$/],
  ["mongodb", /^(mongo|mongodb|mongoose|pymongo|mongoengine|motor|beanie)$/],
  ["redis", /^(rediss?|ioredis|aioredis|redigo|rediscache|valkey|bull|bullmq)$/],
];

/** The store that a word of `name` stands for. */
export function storeNamedIn(name: string): StoreType | undefined {
  const words = name.toLowerCase().split(/[^a-z\d]+/);
  return WORDS.find(([, pattern]) => words.some((word) => pattern.test(word)))?.[0];
}

export function storesNamedIn(names: string[], from: string): Guess<StoreType>[] {
  return names.flatMap((name) => storeNamedIn(name) ?? []).map((value) => ({ value, from }));
}

/** `postgres` for `postgres://…`, and `jdbc:mysql` for `jdbc:mysql://…`. */
export function schemeOf(value: string): string | undefined {
  return /^((?:jdbc:)?[a-z][a-z\d+]*):\/\//.exec(value)?.[1];
}
