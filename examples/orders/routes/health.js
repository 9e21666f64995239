import { createHealth, httpCheck, optional, postgresCheck, redisCheck } from "firedrill/health";
import { redis as client } from "../cache.js";
import { newClient, pool } from "../db.js";
import { pricingUrl } from "../pricing.js";

/** Serves /health/live and /health/ready. */
export const health = createHealth({
  checks: {
    db: postgresCheck({ pool, connect: newClient }),
    pricing: httpCheck(`${pricingUrl}/health`),
    ...(client && { cache: optional(redisCheck({ client, connect: client.duplicate.bind(client) })) }),
  },
});
