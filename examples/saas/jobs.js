import { setTimeout as sleep } from "node:timers/promises";
import { Queue } from "bullmq";
import { Redis } from "ioredis";
import { log } from "./clients.js";

export const redis = new Redis(String(process.env.REDIS_URL), { commandTimeout: 1500, retryStrategy: () => 200 });
redis.on("error", log);

const queue = new Queue("jobs", {
  connection: redis,
  defaultJobOptions: {
    attempts: 8,
    backoff: { type: "exponential", delay: 100 },
    removeOnComplete: { age: 7 * 86_400 },
  },
}).on("error", log);

/**
 * A job's id says what it is for, so that a request which is sent again queues nothing new.
 * @param {"welcome" | "receipt"} name
 * @param {string | number} id
 */
export async function enqueue(name, id) {
  // BullMQ waits without limit for a Redis that it has never reached.
  const deadline = sleep(2000, undefined, { ref: false }).then(() =>
    Promise.reject(new Error("the queue did not answer")),
  );
  await Promise.race([queue.add(name, { id }, { jobId: `${name}-${id}` }), deadline]);
}
