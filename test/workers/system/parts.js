/** What the API and the worker share. `QUEUE` chooses the queue, and `CHANGES` lists what is done otherwise. */
import { setTimeout as sleep } from "node:timers/promises";
import { Redis } from "ioredis";
import pg from "pg";

export const changed = (name) => (process.env.CHANGES ?? "").split(",").includes(name);

export const complain = (error) => console.error(error.message);

export const pool = new pg.Pool({
  connectionString: process.env.DATABASE_URL,
  query_timeout: 2000,
  connectionTimeoutMillis: 2000,
});
pool.on("connect", (client) => client.on("error", complain));
pool.on("error", complain);

export function connect(options) {
  return new Redis(process.env.REDIS_URL, { retryStrategy: () => 50, ...options }).on("error", complain);
}

const attempts = changed("no-retry") ? 1 : 4;
const backoffMs = changed("long-backoff") ? 3_600_000 : 50;

async function forever(work) {
  for (;;) {
    try {
      await work();
    } catch (error) {
      complain(error);
      if (changed("loop-dies")) return;
      await sleep(100);
    }
  }
}

async function takeRow(handle) {
  const client = await pool.connect();
  let failure;
  try {
    await client.query("BEGIN");
    const next = "SELECT * FROM jobs WHERE status = 'pending' AND run_at <= now() LIMIT 1 FOR UPDATE SKIP LOCKED";
    const [job] = (await client.query(next)).rows;
    if (job) {
      const status = await handle(job.payload).then(
        () => "done",
        () => (job.attempts + 1 < attempts ? "pending" : "failed"),
      );
      await client.query(
        "UPDATE jobs SET status = $2, attempts = attempts + 1, run_at = now() + $3 * interval '1 ms' WHERE id = $1",
        [job.id, status, status === "pending" ? backoffMs : 0],
      );
    }
    await client.query("COMMIT");
    if (!job) await sleep(50);
  } catch (error) {
    failure = error;
    throw error;
  } finally {
    client.release(failure);
  }
}

const QUEUES = {
  async bullmq() {
    const { Queue, Worker } = await import("bullmq");
    const queue = new Queue("orders", { connection: connect({ commandTimeout: 1000 }), prefix: "shop" });
    queue.on("error", complain);
    return {
      add: (order) => queue.add("charge", order, { jobId: `order-${order.id}`, attempts, backoff: backoffMs }),
      work(handle) {
        const options = { connection: connect({ maxRetriesPerRequest: null }), prefix: "shop", runRetryDelay: 100 };
        const worker = new Worker("orders", ({ data }) => handle(data), options).on("error", complain);
        if (changed("drains")) process.once("SIGTERM", () => worker.close().then(() => process.exit()));
      },
    };
  },
  async "pg-boss"() {
    const { default: PgBoss } = await import("pg-boss");
    const boss = new PgBoss(process.env.DATABASE_URL).on("error", complain);
    await boss.start();
    await boss.createQueue("orders");
    return {
      add: (order) =>
        boss.send("orders", order, {
          id: order.id,
          retryLimit: attempts - 1,
          retryDelay: Math.floor(backoffMs / 1000),
        }),
      work: (handle) => boss.work("orders", { pollingIntervalSeconds: 0.5 }, ([{ data }]) => handle(data)),
    };
  },
  table: () => ({
    add: (order) => pool.query("INSERT INTO jobs (payload) VALUES ($1)", [order]),
    work: (handle) => forever(() => takeRow(handle)),
  }),
  list() {
    const redis = connect({ maxRetriesPerRequest: 1 });
    return {
      add: (order) => redis.lpush("todo", JSON.stringify(order)),
      work(handle) {
        const take = async (client) => JSON.parse((await client.brpop("todo", 0))[1]);
        // As Celery does: it notes the job as unacknowledged, hands it on, and asks for the next at once.
        const handOn = async (order) => {
          await redis.zrem("unacked_index", order.id);
          console.log(`Task charge[${order.id}] received`);
          handle(order).then(() => console.log(`Task charge[${order.id}] succeeded in 1s`), complain);
        };
        // As Sidekiq's other threads do, this one asks again and again while the first is at work.
        if (changed("threads")) {
          const other = connect({ maxRetriesPerRequest: 1 });
          forever(() => other.brpop("queue:other", 0.2));
        }
        return forever(async () => (changed("hands-on") ? handOn : handle)(await take(redis)));
      },
    };
  },
};

export const openQueue = QUEUES[process.env.QUEUE];
