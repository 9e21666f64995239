import { randomInt } from "node:crypto";
import { connect, createServer } from "node:net";

export const LOOPBACKS = ["127.0.0.1", "::1"];

/** Below every system's ephemeral range, so that no outgoing connection takes a port before the child binds it. */
const RANGE = [20_000, 32_000] as const;

const recentlyGiven: number[] = [];

/** Whether a TCP connection can be made within a second. No byte is sent. */
export function accepts(host: string, port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect({ host, port });
    const finish = (accepted: boolean): void => {
      socket.destroy();
      resolve(accepted);
    };
    socket.once("connect", () => finish(true)).once("error", () => finish(false));
    socket.setTimeout(1000, () => finish(false));
  });
}

function bindFails(host: string, port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer();
    // Any other error means that the machine has no such address.
    server.once("error", (error: NodeJS.ErrnoException) => resolve(error.code === "EADDRINUSE"));
    server.listen({ host, port }, () => server.close(() => resolve(false)));
  });
}

/** Found out by binding, so whoever holds the port is not contacted. */
export async function isTaken(port: number): Promise<boolean> {
  // On BSD and macOS a wildcard listener does not stop a bind to one address, so the wildcard is tried as well.
  const hosts = process.platform === "linux" ? LOOPBACKS : [...LOOPBACKS, "0.0.0.0", "::"];
  for (const host of hosts) if (await bindFails(host, port)) return true;
  return false;
}

/** A port that is free now. Another process can still take it; `startListening` deals with that. */
export async function freePort(): Promise<number> {
  for (;;) {
    const port = randomInt(...RANGE);
    if (recentlyGiven.includes(port)) continue;
    if (recentlyGiven.push(port) > 2000) recentlyGiven.shift();
    if (!(await isTaken(port))) return port;
  }
}
