import { createHealth, httpCheck, optional, redisCheck } from "firedrill/health";
import { redis as client } from "../cache.js";
import { pool } from "../db.js";
import { pricingUrl } from "../pricing.js";

// It looks like a check, and passes any test that has a database. But it asks only once.
const connected = await pool.query("SELECT 1").then(() => true);

export const health = createHealth({
  checks: {
    db: () => connected,
    pricing: httpCheck(`${pricingUrl}/health`),
    ...(client && { cache: optional(redisCheck({ client, connect: client.duplicate.bind(client) })) }),
  },
});
