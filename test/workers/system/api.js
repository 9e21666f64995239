import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { changed, complain, connect, openQueue, pool } from "./parts.js";

if (process.argv[2] === "migrate") {
  await pool.query(`
    CREATE TABLE receipts (order_id uuid PRIMARY KEY, amount int NOT NULL);
    CREATE TABLE jobs (
      id serial PRIMARY KEY, payload jsonb NOT NULL, status text NOT NULL DEFAULT 'pending',
      attempts int NOT NULL DEFAULT 0, run_at timestamptz NOT NULL DEFAULT now()
    )`);
  await openQueue();
  process.exit(0);
}

const queue = await openQueue();
const cache = connect({ commandTimeout: 1000 });
const other =
  changed("exported") && new (await import("bullmq")).Queue("exports", { connection: cache, prefix: "shop" });

async function answer(request) {
  if (["/ready", "/about"].includes(request.url)) return [200, {}];
  if (request.method === "POST") {
    const order = await json(request);
    await queue.add(order);
    if (changed("exported")) await other.add("export", order);
    return [202, { id: order.id }];
  }
  const id = request.url.split("/").at(-1);
  const { rowCount } = await pool.query("SELECT 1 FROM receipts WHERE order_id = $1", [id]);
  if (changed("cached")) await cache.set(`order:${id}`, rowCount, "EX", 60);
  if (changed("counted")) await cache.incr("views");
  return [200, { paid: rowCount > 0 }];
}

createServer(async (request, response) => {
  const [status, body] = await answer(request).catch((error) => {
    complain(error);
    return [503, { error: "the db or the cache is unavailable" }];
  });
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}).listen(process.env.PORT);
