import { createServer } from "node:http";
import { createHealth, httpCheck, postgresCheck, redisCheck } from "firedrill/health";
import { cache, createApp, createPool, DATABASE_URL, PORT, PRICING_URL, peer } from "./app.js";

const pool = createPool();
const app = createApp(pool);
const health = createHealth({
  checks: {
    db: postgresCheck({ pool, connect: () => new (peer("pg").Client)(DATABASE_URL) }),
    cache: redisCheck({ client: cache, connect: () => cache.duplicate() }),
    pricing: httpCheck(PRICING_URL),
  },
});

createServer((request, response) => health.handle(request, response) || app(request, response)).listen(
  Number(PORT),
  "127.0.0.1",
);
