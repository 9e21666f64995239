/** Each route is safe against a second request at once, unless CHANGES names a race, or another way of being safe. */
import { pbkdf2 } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import pg from "pg";

const has = (change) => (process.env.CHANGES ?? "").split(",").includes(change);
const ignore = () => {};
const pool = new pg.Pool({
  connectionString: process.env.DATABASE_URL,
  max: has("pool-of-one") ? 1 : 10,
  ...(has("lock-timeout") && { lock_timeout: 1 }),
});
pool.on("error", ignore).on("connect", (client) => client.on("error", ignore));
const sql = async (text, ...values) => (await pool.query(text, values)).rows;

function refuse(status) {
  throw Object.assign(new Error(), { status });
}

async function transaction(work, mode = "") {
  const client = await pool.connect();
  const query = async (text, ...values) => (await client.query(text, values)).rows;
  try {
    await query(`BEGIN ${mode}`);
    const result = await work(query);
    await query("COMMIT");
    client.release();
    return result;
  } catch (error) {
    await query("ROLLBACK").then(
      () => client.release(),
      () => client.release(true),
    );
    const isRetried = (error.code === "40001" && !has("no-retry")) || (error.code === "40P01" && has("retry-deadlock"));
    if (isRetried) return transaction(work, mode);
    throw error;
  }
}

let queue = Promise.resolve();
function inTurn(work) {
  const result = queue.then(work);
  queue = result.catch(ignore);
  return result;
}

async function post(path, body, key) {
  const headers = { "content-type": "application/json", ...(key && { "idempotency-key": key }) };
  const response = await fetch(process.env.PAYMENTS_URL + path, {
    method: "POST",
    headers,
    body: JSON.stringify(body),
  });
  await response.arrayBuffer();
  if (!response.ok) throw new Error("not paid");
}

let [inside, touches] = [0, 0];

async function spin(ms) {
  for (const end = Date.now() + ms; Date.now() < end; ) await new Promise(setImmediate);
}

async function redeem({ code }) {
  const isLocking = ![
    "coupon",
    "advisory",
    "try-lock",
    "serializable",
    "version",
    "mutex",
    "pool-of-one",
    "one-at-a-time",
  ].some(has);
  if (has("touch")) {
    await sql("UPDATE accounts SET updated_at = now() WHERE id = 2");
    await sleep(30 * touches++);
  }
  if (has("hash")) await promisify(pbkdf2)("a", "b", 150_000, 32, "sha256");
  const work = async (query) => {
    const began = Date.now();
    if (has("impatient") && ++inside > 1) await spin(500);
    if (has("advisory")) await query("SELECT pg_advisory_xact_lock(1)");
    while (has("try-lock") && !(await query("SELECT pg_try_advisory_xact_lock(1) AS got"))[0].got);
    const [coupon] = await query(`SELECT * FROM coupons WHERE code = $1 ${isLocking ? "FOR UPDATE" : ""}`, code);
    if (coupon.used) refuse(409);
    const unchanged = has("version") ? `AND version = ${coupon.version}` : "";
    const spent = await query(
      `UPDATE coupons SET used = true, version = version + 1 WHERE code = $1 ${unchanged} RETURNING 1`,
      code,
    );
    if (spent.length === 0) refuse(409);
    // It takes the database for too slow, and leaves the credit to somebody else.
    if (has("impatient") && Date.now() - began > 300) return [200, {}];
    await query("UPDATE accounts SET credit = credit + 500 WHERE id = 1");
    return [200, {}];
  };
  const run = () => transaction(work, has("serializable") ? "ISOLATION LEVEL SERIALIZABLE" : "");
  return (has("mutex") ? inTurn(run) : run()).finally(() => inside > 0 && inside--);
}

async function purchase({ sku }) {
  if (has("stock")) {
    const [{ left_over: left }] = await sql("SELECT left_over FROM stock WHERE sku = $1", sku);
    await sql("UPDATE stock SET left_over = $2 WHERE sku = $1", sku, left - 1);
  } else await sql("UPDATE stock SET left_over = left_over - 1 WHERE sku = $1", sku);
  return [201, {}];
}

async function reserve({ sku }) {
  if ((await sql("SELECT 1 FROM stock WHERE sku = $1 AND left_over > 0", sku)).length === 0) refuse(409);
  const taking = `UPDATE stock SET left_over = left_over - 1 WHERE sku = $1 ${has("oversell") ? "" : "AND left_over > 0"}`;
  return (await sql(`${taking} RETURNING 1`, sku)).length > 0 ? [201, {}] : refuse(409);
}

async function pay({ order }) {
  if ((await sql("SELECT status FROM orders WHERE id = $1", order))[0].status !== "open") refuse(409);
  await post("/charges", { order }, has("pay") || has("refund") ? undefined : `order-${order}`);
  const paid = await sql("UPDATE orders SET status = 'paid' WHERE id = $1 AND status = 'open' RETURNING 1", order);
  if (paid.length === 0 && has("refund")) await post("/refunds", { order });
  return paid.length > 0 ? [200, {}] : refuse(409);
}

function join({ email }) {
  return transaction(async (query) => {
    if (!has("join")) await query("SELECT pg_advisory_xact_lock(hashtext($1))", email);
    if ((await query("SELECT 1 FROM members WHERE email = $1", email)).length > 0) refuse(409);
    return [201, (await query("INSERT INTO members (email) VALUES ($1) RETURNING id", email))[0]];
  });
}

async function claim({ name }) {
  if ((await sql("SELECT 1 FROM handles WHERE name = $1", name)).length > 0) refuse(409);
  const [row] = await sql(
    `INSERT INTO handles (name) VALUES ($1) ${has("handle") ? "" : "ON CONFLICT DO NOTHING"} RETURNING id`,
    name,
  );
  return row ? [201, row] : refuse(409);
}

function invoice() {
  return transaction(async (query) => {
    if (!has("invoice")) await query("LOCK invoices IN EXCLUSIVE MODE");
    const [{ next }] = await query("SELECT coalesce(max(number), 0) + 1 AS next FROM invoices");
    await query("INSERT INTO invoices (number) VALUES ($1)", next);
    return [201, {}];
  });
}

async function followLink({ id }) {
  const found = await sql("SELECT 1 FROM links WHERE token = $1", id);
  const spent = await sql("DELETE FROM links WHERE token = $1 RETURNING 1", id);
  const isGood = (has("link") ? found : spent).length > 0;
  return [302, {}, { location: "/", ...(isGood && { "set-cookie": `session=${Math.random()}` }) }];
}

async function revoke({ id }) {
  if ((await sql("SELECT 1 FROM links WHERE token = $1", id)).length === 0) refuse(404);
  await sql("DELETE FROM links WHERE token = $1", id);
  return [204];
}

function transfer({ from, to }) {
  return transaction(async (query) => {
    if (!has("deadlock")) await query("SELECT 1 FROM accounts WHERE id = ANY($1) ORDER BY id FOR UPDATE", [from, to]);
    await query("UPDATE accounts SET credit = credit - 300 WHERE id = $1", from);
    await query("UPDATE accounts SET credit = credit + 300 WHERE id = $1", to);
    return [200, {}];
  });
}

async function edit({ id, name, city }) {
  const [was] = await sql("SELECT name, city FROM accounts WHERE id = $1", id);
  const kept = has("save-all") ? was : {};
  const saving =
    "UPDATE accounts SET name = coalesce($2, name), city = coalesce($3, city), updated_at = now() WHERE id = $1";
  await sql(saving, id, name ?? kept.name, city ?? kept.city);
  return [200, {}];
}

async function addItem({ order }) {
  if ((await sql("SELECT 1 FROM orders WHERE id = $1 AND status = 'open'", order)).length === 0) refuse(409);
  const adding = `UPDATE orders SET items = items + 1 WHERE id = $1 ${has("late-item") ? "" : "AND status = 'open'"}`;
  return (await sql(`${adding} RETURNING 1`, order)).length > 0 ? [201, {}] : refuse(409);
}

function ship({ order }) {
  return transaction(async (query) => {
    const [row] = await query(
      "UPDATE orders SET status = 'sent' WHERE id = $1 AND status = 'open' RETURNING items",
      order,
    );
    await query("INSERT INTO shipments VALUES ($1, $2)", order, (row ?? refuse(409)).items);
    return [201, {}];
  });
}

async function cancel({ order }) {
  if ((await sql("SELECT 1 FROM orders WHERE id = $1 AND status = 'open'", order)).length === 0) refuse(409);
  const from = has("late-cancel") ? "<> 'cancelled'" : "= 'open'";
  const rows = await sql(`UPDATE orders SET status = 'cancelled' WHERE id = $1 AND status ${from} RETURNING 1`, order);
  return rows.length > 0 ? [200, {}] : refuse(409);
}

function addLine() {
  return transaction(async (query) => {
    const [{ lines }] = await query(`SELECT lines FROM carts WHERE id = 1 ${has("cart") ? "" : "FOR UPDATE"}`);
    await query("UPDATE carts SET lines = $1 WHERE id = 1", JSON.stringify({ lamp: JSON.parse(lines).lamp + 1 }));
    return [200, {}];
  });
}

async function refund({ order }) {
  if ((await sql("SELECT 1 FROM orders WHERE id = $1 AND status = 'paid'", order)).length === 0) refuse(409);
  const [entry] = await sql("INSERT INTO ledger (kind) VALUES ('refund') RETURNING id");
  const rows = await sql("UPDATE orders SET status = 'back' WHERE id = $1 AND status = 'paid' RETURNING 1", order);
  if (rows.length > 0) return [200, {}];
  if (!has("refund-twice")) await sql("UPDATE ledger SET outcome = 'stale' WHERE id = $1", entry.id);
  return refuse(409);
}

function startExport() {
  return transaction(async (query) => {
    if (!has("quota")) await query("LOCK exports IN EXCLUSIVE MODE");
    if ((await query("SELECT id FROM exports")).length >= 3)
      return has("by-redirect") ? [303, {}, { location: "/upgrade" }] : refuse(429);
    await query("INSERT INTO exports DEFAULT VALUES");
    return [303, {}, { location: "/exports" }];
  });
}

async function like() {
  if ((await sql("SELECT 1 FROM likes WHERE name = 'ada'")).length > 0) refuse(409);
  await sql("INSERT INTO likes VALUES ('ada') ON CONFLICT DO NOTHING");
  return [201, {}];
}

async function look() {
  await sql("UPDATE accounts SET updated_at = now() WHERE id = 2");
  return [200, await sql("SELECT left_over FROM stock WHERE sku = 'lamp'")];
}

const routes = {
  "GET stock": look,
  "POST cancellations": cancel,
  "POST lines": addLine,
  "POST refunds": refund,
  "POST exports": startExport,
  "POST likes": like,
  "POST links": revoke,
  "POST redemptions": redeem,
  "POST purchases": purchase,
  "POST reservations": reserve,
  "POST payments": pay,
  "POST members": join,
  "POST handles": claim,
  "POST invoices": invoice,
  "GET links": followLink,
  "DELETE links": revoke,
  "POST transfers": transfer,
  "PATCH accounts": edit,
  "POST items": addItem,
  "POST shipments": ship,
};

async function serve(request, response) {
  const body = JSON.parse(String(Buffer.concat(await request.toArray())) || "{}");
  const [, kind, id] = request.url.split("/");
  const [status, answer, headers] = await routes[`${request.method} ${kind}`]({ id, ...body }).catch((error) => [
    error.status ?? 500,
    { error: error.status ? "refused" : "broken" },
  ]);
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(answer));
}

if (process.argv[2] === "migrate") {
  await pool.query(readFileSync("schema.sql", "utf8"));
  await pool.end();
} else {
  createServer(has("one-at-a-time") ? (...both) => inTurn(() => serve(...both)) : serve).listen(process.env.PORT);
}
