import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { delimiter } from "node:path";
import { drill } from "../fixtures/projects.js";
import { Sandbox } from "../support/cli.js";

/** Stands for a developer's own store: it counts who comes, and keeps them waiting. */
export async function ownServer() {
  const sockets = new Set<Socket>();
  const server = createServer((socket) => sockets.add(socket.on("error", () => {}).resume()));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  return {
    port,
    url: `postgres://me:hunter22@localhost:${port}/dev`,
    visits: () => sockets.size,
    [Symbol.dispose]() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

const CONNECT = `import pg from "pg";
export async function query(sql) {
  const client = new pg.Client({ connectionString: process.env.DIRECT_URL ?? process.env.DATABASE_URL, connectionTimeoutMillis: 5000 });
  await client.on("error", () => {}).connect();
  return client.query(sql).finally(() => client.end());
}`;

/** A service with a migration and a seed, each of which runs `prelude` first. `wrap` goes round each command. */
export function shopWith({ prelude = "", wrap = (command: string) => command, env = "", folder = ".", files = {} }) {
  const own = {
    "db.js": `${prelude}\n${CONNECT}`,
    "sql.js": 'import { query } from "./db.js";\nawait query(process.argv[2]);',
    "server.js": `import { createServer } from "node:http";
import { query } from "./db.js";
createServer(async (_, response) => response.end(String((await query("table orders")).rowCount))).listen(process.env.PORT);`,
    "firedrill.yaml": `version: 1
service:
  setup: ${JSON.stringify(wrap("node sql.js 'create table orders (id int)'"))}
  start: ${JSON.stringify(wrap("node server.js"))}
  env: { DATABASE_URL: "\${{ db.url }}", ${env} }
dependencies:
  db: { type: postgres }
before:
  - run: ${JSON.stringify(wrap("node sql.js 'insert into orders values (1)'"))}
rules: { unproven: "off", unindexed-query: "off" }
`,
    "a.drill.yaml": drill(
      `run: ${JSON.stringify(wrap("node sql.js 'insert into orders values (2)'"))}`,
      "request: GET /, expect: { status: 200, contains: ['2'] }",
    ),
  };
  const placed = Object.entries(own).map(([name, text]) => [`${folder}/${name}`, text]);
  return new Sandbox({ ...Object.fromEntries(placed), ...files }).link("pg", "dotenv");
}

/** The environment of a machine that forbids namespaces, as most containers do. */
export function withoutNamespaces() {
  const tools = new Sandbox({ unshare: "#!/bin/sh\necho 'unshare: Operation not permitted' >&2\nexit 1\n" });
  return { PATH: tools.root + delimiter + process.env.PATH };
}
