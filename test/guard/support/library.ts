/** A service on Postgres for the guard's tests of exploring: documents with owners, and one item in stock. */
import { createRequire } from "node:module";
import type { Files } from "./files.js";

const SERVER = `const pool = new (require(${JSON.stringify(createRequire(import.meta.url).resolve("pg"))}).Pool)({
  connectionString: process.env.DATABASE_URL,
});
pool.on("error", () => {});
const query = async (sql, ...values) => (await pool.query(sql, values)).rows;
const SCHEMA = \`create table docs (id serial primary key, owner text, title text);
  create table stock (id int primary key, n int); insert into stock values (1, 1);
  create table pledges (id serial primary key); create table flags (id int primary key)\`;

async function inTransaction(work) {
  const client = await pool.connect();
  try {
    await client.query("begin");
    return await work(client);
  } finally {
    await client.query("commit").finally(() => client.release());
  }
}

const routes = {
  "POST /login": async ({ body }) => [200, { token: "token-" + body.user, guest: "token-guest" }],
  "POST /docs": async ({ user, body }) => [
    201,
    (await query("insert into docs (owner, title) values ($1, $2) returning id", user, body.title))[0],
  ],
  "POST /archive": async () => (await query("insert into flags values (1)"), [200, {}]),
  "GET /docs/*": async ({ user, id }) => {
    if (user === "guest") return [403, { error: "verify your address" }];
    const sql = "select id, owner, title, exists (select from flags where id = 1) as archived from docs where id = $1";
    const [{ archived, ...doc } = {}] = await query(sql, id);
    const isChecked = true;
    return doc.id && (doc.owner === user || !isChecked) ? [200, doc] : [404, {}];
  },
  "POST /restock": async () => (await query("update stock set n = n + 5 where id = 1"), [200, {}]),
  "POST /buy": () =>
    inTransaction(async (client) => {
      if ((await client.query("select n from stock where id = 1 for update")).rows[0].n < 1) return [409, {}];
      await client.query("update stock set n = n - 1 where id = 1");
      return [201, {}];
    }),
  "POST /pledges": async () => {
    const isArchived = (await query("select from flags where id = 1")).length > 0;
    await query("insert into pledges default values");
    return [201, {}];
  },
};

async function answer(request) {
  let text = "";
  for await (const chunk of request) text += chunk;
  const user = /^Bearer token-(ada|bob|mallory|guest)$/.exec(request.headers.authorization)?.[1];
  if (request.url.startsWith("/docs") && !user) return [401, {}];
  const route = routes[request.method + " " + request.url.replace(/\\d+$/, "*")];
  return route ? route({ user, id: request.url.split("/")[2], body: JSON.parse(text || "{}") }) : [404, {}];
}

if (process.argv[2] === "migrate") pool.query(SCHEMA).then(() => pool.end());
else
  require("node:http")
    .createServer(async (request, response) => {
      const [status, body] = await answer(request).catch(() => [503, {}]);
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    })
    .listen(process.env.PORT, "127.0.0.1");
`;

export const LIBRARY: Files = {
  "server.cjs": SERVER,
  "firedrill.yaml": `version: 1
service:
  setup: node server.cjs migrate
  start: node server.cjs
  detectWithin: 300ms
  env:
    DATABASE_URL: \${{ db.url }}
dependencies:
  db: { type: postgres }
rules:
  unproven: off
  opaque-error: off
`,
};

/** Goes at the end of the config: settings under which exploring sends only the stranger. */
export const OWNERSHIP = `  race: off
  lost-write: off
  partial-write: off
  duplicate-effect: off
  no-deadline: off
  no-recovery: off
  crash: off
  no-drain: off
gate: [explore]
stranger: { headers: { authorization: "Bearer \${{ vars.other }}" } }
before:
  - { request: POST /login, json: { user: mallory }, capture: { other: $.token } }
`;

/** Swaps for `edit` that put a bug into server.cjs. The last two are dormant after POST /archive. */
export const NO_LOCK = [" for update", ""];
export const NO_OWNER_CHECK = ["isChecked = true", "isChecked = false"];
export const LATE_OWNER_CHECK = ["isChecked = true", "isChecked = archived"];
export const SWALLOWED_ERROR = [
  'default values");',
  'default values").catch((error) => { if (isArchived) throw error; });',
];
