import { createServer } from "node:http";
import { app } from "./app.js";
import { redis } from "./cache.js";
import { setting } from "./config.js";
import { pool } from "./db.js";

const DRAIN_LIMIT_MS = 10_000;

const server = createServer({ headersTimeout: 5000, requestTimeout: 10_000 }, app);
const port = Number(setting("PORT"));
server.listen(port, "127.0.0.1", () => console.log(`listening on port ${port}`));

/**
 * Takes no more connections, finishes the requests in flight, then lets go of the stores.
 * @returns {void}
 */
function drain() {
  if (!server.listening) return;
  setTimeout(() => {
    console.error("gave up draining");
    process.exit(1);
  }, DRAIN_LIMIT_MS).unref();
  // A keep-alive connection would hold the server open after its last answer.
  server.prependListener("request", (_req, res) => res.setHeader("Connection", "close"));
  setInterval(() => server.closeIdleConnections(), 100).unref();
  server.close(async () => {
    redis.disconnect();
    await pool.end();
    process.exit(0);
  });
}

process.on("SIGTERM", drain);
process.on("SIGINT", drain);
