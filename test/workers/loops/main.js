/** An API that queues two kinds of jobs, and a worker with a loop for each. `CHANGES` lists what is done otherwise. */
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { Redis } from "ioredis";

const changed = (name) => process.env.CHANGES.split(",").includes(name);

const connect = (options) =>
  new Redis(process.env.REDIS_URL, { retryStrategy: () => 50, ...options }).on("error", () => {});

let hasGivenUp = false;

async function loop(queue) {
  const redis = connect();
  for (;;) {
    try {
      await redis.brpop(queue, 0);
      if (queue === "charges" && hasGivenUp) continue;
      await fetch(`${process.env.PAY_URL}/${queue}`, { method: "POST", signal: AbortSignal.timeout(1000) });
    } catch {
      if (queue === "charges" && changed("loop-dies")) return;
      hasGivenUp = changed("gives-up");
      await sleep(100);
    }
  }
}

if (process.argv[2] === "api") {
  const redis = connect({ commandTimeout: 1000 });
  createServer(async ({ method, url }, response) => {
    if (method === "POST") await redis.lpush(url.slice(1), "job").catch(() => response.writeHead(503));
    response.end();
  }).listen(process.env.PORT);
} else {
  setInterval(() => {}, 1000);
  if (changed("connects-first")) connect();
  if (changed("slow")) await sleep(4500);
  if (!changed("idle")) await Promise.all(["charges", "emails"].map(loop));
}
