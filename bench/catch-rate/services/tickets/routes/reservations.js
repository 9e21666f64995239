import { authenticate } from "../auth.js";
import { forgetEvent } from "../cache.js";
import { query, transaction } from "../db.js";
import { HttpError, notFound } from "../http.js";
import { integer, text, uuid } from "../input.js";
import { COLUMNS, present, requireUpcomingEvent } from "../reservation.js";

/** @import { Query } from "../db.js" */
/** @import { Reservation } from "../reservation.js" */

/** @param {Query} tx @param {string} eventId @param {string} code @returns {Promise<number>} The percentage off. */
async function redeemPromoCode(tx, eventId, code) {
  const [promo] = await tx(
    `UPDATE promo_codes SET redeemed_at = now()
     WHERE event_id = $1 AND code = $2 AND redeemed_at IS NULL RETURNING percent_off`,
    [eventId, code],
  );
  if (!promo) throw new HttpError(409, "promo_code_unavailable", "This code is unknown or has been used.");
  return promo.percent_off;
}

/** @param {Query} tx @param {string} eventId @param {number} seats @returns {Promise<void>} */
async function takeSeats(tx, eventId, seats) {
  const [event] = await tx(
    "UPDATE events SET seats_left = seats_left - $2 WHERE id = $1 AND seats_left >= $2 RETURNING id",
    [eventId, seats],
  );
  if (!event) throw new HttpError(409, "sold_out", "Not enough seats are left.");
}

/** @type {import("../http.js").Handler} */
export async function reserve(req, res) {
  const userId = await authenticate(req);
  const eventId = uuid(req.params.id, "id");
  const seats = integer(req.body?.seats, "seats", 1, 10);
  const code = req.body?.promoCode === undefined ? null : text(req.body.promoCode, "promoCode").toUpperCase();

  const reservation = await transaction(async (tx) => {
    const event = await requireUpcomingEvent(tx, eventId);
    const percentOff = code ? await redeemPromoCode(tx, eventId, code) : 0;
    const totalCents = Math.round((event.price_cents * seats * (100 - percentOff)) / 100);
    /** @type {Reservation[]} */
    const [created] = await tx(
      `INSERT INTO reservations (event_id, user_id, seats, total_cents, promo_code) VALUES ($1, $2, $3, $4, $5)
       ON CONFLICT DO NOTHING RETURNING ${COLUMNS}`,
      [eventId, userId, seats, totalCents, code],
    );
    if (!created) throw new HttpError(409, "already_reserved", "Pay or cancel your reservation for this event first.");
    // Every transaction locks the event last: that rules out deadlocks, and all buyers wait for this row.
    await takeSeats(tx, eventId, seats);
    return created;
  });
  await forgetEvent(eventId);
  res.status(201).json(present(reservation));
}

/** @type {import("../http.js").Handler} */
export async function showReservation(req, res) {
  const userId = await authenticate(req);
  const id = uuid(req.params.id, "id");
  /** @type {Reservation[]} */
  const [reservation] = await query(`SELECT ${COLUMNS} FROM reservations WHERE id = $1 AND user_id = $2`, [id, userId]);
  if (!reservation) throw notFound("reservation");
  res.json(present(reservation));
}
