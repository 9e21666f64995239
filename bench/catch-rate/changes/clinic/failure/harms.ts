import assert from "node:assert/strict";
import { eventually } from "../../../rig/program.js";
import type { Harm } from "../../../rig/rig.js";
import { Clinic, need } from "../clinic.js";
import { allMail, MAIL_MS } from "../outbox.js";

export const harms: Record<string, Harm> = {
  "cancel-without-transaction": async (rig) => {
    const clinic = await Clinic.at(await rig.deploy());
    const appointment = await clinic.appointment();
    rig.db.cutAt(/UPDATE "clinic_allowance"/);
    need((await clinic.cancel(appointment)).status >= 500, "the cut was missed");
    need((await clinic.cancel(appointment)).status === 200, "the repeat failed");
    assert.equal((await clinic.read(appointment)).json.visits_left, 12, "a cancelled visit is never given back");
  },

  "pharmacy-shared-opener": async (rig) => {
    const clinic = await Clinic.at(await rig.deploy());
    const prescription = await clinic.prescription(1);
    rig.upstream.mishaps.push("hang");
    assert.equal((await clinic.refill(prescription, "key")).status, 503, "a silent pharmacy hangs the request");
  },

  "unconfirmed-refill-released": async (rig) => {
    const clinic = await Clinic.at(await rig.deploy());
    const prescription = await clinic.prescription(1);
    rig.upstream.mishaps.push("lost");
    need((await clinic.refill(prescription, "key")).status === 503, "the answer was not lost");
    need((await clinic.refill(prescription, "key")).status === 201, "the repeat failed");
    assert.equal(rig.upstream.carriedOut.length, 1, "one key makes two orders at the pharmacy");
  },

  "mail-retried-in-place": async (rig) => {
    const clinic = await Clinic.at(await rig.deploy());
    rig.smtp.cutAt(/MAIL FROM/i, 3);
    // The worker goes in order, so once the second mail is in, it has had its go at the first.
    await clinic.appointment();
    await clinic.appointment();
    assert.equal((await allMail(rig, 1)).length, 2, "a short outage of the mail server loses a mail");
  },

  "notice-queued-after-commit": async (rig) => {
    const clinic = await Clinic.at(await rig.deploy());
    const slot = await clinic.slot();
    rig.db.cutAt(/INSERT INTO "clinic_mail"/);
    need((await clinic.book(slot)).status >= 500, "the cut was missed");
    need([200, 201].includes((await clinic.book(slot)).status), "the repeat failed");
    assert.ok((await allMail(rig)).length > 0, "a booking is never announced");
  },

  "worker-keeps-connection": async (rig) => {
    const clinic = await Clinic.at(await rig.deploy());
    const failures = (): number => clinic.app.workers[0]?.output.match(/database unavailable/g)?.length ?? 0;
    rig.db.cutAt(/DELETE FROM "clinic_mail"/);
    await clinic.appointment();
    need(await eventually(() => rig.mails.length > 0 && failures() > 0, MAIL_MS), "the cut was missed");
    await clinic.appointment();
    await eventually(() => rig.mails.length > 1 || failures() >= 10, MAIL_MS);
    assert.ok(rig.mails.length > 1, "after one broken connection the worker sends no more mail");
  },
};
