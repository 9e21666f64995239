import { HttpError, notFound } from "./http.js";

/**
 * @typedef {import("./db.js").Query} Query
 * @typedef {object} Reservation
 * @property {string} id
 * @property {string} event_id
 * @property {number} seats
 * @property {number} total_cents
 * @property {"held" | "paying" | "paid" | "declined" | "cancelled" | "refunding" | "refunded"} status
 * @property {string | null} promo_code
 * @property {string | null} payment_method
 * @property {string | null} charge_id
 */

export const COLUMNS = "id, event_id, seats, total_cents, status, promo_code, payment_method, charge_id";

/** @param {Reservation} reservation @returns {object} What its owner is shown. */
export function present({ id, event_id, seats, total_cents, status, promo_code }) {
  return { id, eventId: event_id, seats, totalCents: total_cents, status, promoCode: promo_code };
}

/**
 * Every change of status starts here, so that two of them cannot interleave.
 * @param {Query} tx @param {string} id @param {string} userId
 * @returns {Promise<Reservation>}
 */
export async function lockReservation(tx, id, userId) {
  /** @type {Reservation[]} */
  const [reservation] = await tx(`SELECT ${COLUMNS} FROM reservations WHERE id = $1 AND user_id = $2 FOR UPDATE`, [
    id,
    userId,
  ]);
  if (!reservation) throw notFound("reservation");
  return reservation;
}

/** @param {Query} tx @param {Reservation} reservation @param {Reservation["status"]} status @returns {Promise<Reservation>} */
export async function setStatus(tx, reservation, status) {
  await tx("UPDATE reservations SET status = $2 WHERE id = $1", [reservation.id, status]);
  return { ...reservation, status };
}

/** @param {Query} tx @param {Reservation} reservation @returns {Promise<void>} */
export async function releaseSeats(tx, { event_id, seats }) {
  await tx("UPDATE events SET seats_left = seats_left + $2 WHERE id = $1", [event_id, seats]);
}

/** @param {Query} tx @param {string} eventId @returns {Promise<{ price_cents: number }>} */
export async function requireUpcomingEvent(tx, eventId) {
  /** @type {{ price_cents: number, started: boolean }[]} */
  const [event] = await tx("SELECT price_cents, starts_at <= now() AS started FROM events WHERE id = $1", [eventId]);
  if (!event) throw notFound("event");
  if (event.started) throw new HttpError(409, "event_started", "The event has started.");
  return event;
}
