import { setting } from "./config.js";
import { HttpError } from "./http.js";

const PAYMENTS_URL = setting("PAYMENTS_URL");
const TIMEOUT_MS = 3000;

/** @param {unknown} cause @returns {HttpError} */
function unconfirmed(cause) {
  return new HttpError(503, "provider_unavailable", "The payment provider did not confirm. Repeat the request.", cause);
}

/**
 * @param {string} path
 * @param {string} idempotencyKey
 * @param {object} body
 * @returns {Promise<string | null>} The id of what the provider made, or null if it declined.
 */
async function post(path, idempotencyKey, body) {
  try {
    const response = await fetch(`${PAYMENTS_URL}${path}`, {
      method: "POST",
      headers: { "Content-Type": "application/json", "Idempotency-Key": idempotencyKey },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const answer = await response.text();
    if (response.status === 402) return null;
    if (!response.ok) throw new Error(`POST ${path} answered ${response.status}`);
    const { id } = JSON.parse(answer);
    if (typeof id !== "string" || !id) throw new Error(`POST ${path} answered without an id`);
    return id;
  } catch (error) {
    throw unconfirmed(error);
  }
}

/**
 * @param {import("./reservation.js").Reservation} reservation
 * @returns {Promise<string | null>} The charge's id, or null if the payment method was declined.
 */
export function charge(reservation) {
  return post("/charges", `charge-${reservation.id}`, {
    amountCents: reservation.total_cents,
    currency: "EUR",
    paymentMethod: reservation.payment_method,
  });
}

/** @param {import("./reservation.js").Reservation} reservation @returns {Promise<string>} The refund's id. */
export async function refund(reservation) {
  const id = await post("/refunds", `refund-${reservation.id}`, {
    chargeId: reservation.charge_id,
    amountCents: reservation.total_cents,
  });
  if (!id) throw unconfirmed(new Error("the refund was declined"));
  return id;
}
