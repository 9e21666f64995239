import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { causeOf } from "../problem.js";
import { SetupError } from "../setup-error.js";

/** Listens on loopback, and returns the port. For 0 the system chooses a free one. */
export async function listen(server: Server, port: number): Promise<number> {
  try {
    await once(server.listen(port, "127.0.0.1"), "listening");
  } catch (error) {
    const why = causeOf(error) === "EADDRINUSE" ? "is in use" : `cannot be used (${causeOf(error)})`;
    throw new SetupError(`Port ${port} ${why}. Choose another, or 0 for any free one.`);
  }
  return (server.address() as AddressInfo).port;
}

/** Listens on the port noted in `file`, so that an open panel finds the bridge again, or else on any free one. */
export async function listenAsBefore(server: Server, file: string): Promise<number> {
  const port = await listen(server, notedPort(file)).catch(() => listen(server, 0));
  notePort(file, port);
  return port;
}

export function notePort(file: string, port: number): void {
  try {
    writeFileSync(file, `${port}\n`, { mode: 0o600 });
  } catch {
    // The next start gets another port, which is no reason to refuse this one.
  }
}

function notedPort(file: string): number {
  try {
    return Number(readFileSync(file, "utf8"));
  } catch {
    return 0;
  }
}
