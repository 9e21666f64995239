/** After its README's "With custom error messages". It ships no checks, so these are the usual pings, each named. */
import { createServer } from "node:http";
import { cache, createApp, createPool, fetchPrice, PORT, peer } from "./app.js";

const { createTerminus, HealthCheckError } = peer("@godaddy/terminus");
const pool = createPool();

async function ready() {
  const pings = { db: pool.query("SELECT 1"), cache: cache.ping(), pricing: fetchPrice() };
  const results = await Promise.allSettled(Object.values(pings));
  const failed = Object.keys(pings).filter((_, index) => results[index]?.status === "rejected");
  if (failed.length > 0) throw new HealthCheckError("not ready", failed);
}

const server = createServer(createApp(pool));
createTerminus(server, { healthChecks: { "/health/live": async () => {}, "/health/ready": ready } });
server.listen(Number(PORT), "127.0.0.1");
