/** An optional cache. Whatever goes wrong with it, the work is simply done again. */
const url = process.env.REDIS_URL;

export const redis = url
  ? new (await import("ioredis")).Redis(url, { commandTimeout: 700, retryStrategy: () => 100 })
  : undefined;
redis?.on("error", (error) => console.error(`cache: ${error.message}`));

/**
 * @param {string} key
 * @param {() => Promise<number>} work
 * @returns {Promise<number>}
 */
export async function cached(key, work) {
  const hit = await redis?.get(key).catch(() => null);
  if (hit) return Number(hit);
  const value = await work();
  redis?.set(key, value, "EX", 60).catch(() => {});
  return value;
}
