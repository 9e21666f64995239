import { authenticate } from "../auth.js";
import { query } from "../db.js";
import { readPaging, toPage } from "../paging.js";

/** @type {import("../http.js").Handler} */
export async function listTickets(req, res) {
  const userId = await authenticate(req);
  const { limit, after } = readPaging(req.query);
  /** @type {{ id: string }[]} */
  const tickets = await query(
    `SELECT t.id, r.id AS "reservationId", e.id AS "eventId", e.title, e.venue, e.starts_at AS "startsAt"
     FROM tickets t
     JOIN reservations r ON r.id = t.reservation_id
     JOIN events e ON e.id = r.event_id
     WHERE r.user_id = $1 AND ($2::uuid IS NULL OR t.id > $2)
     ORDER BY t.id LIMIT $3`,
    [userId, after, limit + 1],
  );
  res.json(toPage(tickets, limit));
}
