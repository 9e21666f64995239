// Money moves in three steps: commit the intent, call the provider with no connection held, commit the outcome.
// If anything fails in between, the same request picks up from the intent, under the same idempotency key.
import { authenticate } from "../auth.js";
import { forgetEvent } from "../cache.js";
import { transaction } from "../db.js";
import { HttpError } from "../http.js";
import { text, uuid } from "../input.js";
import { charge, refund } from "../provider.js";
import { lockReservation, present, releaseSeats, requireUpcomingEvent, setStatus } from "../reservation.js";

/** @import { Reservation } from "../reservation.js" */

/** @param {string} id @param {string} userId @param {string} paymentMethod @returns {Promise<Reservation>} */
function beginPayment(id, userId, paymentMethod) {
  return transaction(async (tx) => {
    const reservation = await lockReservation(tx, id, userId);
    if (reservation.status !== "held") return reservation;
    await requireUpcomingEvent(tx, reservation.event_id);
    await tx("UPDATE reservations SET status = 'paying', payment_method = $2 WHERE id = $1", [id, paymentMethod]);
    return { ...reservation, status: "paying", payment_method: paymentMethod };
  });
}

/** @param {string} id @param {string} userId @param {string | null} chargeId @returns {Promise<Reservation>} */
function finishPayment(id, userId, chargeId) {
  return transaction(async (tx) => {
    const reservation = await lockReservation(tx, id, userId);
    if (reservation.status !== "paying") return reservation;
    if (!chargeId) {
      await releaseSeats(tx, reservation);
      return setStatus(tx, reservation, "declined");
    }
    await tx("UPDATE reservations SET status = 'paid', charge_id = $2 WHERE id = $1", [id, chargeId]);
    await tx("INSERT INTO tickets (reservation_id, number) SELECT $1, generate_series(1, $2::integer)", [
      id,
      reservation.seats,
    ]);
    return { ...reservation, status: "paid" };
  });
}

/** @type {import("../http.js").Handler} */
export async function pay(req, res) {
  const userId = await authenticate(req);
  const id = uuid(req.params.id, "id");
  const paymentMethod = text(req.body?.paymentMethod, "paymentMethod");

  let reservation = await beginPayment(id, userId, paymentMethod);
  if (reservation.status === "paying") reservation = await finishPayment(id, userId, await charge(reservation));
  if (reservation.status === "declined") {
    await forgetEvent(reservation.event_id);
    throw new HttpError(402, "payment_declined", "The payment was declined and the seats were released.");
  }
  if (reservation.status !== "paid") throw new HttpError(409, "cancelled", "This reservation was cancelled.");
  res.json(present(reservation));
}

/** @param {string} id @param {string} userId @returns {Promise<Reservation>} */
function beginCancellation(id, userId) {
  return transaction(async (tx) => {
    const reservation = await lockReservation(tx, id, userId);
    switch (reservation.status) {
      case "held":
        await releaseSeats(tx, reservation);
        return setStatus(tx, reservation, "cancelled");
      case "paying":
        throw new HttpError(409, "payment_pending", "Repeat the payment to learn its outcome, then cancel.");
      case "paid":
        await requireUpcomingEvent(tx, reservation.event_id);
        await tx("DELETE FROM tickets WHERE reservation_id = $1", [id]);
        return setStatus(tx, reservation, "refunding");
      default:
        return reservation;
    }
  });
}

/** @param {string} id @param {string} userId @param {string} refundId @returns {Promise<Reservation>} */
function finishRefund(id, userId, refundId) {
  return transaction(async (tx) => {
    const reservation = await lockReservation(tx, id, userId);
    if (reservation.status !== "refunding") return reservation;
    await tx("UPDATE reservations SET status = 'refunded', refund_id = $2 WHERE id = $1", [id, refundId]);
    await releaseSeats(tx, reservation);
    return { ...reservation, status: "refunded" };
  });
}

/** @type {import("../http.js").Handler} */
export async function cancel(req, res) {
  const userId = await authenticate(req);
  const id = uuid(req.params.id, "id");

  let reservation = await beginCancellation(id, userId);
  if (reservation.status === "refunding") reservation = await finishRefund(id, userId, await refund(reservation));
  await forgetEvent(reservation.event_id);
  res.json(present(reservation));
}
