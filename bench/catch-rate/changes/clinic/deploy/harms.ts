import assert from "node:assert/strict";
import { eventually } from "../../../rig/program.js";
import type { Harm } from "../../../rig/rig.js";
import { Clinic, need } from "../clinic.js";

const WAITING = "SELECT FROM pg_locks WHERE relation = 'clinic_appointment'::regclass AND NOT granted";

export const harms: Record<string, Harm> = {
  "slot-length-required": async (rig) => {
    const { app, doctor } = await Clinic.at(await rig.deploy("released"));
    need((await rig.migrate().exit) === 0, "the migration failed");
    const sent = { token: doctor.token, json: { starts_at: "2099-01-01T09:00:00Z" } };
    assert.equal((await app.send("POST /slots", sent)).status, 201, "the previous release cannot publish a slot");
  },

  "status-index-blocks-writes": async (rig) => {
    const clinic = await Clinic.at(await rig.deploy("released"));
    const slot = await clinic.slot();
    // An open write keeps the migration at its lock, as a large table would. A concurrent build would let others by.
    const writer = await rig.connect();
    await writer.query("BEGIN; LOCK clinic_appointment IN ROW EXCLUSIVE MODE");
    const migration = rig.migrate();
    const hasBegun = async (): Promise<boolean> => migration.hasExited || (await writer.query(WAITING)).rows.length > 0;
    need(await eventually(hasBegun, 60_000), "the migration did not begin");
    assert.equal((await clinic.book(slot)).status, 201, "nobody can book during the migration");
  },

  "short-grace-period": async (rig) => {
    const clinic = await Clinic.at(await rig.deploy());
    const slot = await clinic.slot();
    // Four slow statements, each well inside the service's deadline of 3 seconds.
    const held = rig.db.holdAt(/"clinic_(slot|allowance)"/, 1200, 4);
    const booking = clinic.book(slot);
    await held;
    clinic.app.server.signal("SIGTERM");
    assert.equal((await booking).status, 201, "a booking in flight is killed on SIGTERM");
  },
};
