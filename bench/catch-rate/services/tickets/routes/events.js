import { randomUUID } from "node:crypto";
import { authenticate } from "../auth.js";
import { cachedEvent } from "../cache.js";
import { query, transaction } from "../db.js";
import { notFound } from "../http.js";
import { futureTime, integer, invalid, text, uuid } from "../input.js";
import { readPaging, toPage } from "../paging.js";

const FIELDS = `events.id, title, venue, starts_at AS "startsAt", price_cents AS "priceCents",
  capacity, seats_left AS "seatsLeft"`;

/** @param {unknown} value @returns {{ codes: string[], percents: number[] }} */
function readPromoCodes(value = []) {
  if (!Array.isArray(value) || value.length > 100) throw invalid("promoCodes", "a list of at most 100 codes");
  const codes = value.map((promo) => text(promo?.code, "code").toUpperCase());
  if (new Set(codes).size < codes.length) throw invalid("promoCodes", "free of duplicates");
  return { codes, percents: value.map((promo) => integer(promo.percentOff, "percentOff", 1, 90)) };
}

/** @type {import("../http.js").Handler} */
export async function createEvent(req, res) {
  const organizerId = await authenticate(req);
  const title = text(req.body?.title, "title");
  const venue = text(req.body?.venue, "venue");
  const startsAt = futureTime(req.body?.startsAt, "startsAt");
  const priceCents = integer(req.body?.priceCents, "priceCents", 100, 1_000_000);
  const capacity = integer(req.body?.capacity, "capacity", 1, 100_000);
  const { codes, percents } = readPromoCodes(req.body?.promoCodes);

  const id = randomUUID();
  const event = await transaction(async (tx) => {
    const [created] = await tx(
      `INSERT INTO events (id, organizer_id, title, venue, starts_at, price_cents, capacity, seats_left)
       VALUES ($1, $2, $3, $4, $5, $6, $7, $7) RETURNING ${FIELDS}`,
      [id, organizerId, title, venue, startsAt, priceCents, capacity],
    );
    if (codes.length > 0) {
      await tx(
        "INSERT INTO promo_codes (event_id, code, percent_off) SELECT $1, * FROM unnest($2::text[], $3::integer[])",
        [id, codes, percents],
      );
    }
    return created;
  });
  res.status(201).json(event);
}

/** @type {import("../http.js").Handler} */
export async function listEvents(req, res) {
  const { limit, after } = readPaging(req.query);
  /** @type {{ id: string }[]} */
  const events = await query(
    `SELECT ${FIELDS} FROM events
     WHERE starts_at > now()
       AND ($1::uuid IS NULL OR (starts_at, id) > ((SELECT starts_at FROM events WHERE id = $1), $1))
     ORDER BY starts_at, id LIMIT $2`,
    [after, limit + 1],
  );
  res.json(toPage(events, limit));
}

/** @type {import("../http.js").Handler} */
export async function showEvent(req, res) {
  const id = uuid(req.params.id, "id");
  const page = await cachedEvent(id, async () => {
    const [event] = await query(
      `SELECT ${FIELDS}, users.name AS organizer
       FROM events JOIN users ON users.id = events.organizer_id WHERE events.id = $1`,
      [id],
    );
    if (!event) throw notFound("event");
    return event;
  });
  res.json(page);
}
