/** The service that all three contenders share. Only its health endpoints differ. */
import { createRequire } from "node:module";

export const { DATABASE_URL = "", REDIS_URL = "", PRICING_URL = "", PORT } = process.env;

/** Loads a package from the folder in which the benchmark installed the peers, so that all use the same drivers. */
export const peer = createRequire(`${process.env.PEERS}/`);

export const cache = new (peer("ioredis").Redis)(REDIS_URL).on("error", () => {});

export function createPool() {
  return new (peer("pg").Pool)({ connectionString: DATABASE_URL }).on("error", () => {});
}

export async function fetchPrice() {
  const response = await fetch(PRICING_URL);
  if (!response.ok) throw new Error(`pricing answered ${response.status}`);
  return response.text();
}

/**
 * @param {{ query(sql: string): Promise<unknown> }} db
 * @returns {import("node:http").RequestListener}
 */
export function createApp(db) {
  /** @type {Record<string, () => Promise<unknown>>} */
  const routes = {
    "GET /orders": () => db.query("SELECT id FROM orders ORDER BY id LIMIT 1"),
    "POST /orders": () => db.query("INSERT INTO orders DEFAULT VALUES"),
    "POST /visits": () => cache.incr("visits"),
    "GET /price": fetchPrice,
  };
  return (request, response) => {
    const route = routes[`${request.method} ${request.url}`];
    if (!route) return void response.writeHead(404).end();
    route().then(
      () => response.end("ok"),
      (error) => response.writeHead(500).end(`${request.url} failed: ${error.code ?? error.name}`),
    );
  };
}
