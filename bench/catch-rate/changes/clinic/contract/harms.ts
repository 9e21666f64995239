import assert from "node:assert/strict";
import type { Harm } from "../../../rig/rig.js";
import { Clinic, enrol } from "../clinic.js";

export const harms: Record<string, Harm> = {
  "doctor-as-object": async (rig) => {
    const clinic = await Clinic.at(await rig.deploy());
    const { json } = await clinic.read(await clinic.appointment());
    assert.equal(json.doctor, "Doctor", "an appointment's doctor is no longer a name");
  },

  "slot-time-without-offset": async (rig) => {
    const app = await rig.deploy();
    const { id, token } = await enrol(app);
    const { json } = await app.send("POST /slots", { token, json: { starts_at: "2099-01-01T09:00:00Z" } });
    const { status } = await app.send(`GET /doctors/${id}/slots?after=${json.starts_at}`);
    assert.equal(status, 200, "a slot's time has no offset, and is rejected when sent back");
  },
};
