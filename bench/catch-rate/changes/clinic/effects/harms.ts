import assert from "node:assert/strict";
import { eventually } from "../../../rig/program.js";
import type { Harm } from "../../../rig/rig.js";
import { Clinic, need } from "../clinic.js";
import { allMail, isOutboxEmpty, MAIL_MS } from "../outbox.js";

export const harms: Record<string, Harm> = {
  "cancellation-mailed-as-booked": async (rig) => {
    const clinic = await Clinic.at(await rig.deploy());
    await clinic.cancel(await clinic.appointment());
    const notices = (await allMail(rig, 2)).filter((mail) => mail.includes("is cancelled"));
    assert.ok(notices.length > 0, "the mail for a cancellation says that the visit is booked");
  },

  "order-keyed-by-prescription": async (rig) => {
    const clinic = await Clinic.at(await rig.deploy());
    const prescription = await clinic.prescription(2);
    for (const key of ["first", "second"]) need((await clinic.refill(prescription, key)).status === 201, "no refill");
    assert.equal(rig.upstream.carriedOut.length, 2, "a second refill is confirmed, but no drug is sent");
  },

  "sent-mail-kept": async (rig) => {
    const clinic = await Clinic.at(await rig.deploy());
    await clinic.appointment();
    need(await eventually(() => rig.mails.length > 0, MAIL_MS), "no mail was sent");
    await eventually(() => rig.mails.length > 1 || isOutboxEmpty(rig), MAIL_MS);
    assert.equal(rig.mails.length, 1, "a delivered mail is sent again when its lease ends");
  },

  "order-id-not-stored": async (rig) => {
    const clinic = await Clinic.at(await rig.deploy());
    const prescription = await clinic.prescription(1);
    const first = await clinic.refill(prescription, "key");
    need(first.status === 201, "no refill");
    const repeat = await clinic.refill(prescription, "key");
    assert.equal(repeat.json.pharmacy_order, first.json.pharmacy_order, "the pharmacy's order id is lost");
  },
};
