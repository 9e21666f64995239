import assert from "node:assert/strict";
import type { Harm, Rig } from "../../../rig/rig.js";
import { book, cancel, count, HALF_OFF, must, newEvent, newUser, pay, type Reply, reserve, until } from "../shop.js";

/** Every writer locks the event last, so holding its row lets both requests get as far as they can. */
async function overlap(rig: Rig, send: () => Promise<Reply>[]): Promise<Reply[]> {
  const [holder, watcher] = [await rig.connect(), await rig.connect()];
  await holder.query("BEGIN; SELECT FROM events FOR NO KEY UPDATE");
  const sent = send();
  const waiting = "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
  await until(async () => (await watcher.query(waiting)).rowCount === sent.length);
  await holder.query("COMMIT");
  return Promise.all(sent);
}

async function seatsLeft(rig: Rig): Promise<number | undefined> {
  return (await rig.sql<{ seats_left: number }>("SELECT seats_left FROM events"))[0]?.seats_left;
}

export const harms: Record<string, Harm> = {
  async "reservation-read-without-lock"(rig): Promise<void> {
    const app = await rig.deploy();
    // Somebody else keeps two seats, or the table's CHECK would refuse the surplus.
    const booking = await book(app, (await book(app)).event);
    await overlap(rig, () => [cancel(app, booking), cancel(app, booking)]);
    assert.equal(await seatsLeft(rig), 8, "cancelled seats went on sale twice");
  },
  async "seats-read-then-written"(rig): Promise<void> {
    const app = await rig.deploy();
    const event = await newEvent(app, { capacity: 2 });
    const buyers = [await newUser(app), await newUser(app)];
    await overlap(rig, () => buyers.map((token) => reserve(app, token, event)));
    assert.equal(await count(rig, "reservations"), 1, "the event is oversold");
  },
  async "promo-code-checked-then-spent"(rig): Promise<void> {
    const app = await rig.deploy();
    const event = await newEvent(app, HALF_OFF);
    const buyers = [await newUser(app), await newUser(app)];
    await overlap(rig, () => buyers.map((token) => reserve(app, token, event, "HALF")));
    assert.equal(await count(rig, "reservations"), 1, "one promo code gave two discounts");
  },
  async "refund-finished-unchecked"(rig): Promise<void> {
    const app = await rig.deploy();
    const booking = await book(app, (await book(app)).event);
    await must(pay(app, booking));
    // The second request reaches the reservation while the provider keeps the first one waiting.
    rig.upstream.mishaps.push(2000);
    const first = cancel(app, booking);
    await until(() => rig.upstream.received.length === 2);
    await Promise.all([first, cancel(app, booking)]);
    assert.equal(await seatsLeft(rig), 8, "refunded seats went on sale twice");
  },
};
