import { randomUUID } from "node:crypto";
import type { Call, Reply } from "./rig/upstream.js";

/** How a folder of `services/` is run without firedrill. */
export interface Service {
  name: string;
  migrate: string;
  start: string;
  workers: string[];
  /** Names the address of the HTTP API that it calls. */
  upstreamVariable: string;
  upstream(call: Call): Reply;
}

export const SERVICES: Service[] = [
  {
    name: "tickets",
    migrate: "node migrate.js",
    start: "node server.js",
    workers: [],
    upstreamVariable: "PAYMENTS_URL",
    upstream: ({ path }) => [201, { id: `${path === "/charges" ? "ch" : "re"}_${randomUUID()}` }],
  },
  {
    name: "clinic",
    migrate: "/usr/bin/python3 manage.py migrate",
    start: "/usr/bin/python3 -m gunicorn",
    workers: ["/usr/bin/python3 manage.py send_mail"],
    upstreamVariable: "PHARMACY_URL",
    upstream: () => [201, { id: randomUUID() }],
  },
];
