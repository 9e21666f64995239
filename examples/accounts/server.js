import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { createAccount, findAccount, listPlans } from "./accounts.js";
import { ready } from "./health.js";

/**
 * @param {import("node:http").IncomingMessage} request
 * @returns {Promise<import("./accounts.js").Reply>}
 */
async function route(request) {
  const { pathname, searchParams } = new URL(request.url ?? "/", "http://localhost");
  switch (`${request.method} ${pathname}`) {
    case "GET /health/ready":
      return ready();
    case "GET /plans":
      return listPlans();
    case "GET /accounts":
      return findAccount(searchParams.get("email") ?? "");
    case "POST /accounts":
      return createAccount(Object(await json(request).catch(() => ({}))).email);
    default:
      return { status: 404, body: { error: "no such route" } };
  }
}

createServer(async (request, response) => {
  const { status, body } = await route(request).catch((error) => {
    console.error(error);
    return { status: 503, body: { error: "the database is unavailable; try again shortly" } };
  });
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}).listen(Number(process.env.PORT ?? 3000), "127.0.0.1");
