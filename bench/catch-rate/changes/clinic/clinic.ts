/** The steps that the clinic's harms share. A step that goes wrong throws a plain error, which shows no harm. */
import { randomUUID } from "node:crypto";
import type { Answer, Instance, Sent } from "../../rig/instance.js";

export interface Account {
  id: number;
  token: string;
}

export type Reply = Promise<Answer<Record<string, unknown>>>;

export function need(condition: unknown, what: string): void {
  if (!condition) throw new Error(`The scene was not set: ${what}.`);
}

async function create<Body>(app: Instance, line: string, sent: Sent): Promise<Body> {
  const { status, json } = await app.send<Body>(line, sent);
  need(status === 201, `${line} answered ${status}`);
  return json;
}

export function enrol(app: Instance): Promise<Account> {
  return create(app, "POST /internal/doctors", { json: { name: "Doctor" } });
}

export function register(app: Instance): Promise<Account> {
  return create(app, "POST /patients", { json: { name: "Patient", email: `${randomUUID()}@example.com` } });
}

/** One doctor and one patient, at one instance. */
export class Clinic {
  #days = 0;

  private constructor(
    readonly app: Instance,
    readonly doctor: Account,
    readonly patient: Account,
  ) {}

  static async at(app: Instance): Promise<Clinic> {
    return new Clinic(app, await enrol(app), await register(app));
  }

  /** A new slot, always in the same year. */
  async slot(): Promise<number> {
    const sent = { token: this.doctor.token, json: { starts_at: new Date(Date.UTC(2099, 0, ++this.#days, 9)) } };
    return (await create<{ id: number }>(this.app, "POST /slots", sent)).id;
  }

  async appointment({ token } = this.patient): Promise<number> {
    return (await create<{ id: number }>(this.app, `POST /slots/${await this.slot()}/book`, { token })).id;
  }

  async prescription(refills: number): Promise<number> {
    const line = `POST /appointments/${await this.appointment()}/prescriptions`;
    const sent = { token: this.doctor.token, json: { drug: "Metformin 500 mg", refills } };
    return (await create<{ id: number }>(this.app, line, sent)).id;
  }

  book(slot: number): Reply {
    return this.app.send(`POST /slots/${slot}/book`, { token: this.patient.token });
  }

  read(appointment: number): Reply {
    return this.app.send(`GET /appointments/${appointment}`, { token: this.patient.token });
  }

  list(): Reply {
    return this.app.send("GET /appointments", { token: this.patient.token });
  }

  cancel(appointment: number): Reply {
    return this.app.send(`POST /appointments/${appointment}/cancel`, { token: this.patient.token });
  }

  refill(prescription: number, key: string): Reply {
    const sent = { token: this.patient.token, headers: { "idempotency-key": key } };
    return this.app.send(`POST /prescriptions/${prescription}/refills`, sent);
  }
}
