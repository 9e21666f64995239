import { setTimeout as sleep } from "node:timers/promises";
import { changed, openQueue, pool } from "./parts.js";

if (changed("bad-start")) throw new Error(`no licence, and the port is ${process.env.PORT}`);
if (changed("no-listener")) pool.removeAllListeners("error").removeAllListeners("connect");

// It keeps the process alive and at work, whatever becomes of its loop.
setInterval(() => pool.query("SELECT now()").catch(() => {}), 400);

const kept = changed("keeps-connection") && (await pool.connect());

const queue = await openQueue();
await queue.work(async ({ id, amount }) => {
  if (changed("slow")) await sleep(1800);
  const response = await fetch(`${process.env.PAYMENTS_URL}/charges`, {
    method: "POST",
    headers: { "content-type": "application/json", ...(!changed("no-key") && { "idempotency-key": id }) },
    body: JSON.stringify({ amount }),
    signal: AbortSignal.timeout(1000),
  });
  if (!response.ok) throw new Error(`payments answered ${response.status}`);
  if (changed("no-receipt")) return;
  const written = (kept || pool).query("INSERT INTO receipts VALUES ($1, $2) ON CONFLICT DO NOTHING", [id, amount]);
  await (changed("unsure") ? written.catch(() => {}) : written);
});
