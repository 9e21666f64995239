import { GetObjectCommand } from "@aws-sdk/client-s3";
import { getSignedUrl } from "@aws-sdk/s3-request-presigner";
import Stripe from "stripe";
import { bucket, files, pool } from "./clients.js";
import { enqueue } from "./jobs.js";

const { STRIPE_KEY = "", STRIPE_WEBHOOK_SECRET = "", STRIPE_API_URL = "https://api.stripe.com" } = process.env;
const { hostname: host, port, protocol } = new URL(STRIPE_API_URL);
const stripe = new Stripe(STRIPE_KEY, {
  ...{ host, port: port || 443, protocol: protocol === "http:" ? "http" : "https" },
  ...{ timeout: 1500, maxNetworkRetries: 0, telemetry: false },
});

/** @typedef {{ id: string, body: string, headers: import("node:http").IncomingHttpHeaders }} Asked */
/** @typedef {(asked: Asked) => Promise<[status: number, body: object]>} Route */

/** @param {Asked} asked */
async function userOf({ headers }) {
  const token = /^Bearer ([\da-f-]{36})$/.exec(headers.authorization ?? "")?.[1];
  const { rows } = await pool.query("SELECT id FROM users WHERE token = $1 AND is_confirmed", [token]);
  return rows[0]?.id;
}

/** @type {Record<string, Route>} */
export const routes = {
  async "POST /signups"({ body }) {
    const sql = "INSERT INTO users (email) VALUES ($1) ON CONFLICT (email) DO UPDATE SET email = $1 RETURNING id";
    const { rows } = await pool.query(sql, [JSON.parse(body).email]);
    await enqueue("welcome", rows[0].id);
    return [201, { status: "mailed" }];
  },

  async "GET /confirmations/*"({ id }) {
    const { rows } = await pool.query("UPDATE users SET is_confirmed = true WHERE token = $1 RETURNING token", [id]);
    return rows[0] ? [200, rows[0]] : [404, { error: "No such link." }];
  },

  // The caller chooses the id, which makes each step safe to repeat.
  async "POST /invoices"(asked) {
    const user = await userOf(asked);
    if (!user) return [401, { error: "Sign in first." }];
    const { id, amount } = JSON.parse(asked.body);
    const payment = { amount, currency: "eur", metadata: { invoice: id } };
    const intent = await stripe.paymentIntents.create(payment, { idempotencyKey: `invoice-${id}` });
    await pool.query("INSERT INTO invoices (id, user_id, amount) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING", [
      id,
      user,
      amount,
    ]);
    return [201, { id, amount: intent.amount }];
  },

  async "POST /webhooks/*"({ body, headers }) {
    const signature = String(headers["stripe-signature"]);
    const event = await stripe.webhooks
      .constructEventAsync(body, signature, STRIPE_WEBHOOK_SECRET)
      .catch(() => undefined);
    if (!event) return [400, { error: "The signature is wrong." }];
    if (event.type === "payment_intent.succeeded") {
      const { invoice = "" } = event.data.object.metadata;
      await pool.query("UPDATE invoices SET status = 'paid' WHERE id = $1", [invoice]);
      await enqueue("receipt", invoice);
    }
    return [200, { received: true }];
  },

  async "GET /invoices/*"(asked) {
    const sql = "SELECT status, receipt FROM invoices WHERE id = $1 AND user_id = $2";
    const [invoice] = (await pool.query(sql, [asked.id, await userOf(asked)])).rows;
    if (!invoice) return [404, { error: "No such invoice." }];
    const receipt =
      invoice.receipt && (await getSignedUrl(files, new GetObjectCommand({ Bucket: bucket, Key: invoice.receipt })));
    return [200, { status: invoice.status, receipt }];
  },
};
