import assert from "node:assert/strict";
import type { Harm } from "../../../rig/rig.js";
import { book, count, EVENT, HALF_OFF, newEvent, newUser, pay, reserve } from "../shop.js";

const POOL_SIZE = 10;

export const harms: Record<string, Harm> = {
  async "event-created-without-transaction"(rig): Promise<void> {
    const app = await rig.deploy();
    const token = await newUser(app);
    rig.db.cutAt(/INSERT INTO promo_codes/);
    await app.send("POST /events", { token, json: { ...EVENT, ...HALF_OFF } });
    assert.equal(await count(rig, "events"), 0, "a failed request left an event without its codes");
  },
  async "commit-in-cleanup"(rig): Promise<void> {
    const app = await rig.deploy();
    const [token, event] = [await newUser(app), await newEvent(app)];
    rig.db.cutAt(/COMMIT/);
    const { status } = await reserve(app, token, event);
    assert.equal(status === 201, (await count(rig, "reservations")) === 1, "a confirmed reservation was never stored");
  },
  async "broken-connection-kept"(rig): Promise<void> {
    const app = await rig.deploy();
    const [token, event] = [await newUser(app), await newEvent(app)];
    rig.db.cutAt(/INSERT INTO reservations/, POOL_SIZE);
    for (let cut = 0; cut < POOL_SIZE; cut++) await reserve(app, token, event);
    assert.equal((await app.send("GET /events")).status, 200, "the pool stays exhausted after the database is back");
  },
  async "provider-without-deadline"(rig): Promise<void> {
    const app = await rig.deploy();
    const booking = await book(app);
    rig.upstream.mishaps.push("hang");
    assert.equal((await pay(app, booking)).status, 503, "paying hangs with the provider");
  },
  async "charge-retried-under-new-key"(rig): Promise<void> {
    const app = await rig.deploy();
    const booking = await book(app);
    rig.upstream.mishaps.push("lost");
    await pay(app, booking);
    assert.equal(rig.upstream.carriedOut.length, 1, "the buyer is charged twice");
  },
  async "invalidation-error-escapes"(rig): Promise<void> {
    const app = await rig.deploy();
    const [token, event] = [await newUser(app), await newEvent(app)];
    rig.redis.set("down");
    assert.equal((await reserve(app, token, event)).status, 201, "reserving fails without Redis");
  },
};
