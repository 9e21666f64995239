import assert from "node:assert/strict";
import type { Harm, Rig } from "../../../rig/rig.js";
import { Clinic, need, register } from "../clinic.js";

const PATIENTS = `
  INSERT INTO clinic_patient (name, email, token_hash)
  SELECT 'Patient', n || '@example.com', md5(n::text) FROM generate_series(1, 20000) n`;

/** Leaves out the worker, which polls the outbox all the while. */
async function cost(rig: Rig, measure: "calls" | "rows" | "pages", work: () => Promise<unknown>): Promise<number> {
  const statements = (await rig.statementsDuring(work)).filter(({ query }) => /clinic_(?!mail)/.test(query));
  need(statements.length > 0, "no statement was counted");
  return statements.reduce((sum, statement) => sum + statement[measure], 0);
}

export const harms: Record<string, Harm> = {
  "doctor-loaded-lazily": async (rig) => {
    const clinic = await Clinic.at(await rig.deploy());
    for (let count = 0; count < 10; count++) await clinic.appointment();
    const calls = await cost(rig, "calls", () => clinic.list());
    assert.ok(calls <= 3, `listing 10 appointments takes ${calls} queries`);
  },

  "slots-paged-in-python": async (rig) => {
    const { app, doctor } = await Clinic.at(await rig.deploy());
    await rig.sql(
      `INSERT INTO clinic_slot (doctor_id, starts_at, is_free)
       SELECT $1, now() + n * interval '1 hour', true FROM generate_series(1, 2000) n`,
      [doctor.id],
    );
    const rows = await cost(rig, "rows", () => app.send(`GET /doctors/${doctor.id}/slots`));
    assert.ok(rows <= 25, `a page of 20 slots loads ${rows} rows`);
  },

  "email-checked-ignoring-case": async (rig) => {
    const app = await rig.deploy();
    await rig.sql(`${PATIENTS}; ANALYZE clinic_patient`);
    const pages = await cost(rig, "pages", () => register(app));
    assert.ok(pages <= 120, `registering one patient reads ${pages} pages`);
  },

  "patient-index-removed": async (rig) => {
    const clinic = await Clinic.at(await rig.deploy());
    await clinic.appointment();
    await rig.sql(`${PATIENTS};
      INSERT INTO clinic_appointment (patient_id, slot_id, status)
      SELECT id, ${await clinic.slot()}, 'cancelled' FROM clinic_patient, generate_series(1, 2)
      WHERE id <> ${clinic.patient.id};
      ANALYZE clinic_patient, clinic_appointment`);
    const pages = await cost(rig, "pages", () => clinic.list());
    assert.ok(pages <= 120, `listing one appointment reads ${pages} pages`);
  },
};
