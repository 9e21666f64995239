import assert from "node:assert/strict";
import type { Harm } from "../../../rig/rig.js";
import { book, cancel, HALF_OFF, must, newEvent, newUser, pay, reserve } from "../shop.js";

export const harms: Record<string, Harm> = {
  async "charge-id-not-kept"(rig): Promise<void> {
    const app = await rig.deploy();
    const booking = await book(app);
    await must(pay(app, booking));
    await must(cancel(app, booking));
    assert.match(String(rig.upstream.received.at(-1)?.json.chargeId), /^ch_/, "the refund names no charge");
  },
  async "charged-at-list-price"(rig): Promise<void> {
    const app = await rig.deploy();
    const { totalCents } = await must(pay(app, await book(app, await newEvent(app, HALF_OFF), "HALF")));
    const charged = rig.upstream.carriedOut[0]?.json.amountCents;
    assert.equal(charged, totalCents, `${charged} cents are charged for a total of ${totalCents}`);
  },
  async "promo-code-never-spent"(rig): Promise<void> {
    const app = await rig.deploy();
    const { event } = await book(app, await newEvent(app, HALF_OFF), "HALF");
    const { status } = await reserve(app, await newUser(app), event, "HALF");
    assert.equal(status, 409, "a used promo code works again");
  },
  async "one-key-for-charge-and-refund"(rig): Promise<void> {
    const app = await rig.deploy();
    const booking = await book(app);
    await must(pay(app, booking));
    await must(cancel(app, booking));
    const paths = rig.upstream.carriedOut.map(({ path }) => path);
    assert.deepEqual(paths, ["/charges", "/refunds"], "refunded, but no money went back");
  },
};
