/** A careful shop. Its happy paths stay the same, whichever of the changes named in CHANGES is made to it. */
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import pg from "pg";

const has = (change) => (process.env.CHANGES ?? "").split(",").includes(change);
const ignore = () => {};
const limits = has("no-db-timeout") ? {} : { query_timeout: 1500 };
const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL, max: has("big-pool") ? 20 : 10, ...limits });
pool.on("error", ignore);
if (!has("no-listener")) pool.on("connect", (client) => client.on("error", ignore));
const sql = async (text, ...values) => (await pool.query(text, values)).rows;

class Refusal extends Error {
  constructor(status) {
    super();
    this.status = status;
  }
}

async function transaction(work) {
  if (has("no-transaction")) return work(sql);
  const client = await pool.connect();
  const query = async (text, ...values) => (await client.query(text, values)).rows;
  try {
    await query("BEGIN");
    const result = await work(query);
    const commit = query("COMMIT").then(() => client.release());
    if (has("reply-first")) commit.catch(() => client.release(true));
    else await commit;
    return result;
  } catch (error) {
    if (has("early-return") && error instanceof Refusal) throw error;
    if (has("no-rollback") && !(error instanceof Refusal)) throw error;
    if (has("rollback-throws")) await query("ROLLBACK");
    const isBroken = await query("ROLLBACK").then(
      () => false,
      () => true,
    );
    if (!has("no-release") || isBroken || error instanceof Refusal) client.release(isBroken);
    throw error;
  }
}

async function call(method, path, body, key) {
  const headers = { "content-type": "application/json", ...(key && { "idempotency-key": key }) };
  const signal = has("no-timeout") ? undefined : AbortSignal.timeout(1500);
  const response = await fetch(process.env.PAYMENTS_URL + path, {
    method,
    headers,
    body: JSON.stringify(body),
    signal,
  });
  const answer = await response.json().catch(ignore);
  if (!response.ok) throw new Error(`payments answered ${response.status}`);
  return answer;
}

let signUps = 0;
let knowsRates = false;
const renamed = new Set();
const note = (kind) => sql("INSERT INTO events VALUES ($1)", kind).catch(ignore);

async function signUp({ email }) {
  if (has("cached-row") && !knowsRates) {
    await sql("INSERT INTO rates VALUES ('today') ON CONFLICT DO NOTHING");
    knowsRates = true;
  }
  const user = await transaction(async (query) => {
    const [row] = await query("INSERT INTO users (email) VALUES ($1) ON CONFLICT DO NOTHING RETURNING id", email);
    if (!row) throw new Refusal(409);
    await query("INSERT INTO profiles VALUES ($1, 'new')", row.id);
    return row;
  });
  const tell = () => note("joined");
  if (has("scheduler")) await tell();
  if (has("sometimes") && ++signUps % 3 === 1) setImmediate(tell);
  if (has("write-later")) setTimeout(tell, 60);
  return [201, user];
}

async function redeem({ user, code }) {
  if (has("credit-first")) await sql("UPDATE users SET credit = credit + 1 WHERE id = $1", user);
  return transaction(async (query) => {
    const taking = "UPDATE coupons SET redeemed_by = $1 WHERE code = $2 AND redeemed_by IS NULL RETURNING amount";
    const [coupon] = await query(taking, user, code);
    if (!coupon) throw new Refusal(409);
    await query("UPDATE users SET credit = credit + $2 WHERE id = $1", user, coupon.amount);
    if (has("swallow")) await query("SAVEPOINT entry");
    await query("INSERT INTO ledger (user_id, amount, reason) VALUES ($1, $2, 'coupon')", user, coupon.amount).catch(
      (error) => (has("swallow") ? query("ROLLBACK TO entry") : Promise.reject(error)),
    );
    return [200, { amount: coupon.amount }];
  });
}

function transfer({ from, to, amount }) {
  return transaction(async (query) => {
    const taking = "UPDATE users SET credit = credit - $2 WHERE id = $1 AND credit >= $2 RETURNING id";
    if ((await query(taking, from, amount)).length === 0) throw new Refusal(422);
    await query("UPDATE users SET credit = credit + $2 WHERE id = $1", to, amount);
    return [200, {}];
  });
}

/** A saga: it commits in two parts, and a retry under the caller's key goes on where the last attempt stopped. */
async function order({ user, total }, request) {
  const key = request.headers["idempotency-key"];
  const [{ id, status }] = await sql(
    `INSERT INTO orders (key, user_id, total) VALUES ($1, $2, $3)
    ON CONFLICT (key) DO UPDATE SET attempts = orders.attempts + 1 RETURNING id, status`,
    key,
    user,
    total,
  );
  if (status === "paid") return [201, { id }];
  const charge = () =>
    call("POST", "/charges", { amount: total, order_id: id }, has("random-key") ? randomUUID() : key);
  const report = () => call("POST", "/receipts", { error: "no charge", amount: total });
  const chargeLater = () => setTimeout(() => charge().catch(ignore), 500);
  if (has("late-retry")) void charge().catch(chargeLater);
  else if (has("swallow-retried")) await charge().catch(charge).catch(ignore);
  else await charge().catch(has("swallow-charge") ? report : charge);
  await transaction(async (query) => {
    const paid = await query("UPDATE orders SET status = 'paid' WHERE id = $1 AND status <> 'paid' RETURNING id", id);
    if (has("outbox") && paid.length > 0) await query("INSERT INTO outbox (order_id) VALUES ($1)", id);
  });
  return [201, { id }];
}

/** Keeps a record of an attempt that failed, and takes back what it charged. */
async function donate({ user }) {
  const id = Math.floor(Math.random() * 1e9);
  try {
    await sql("INSERT INTO orders (id, user_id, total) VALUES ($1, $2, 5)", id, user);
    await call("POST", "/charges", { amount: 5 }, `gift-${id}`);
    await sql("UPDATE orders SET status = 'paid' WHERE id = $1", id);
    return [201, {}];
  } catch (error) {
    await sql("UPDATE orders SET status = 'failed' WHERE id = $1", id);
    if (!has("no-refund")) await call("POST", "/refunds", { key: `gift-${id}` });
    throw error;
  }
}

async function one(text, id) {
  const [row] = await sql(text, id);
  if (!row) throw new Refusal(404);
  return [200, row];
}

const routes = {
  "POST /users": signUp,
  "POST /redemptions": redeem,
  "POST /transfers": transfer,
  "POST /orders": order,
  "POST /donations": donate,
  "GET /users/*": async ({ id }) => {
    await sql("INSERT INTO views VALUES ($1)", id).catch(ignore);
    return one("SELECT email, credit FROM users WHERE id = $1", id);
  },
  "PUT /profiles/*": async ({ id, name }) => {
    if (has("seen-first") && renamed.size === renamed.add(id).size) return [200, {}];
    return sql("UPDATE profiles SET name = $2 WHERE user_id = $1", id, name).then(
      () => [200, {}],
      (error) => (has("error-in-200") ? [200, { errors: [{ message: "try again" }] }] : Promise.reject(error)),
    );
  },
  "GET /orders/*": ({ id }) => one("SELECT total, status FROM orders WHERE id = $1", id),
  "GET /ledgers/*": async ({ id }) => [200, await sql("SELECT amount FROM ledger WHERE user_id = $1 LIMIT 20", id)],
  "GET /prices": async () => [200, await call("GET", "/rates").catch(() => ({ rate: 1 }))],
  "DELETE /users/*": ({ id }) => one("DELETE FROM users WHERE id = $1 RETURNING email", id),
};

function sendReceipts() {
  return transaction(async (query) => {
    for (const { id } of await query("SELECT id FROM outbox WHERE sent_at IS NULL FOR UPDATE SKIP LOCKED")) {
      await call("POST", "/receipts", { copies: 1 });
      await query("UPDATE outbox SET sent_at = now() WHERE id = $1", id);
    }
  });
}

if (process.argv[2] === "migrate") {
  await pool.query(readFileSync("schema.sql", "utf8"));
  await pool.end();
} else {
  if (has("scheduler")) setInterval(() => note("tick"), 900);
  if (has("outbox")) setInterval(() => sendReceipts().catch(ignore), 100);
  const server = createServer(async (request, response) => {
    const body = JSON.parse(String(Buffer.concat(await request.toArray())) || "{}");
    const [, kind, id] = request.url.split("/");
    const [status, answer] = await routes[`${request.method} /${kind}${id ? "/*" : ""}`](
      { id, ...body },
      request,
    ).catch((error) => [error.status ?? 503, { error: error.status ? "refused" : "try again shortly" }]);
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(answer));
  }).listen(process.env.PORT);
  process.on("SIGTERM", () => server.close());
}
