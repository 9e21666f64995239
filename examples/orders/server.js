import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { Problem } from "./problem.js";
import { createOrder, listOrders, readOrder } from "./routes/orders.js";

/** @type {typeof import("./routes/health.js")} */
const { health } = await import(process.env.HEALTH === "lying" ? "./routes/health.lying.js" : "./routes/health.js");

/**
 * @param {import("node:http").IncomingMessage} request
 * @returns {Promise<import("./routes/orders.js").Reply>}
 */
async function route(request) {
  const { pathname, searchParams } = new URL(request.url ?? "/", "http://orders");
  const line = `${request.method} ${pathname}`;
  const id = /^GET \/orders\/([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})$/.exec(line)?.[1];
  if (id) return readOrder(id);
  if (line === "GET /orders") return listOrders(searchParams.get("sku"));
  if (line === "POST /orders") return createOrder(Object(await json(request).catch(() => ({}))));
  throw new Problem(404, "unknown_route", `There is no ${line}.`);
}

/**
 * @param {unknown} error
 * @returns {import("./routes/orders.js").Reply}
 */
function explain(error) {
  const { status, code, message, cause } =
    error instanceof Problem ? error : new Problem(500, "bug", "Please report this request.", error);
  if (cause) console.error(`${code}: ${cause}`);
  return { status, body: { code, detail: message } };
}

createServer(async (request, response) => {
  if (health.handle(request, response)) return;
  const { status, body, headers } = await route(request).catch(explain);
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}).listen(Number(process.env.PORT ?? 3000), "127.0.0.1");
