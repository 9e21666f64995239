import { query } from "../db.js";
import { priceOf } from "../pricing.js";
import { Problem } from "../problem.js";

/** @typedef {{ status: number, body: unknown, headers?: Record<string, string> }} Reply */

/**
 * POST /orders
 * @param {{ sku?: unknown, quantity?: unknown }} order
 * @returns {Promise<Reply>}
 */
export async function createOrder({ sku, quantity }) {
  if (
    typeof sku !== "string" ||
    typeof quantity !== "number" ||
    !Number.isInteger(quantity) ||
    quantity < 1 ||
    quantity > 1000
  ) {
    throw new Problem(400, "invalid_order", "An order needs a sku, and a quantity from 1 to 1000.");
  }
  const total = quantity * (await priceOf(sku));
  const [order] = await query("INSERT INTO orders (sku, quantity, total) VALUES ($1, $2, $3) RETURNING *", [
    sku,
    quantity,
    total,
  ]);
  return { status: 201, body: order, headers: { location: `/orders/${order?.id}` } };
}

/**
 * GET /orders/:id
 * @param {string} id
 * @returns {Promise<Reply>}
 */
export async function readOrder(id) {
  const [order] = await query("SELECT * FROM orders WHERE id = $1", [id]);
  if (!order) throw new Problem(404, "unknown_order", "There is no such order.");
  return { status: 200, body: order };
}

/**
 * GET /orders?sku=…
 * @param {string | null} sku
 * @returns {Promise<Reply>}
 */
export async function listOrders(sku) {
  return {
    status: 200,
    body: await query("SELECT * FROM orders WHERE sku = $1 ORDER BY created DESC LIMIT 20", [sku]),
  };
}
