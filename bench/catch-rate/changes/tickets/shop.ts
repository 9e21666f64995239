/** The steps that the harms of `tickets` share. */
import { randomUUID } from "node:crypto";
import type { Answer, Instance } from "../../rig/instance.js";
import { eventually } from "../../rig/program.js";
import type { Rig } from "../../rig/rig.js";

export type Reply = Answer<Record<string, unknown>>;

export interface Booking {
  token: string;
  event: string;
  id: string;
}

export const EVENT = {
  title: "Symphony",
  venue: "Town Hall",
  startsAt: "2099-04-01T19:30:00Z",
  priceCents: 5000,
  capacity: 10,
};
export const HALF_OFF = { promoCodes: [{ code: "HALF", percentOff: 50 }] };

/** Not an assertion: a step that only sets the scene shows no harm by failing. */
export async function must(sent: Promise<Reply>): Promise<Reply["json"]> {
  const { status, json } = await sent;
  if (status !== 200 && status !== 201) throw new Error(`A step answered ${status}: ${JSON.stringify(json)}`);
  return json;
}

export async function until(condition: () => unknown): Promise<void> {
  if (!(await eventually(condition, 30_000))) throw new Error(`This never came true: ${condition}`);
}

export function signUp(app: Instance): Promise<Reply> {
  return app.send("POST /users", { json: { name: "Buyer", email: `${randomUUID()}@example.com` } });
}

export async function newUser(app: Instance): Promise<string> {
  return String((await must(signUp(app))).token);
}

export async function newEvent(app: Instance, fields: object = {}, organizer?: string): Promise<string> {
  const token = organizer ?? (await newUser(app));
  return String((await must(app.send("POST /events", { token, json: { ...EVENT, ...fields } }))).id);
}

export function reserve(app: Instance, token: string, event: string, promoCode?: string): Promise<Reply> {
  return app.send(`POST /events/${event}/reservations`, { token, json: { seats: 2, promoCode } });
}

/** A new user holds two seats, at a new event unless one is given. */
export async function book(app: Instance, at?: string, promoCode?: string): Promise<Booking> {
  const event = at ?? (await newEvent(app));
  const token = await newUser(app);
  return { token, event, id: String((await must(reserve(app, token, event, promoCode))).id) };
}

export function pay(app: Instance, { token, id }: Booking): Promise<Reply> {
  return app.send(`POST /reservations/${id}/pay`, { token, json: { paymentMethod: "pm_visa" } });
}

export function cancel(app: Instance, { token, id }: Booking): Promise<Reply> {
  return app.send(`POST /reservations/${id}/cancel`, { token });
}

export async function count(rig: Rig, from: string): Promise<number> {
  const [row] = await rig.sql<{ n: number }>(`SELECT count(*)::int AS n FROM ${from}`);
  return row?.n ?? 0;
}
