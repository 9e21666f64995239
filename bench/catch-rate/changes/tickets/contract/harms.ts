import assert from "node:assert/strict";
import type { Harm } from "../../../rig/rig.js";
import { must, newEvent } from "../shop.js";

export const harms: Record<string, Harm> = {
  async "last-page-without-next"(rig): Promise<void> {
    const app = await rig.deploy();
    await newEvent(app);
    assert.equal((await must(app.send("GET /events"))).next, null, "the last page lacks `next`");
  },
  async "timestamps-unparsed"(rig): Promise<void> {
    const app = await rig.deploy();
    const { startsAt } = await must(app.send(`GET /events/${await newEvent(app)}`));
    assert.equal(startsAt, "2099-04-01T19:30:00.000Z", "`startsAt` is not ISO 8601");
  },
};
