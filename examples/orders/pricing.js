import { cached } from "./cache.js";
import { Problem } from "./problem.js";

export const pricingUrl = process.env.PRICING_URL;

/**
 * @param {string} sku
 * @returns {Promise<number>}
 */
async function fetchPrice(sku) {
  const response = await fetch(`${pricingUrl}/prices/${encodeURIComponent(sku)}`, {
    signal: AbortSignal.timeout(1500),
  });
  if (response.status === 404) throw new Problem(422, "unknown_sku", `There is no article ${sku}.`);
  const { cents } = /** @type {{ cents?: unknown }} */ (await response.json());
  if (!response.ok || typeof cents !== "number") throw new Error(`pricing answered ${response.status} with no price`);
  return cents;
}

/**
 * @param {string} sku
 * @returns {Promise<number>} The price in cents.
 */
export function priceOf(sku) {
  return cached(`price:${sku}`, () => fetchPrice(sku)).catch((error) => {
    if (error instanceof Problem) throw error;
    throw new Problem(502, "pricing_unavailable", "The pricing service gave no price. Try again shortly.", error);
  });
}
