import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { createHealth, postgresCheck, redisCheck } from "firedrill/health";
import pg from "pg";
import { log, pool } from "./clients.js";
import { redis } from "./jobs.js";
import { routes } from "./routes.js";

const health = createHealth({
  checks: {
    db: postgresCheck({ pool, connect: () => new pg.Client(process.env.DATABASE_URL) }),
    queue: redisCheck({ client: redis, connect: () => redis.duplicate() }),
  },
});

/**
 * @param {import("node:http").IncomingMessage} request
 * @returns {Promise<[status: number, body: object]>}
 */
async function answer(request) {
  const [, kind, id = ""] = String(request.url).split("/");
  const route = routes[`${request.method} /${kind}${id && "/*"}`];
  try {
    return route
      ? await route({ id, body: await text(request), headers: request.headers })
      : [404, { error: "No such route." }];
  } catch (error) {
    log(error);
    return [503, { error: "A service that we depend on is unavailable. Try again." }];
  }
}

const server = createServer(async (request, response) => {
  if (health.handle(request, response)) return;
  const [status, body] = await answer(request);
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}).listen(Number(process.env.PORT ?? 3000));

health.drainOnSigterm({ server, close: () => pool.end() });
