import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import pg from "pg";

const { transfer } = await import(process.env.TRANSFER === "split" ? "./transfer.split.js" : "./transfer.js");

const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL, query_timeout: 1500 });
// A lost connection would otherwise end the process: the pool reports an idle one, and a client itself when in use.
pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));

const server = createServer(async (request, response) => {
  response.setHeader("content-type", "application/json");
  if (`${request.method} ${request.url}` !== "POST /transfers") return response.writeHead(404).end("{}");
  try {
    await transfer(pool, await json(request));
    return response.writeHead(201).end('{"status":"done"}');
  } catch (error) {
    console.error(String(error));
    return response.writeHead(503).end('{"error":"The transfer was not made. Try again."}');
  }
}).listen(process.env.PORT);

// Every deploy sends this. A transfer that is under way is finished first.
process.on("SIGTERM", () => server.close(() => pool.end()));
