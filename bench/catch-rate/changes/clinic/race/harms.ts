import assert from "node:assert/strict";
import { eventually } from "../../../rig/program.js";
import type { Harm, Rig } from "../../../rig/rig.js";
import { Clinic, need, type Reply } from "../clinic.js";

const WAITING = "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";

/** Locks the table's rows until both requests wait, so that each has done all its unlocked reading before either writes. */
async function together(rig: Rig, table: string, send: () => [Reply, Reply]): Promise<void> {
  const [holder, watcher] = await Promise.all([rig.connect(), rig.connect()]);
  await holder.query(`BEGIN; SELECT FROM ${table} FOR UPDATE`);
  const replies = send();
  need(await eventually(async () => (await watcher.query(WAITING)).rows.length >= 2, 15_000), "they did not meet");
  await holder.query("COMMIT");
  for (const { status } of await Promise.all(replies)) need(status > 0 && status < 500, `one answered ${status}`);
}

export const harms: Record<string, Harm> = {
  "refill-without-lock": async (rig) => {
    const clinic = await Clinic.at(await rig.deploy());
    const id = await clinic.prescription(1);
    await together(rig, "clinic_prescription", () => [clinic.refill(id, "first"), clinic.refill(id, "second")]);
    assert.equal(rig.upstream.carriedOut.length, 1, "the last refill is ordered twice");
  },

  "cancel-read-before-transaction": async (rig) => {
    const clinic = await Clinic.at(await rig.deploy());
    const id = await clinic.appointment();
    await together(rig, "clinic_appointment", () => [clinic.cancel(id), clinic.cancel(id)]);
    assert.equal((await clinic.read(id)).json.visits_left, 12, "one cancellation gives back two visits");
  },

  "visit-counted-in-python": async (rig) => {
    const clinic = await Clinic.at(await rig.deploy());
    const id = await clinic.appointment();
    const [first, second] = [await clinic.slot(), await clinic.slot()];
    await together(rig, "clinic_allowance", () => [clinic.book(first), clinic.book(second)]);
    assert.equal((await clinic.read(id)).json.visits_left, 9, "two bookings cost one visit");
  },

  "refusal-settled-unconditionally": async (rig) => {
    const clinic = await Clinic.at(await rig.deploy());
    const id = await clinic.prescription(1);
    // The first attempt leaves a pending refill, whose row can then be locked.
    rig.upstream.mishaps.push("error", [422, {}], [422, {}]);
    need((await clinic.refill(id, "key")).status === 503, "the refill is not pending");
    await together(rig, "clinic_refill", () => [clinic.refill(id, "key"), clinic.refill(id, "key")]);
    const rows = await rig.sql("SELECT refills_left FROM clinic_prescription");
    assert.deepEqual(rows, [{ refills_left: 1 }], "a prescription has more refills than were issued");
  },
};
