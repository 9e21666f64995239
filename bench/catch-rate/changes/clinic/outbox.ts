import { eventually } from "../../rig/program.js";
import type { Rig } from "../../rig/rig.js";
import { need } from "./clinic.js";

/** Time enough for the worker to start on a busy machine, and for a lease to end. */
export const MAIL_MS = 60_000;

export async function isOutboxEmpty(rig: Rig): Promise<boolean> {
  return (await rig.sql("SELECT FROM clinic_mail")).length === 0;
}

/** The mail that was delivered, once there is at least so much of it and no more is queued. */
export async function allMail(rig: Rig, atLeast = 0): Promise<string[]> {
  need(await eventually(() => rig.mails.length >= atLeast && isOutboxEmpty(rig), MAIL_MS), "mail is outstanding");
  return rig.mails;
}
