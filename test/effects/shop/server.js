/** A shop whose every answer stays the same, whichever of the changes named in CHANGES is made to it. */
import { randomBytes } from "node:crypto";
import { appendFileSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import pg from "pg";

const has = (change) => (process.env.CHANGES ?? "").split(",").includes(change);
const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL }).on("error", () => {});
const sql = async (text, ...values) => (await pool.query(text, values)).rows;
const later = (ms, work) => setTimeout(() => work().catch(console.error), ms);
const event = (kind) => sql("INSERT INTO events VALUES ($1, $2)", kind, Math.floor(Math.random() * 1e9));

function pay(path, body, key) {
  const headers = { "content-type": "application/json", ...(key && { "idempotency-key": key }) };
  return fetch(process.env.PAYMENTS_URL + path, { method: "POST", headers, body: JSON.stringify(body) });
}

/** True in every other process that asks. */
function isItsTurn() {
  appendFileSync("turns", ".");
  return readFileSync("turns").length % 2 === 1;
}

async function signUp({ email, password }) {
  const hash = has("plain-password") ? password : `$2b$10$${randomBytes(39).toString("base64")}`;
  const [{ id }] = await sql(
    "INSERT INTO users (email, password_hash, is_admin) VALUES ($1, $2, $3) RETURNING id",
    email,
    hash,
    has("admin"),
  );
  if (has("no-date")) await sql("UPDATE users SET joined_at = NULL WHERE id = $1", id);
  if (has("new-column")) await sql("UPDATE users SET locale = 'en' WHERE id = $1", id);
  await sql(
    "INSERT INTO tokens VALUES ($1, $2, now() + $3)",
    id,
    randomBytes(16).toString("hex"),
    has("long-token") ? "1 year" : "1 hour",
  );
  return { id };
}

async function redeem({ user }) {
  if (has("refactor")) {
    await sql("SELECT setval('ledger_id_seq', 70)");
    await sql("INSERT INTO ledger (user_id, amount, reason) VALUES ($1, 1, 'draft')", user);
    await sql("DELETE FROM ledger WHERE user_id = $1 AND reason = 'draft'", user);
    await sql(
      `WITH taken AS (UPDATE coupons SET redeemed_by = $1 WHERE code = 'WELCOME' RETURNING amount),
        paid AS (UPDATE users SET credit = credit + amount FROM taken WHERE id = $1)
      INSERT INTO ledger (user_id, amount, reason) SELECT $1, amount, 'coupon' FROM taken`,
      user,
    );
    return {};
  }
  await sql(`UPDATE coupons SET redeemed_by = $1 WHERE ${has("no-where") ? "code > ''" : "code = 'WELCOME'"}`, user);
  await sql("UPDATE users SET credit = credit + 500, updated_at = now() WHERE id = $1", has("wrong-user") ? 0 : user);
  const enter = () => sql("INSERT INTO ledger (user_id, amount, reason) VALUES ($1, 500, 'coupon')", user);
  if (has("late-ledger")) later(120, enter);
  else if (has("very-late-ledger")) later(700, enter);
  else if (!has("no-ledger")) await enter();
  return {};
}

async function order({ user }) {
  if (has("refactor")) await sql("SELECT setval('orders_id_seq', 40)");
  const [{ id }] = await sql("INSERT INTO orders (user_id, total) VALUES ($1, 1500) RETURNING id", user);
  const [payer] = await sql("SELECT email, password_hash FROM users WHERE id = $1", user);
  const charge = (key) =>
    pay(
      "/charges",
      { amount: has("cents") ? 150000 : 1500, order_id: Number(id), ...(has("sends-hash") && { payer }) },
      key,
    );
  await fetch(`${process.env.PAYMENTS_URL}/rates`);
  await charge(!has("no-key") && `order-${id}`);
  if (has("retry")) await charge(`order-${id}`);
  if (has("twice")) await charge(`again-${id}`);
  if (has("twice-later")) later(80, () => charge(`again-${id}`));
  if (has("events")) await event("order");
  if (has("sometimes") && isItsTurn()) later(0, () => event("sampled"));
  if (has("queue")) await sql("INSERT INTO jobs (kind) VALUES ('receipt')");
  return { id };
}

const routes = {
  "POST /users": signUp,
  "POST /redeem": redeem,
  "POST /orders": order,
  "POST /confirm": async ({ token }) => ({
    found: (await sql("DELETE FROM tokens WHERE token = $1 RETURNING 1", token)).length,
  }),
  "POST /leave": async ({ user }) => ({
    left: (await sql("DELETE FROM users WHERE id = $1 RETURNING 1", user)).length,
  }),
  "GET /coupon": async () => {
    if (has("read-writes")) await event("viewed");
    return (await sql("SELECT amount FROM coupons WHERE code = 'WELCOME'"))[0];
  },
};

if (process.argv[2] === "migrate") {
  await pool.query(readFileSync("schema.sql", "utf8"));
  if (has("new-column")) await sql("ALTER TABLE users ADD locale text");
  if (has("unused-column")) await sql("ALTER TABLE users ADD bio text");
  if (has("new-default")) await sql("ALTER TABLE orders ALTER status SET DEFAULT 'paid'");
  await pool.end();
} else {
  if (has("poller")) setInterval(() => event("tick").catch(console.error), 15);
  const work = async () => {
    for (const _ of await sql("DELETE FROM jobs RETURNING kind"))
      if (!has("no-receipt")) await pay("/receipts", { copies: 1 });
  };
  if (has("queue")) setInterval(() => work().catch(console.error), 600);
  createServer(async (request, response) => {
    const text = String(Buffer.concat(await request.toArray()));
    const answer = await routes[`${request.method} ${request.url}`](JSON.parse(text || "{}")).catch(() => undefined);
    response.writeHead(answer ? 200 : 500, { "content-type": "application/json" }).end(JSON.stringify(answer ?? {}));
  }).listen(process.env.PORT);
}
