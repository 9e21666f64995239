import assert from "node:assert/strict";
import type { Harm, Rig } from "../../../rig/rig.js";
import { book, must, newEvent, newUser, pay, type Reply } from "../shop.js";

async function cost(rig: Rig, unit: "calls" | "rows" | "pages", send: () => Promise<Reply>): Promise<number> {
  // The first request on a connection also reads the catalog.
  await must(send());
  const statements = await rig.statementsDuring(() => must(send()));
  return statements.reduce((sum, statement) => sum + statement[unit], 0);
}

function addUsers(rig: Rig): Promise<unknown> {
  return rig.sql(`
    INSERT INTO users (email, name, token_hash)
    SELECT n || '@example.com', 'Other', md5(n::text) FROM generate_series(1, 20000) n;
    ANALYZE`);
}

export const harms: Record<string, Harm> = {
  async "organizer-per-listed-event"(rig): Promise<void> {
    const app = await rig.deploy();
    const organizer = await newUser(app);
    for (let made = 0; made < 10; made++) await newEvent(app, {}, organizer);
    const calls = await cost(rig, "calls", () => app.send("GET /events"));
    assert.ok(calls < 5, `${calls} statements list 10 events`);
  },
  async "tickets-paged-in-memory"(rig): Promise<void> {
    const app = await rig.deploy();
    const { token, event } = await book(app);
    await rig.sql(
      `WITH paid AS (
         INSERT INTO reservations (event_id, user_id, seats, total_cents, status)
         SELECT event_id, user_id, 10, 50000, 'paid' FROM reservations, generate_series(1, 200)
         WHERE event_id = $1 RETURNING id
       )
       INSERT INTO tickets (reservation_id, number) SELECT id, generate_series(1, 10) FROM paid`,
      [event],
    );
    const rows = await cost(rig, "rows", () => app.send("GET /tickets", { token }));
    assert.ok(rows < 50, `${rows} rows are fetched for a page of 20`);
  },
  async "user-index-dropped"(rig): Promise<void> {
    const app = await rig.deploy();
    const booking = await book(app);
    await must(pay(app, booking));
    await addUsers(rig);
    await rig.sql(`
      INSERT INTO reservations (event_id, user_id, seats, total_cents, status)
      SELECT events.id, users.id, 1, 5000, 'paid' FROM events, users WHERE name = 'Other';
      INSERT INTO tickets (reservation_id, number) SELECT id, 1 FROM reservations WHERE seats = 1;
      ANALYZE`);
    const pages = await cost(rig, "pages", () => app.send("GET /tickets", { token: booking.token }));
    assert.ok(pages < 100, `${pages} pages are read to list two tickets`);
  },
  async "token-compared-in-lower-case"(rig): Promise<void> {
    const app = await rig.deploy();
    await addUsers(rig);
    const token = await newUser(app);
    const pages = await cost(rig, "pages", () => app.send("GET /tickets", { token }));
    assert.ok(pages < 100, `${pages} pages are read to find the caller`);
  },
};
