import assert from "node:assert/strict";
import type { Harm } from "../../../rig/rig.js";
import { Clinic, enrol, need, register } from "../clinic.js";

export const harms: Record<string, Harm> = {
  "prescribe-without-join": async (rig) => {
    const clinic = await Clinic.at(await rig.deploy());
    const line = `POST /appointments/${await clinic.appointment()}/prescriptions`;
    const { token } = await enrol(clinic.app);
    const { status } = await clinic.app.send(line, { token, json: { drug: "Ibuprofen 200 mg", refills: 1 } });
    assert.equal(status, 404, "a doctor prescribes on another doctor's appointment");
  },

  "read-by-either-party": async (rig) => {
    const clinic = await Clinic.at(await rig.deploy());
    need(clinic.patient.id === clinic.doctor.id, "the first patient and doctor have different ids");
    const someoneElses = await clinic.appointment(await register(clinic.app));
    assert.equal((await clinic.read(someoneElses)).status, 404, "a patient reads another patient's appointment");
  },
};
