import { Redis } from "ioredis";
import { setting } from "./config.js";

/** Bounds how stale a page gets when its invalidation is lost, or is overtaken by a slow reader. */
const TTL_SECONDS = 10;

// Redis only saves work, so commands fail at once instead of waiting for it to come back.
export const redis = new Redis(setting("REDIS_URL"), {
  connectTimeout: 1000,
  commandTimeout: 200,
  socketTimeout: 1000,
  enableOfflineQueue: false,
  maxRetriesPerRequest: 0,
  retryStrategy: (attempt) => Math.min(attempt * 100, 1000),
});

/** @param {Error} error @returns {void} */
function warn(error) {
  console.warn(`cache unavailable: ${error.message}`);
}

redis.on("error", warn);

/**
 * @template T
 * @param {string} eventId
 * @param {() => Promise<T>} load
 * @returns {Promise<T>}
 */
export async function cachedEvent(eventId, load) {
  const hit = await redis
    .get(`event:${eventId}`)
    .then((json) => json && JSON.parse(json))
    .catch(warn);
  if (hit) return hit;
  const event = await load();
  await redis.set(`event:${eventId}`, JSON.stringify(event), "EX", TTL_SECONDS).catch(warn);
  return event;
}

/**
 * Call after the commit: any earlier, a reader could put the old page back.
 * @param {string} eventId
 * @returns {Promise<void>}
 */
export async function forgetEvent(eventId) {
  await redis.del(`event:${eventId}`).catch(warn);
}
