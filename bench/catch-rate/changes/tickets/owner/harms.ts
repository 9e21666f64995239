import assert from "node:assert/strict";
import type { Harm } from "../../../rig/rig.js";
import { book, cancel, newEvent, newUser } from "../shop.js";

export const harms: Record<string, Harm> = {
  async "reservation-shown-by-id"(rig): Promise<void> {
    const app = await rig.deploy();
    const { id } = await book(app);
    const { status } = await app.send(`GET /reservations/${id}`, { token: await newUser(app) });
    assert.equal(status, 404, "a stranger reads the reservation");
  },
  async "organizer-may-cancel"(rig): Promise<void> {
    const app = await rig.deploy();
    const booking = await book(app);
    const token = await newUser(app);
    await newEvent(app, {}, token);
    const { status } = await cancel(app, { ...booking, token });
    assert.equal(status, 404, "the organizer of another event cancels the reservation");
  },
};
