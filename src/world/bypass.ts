import { lookup } from "node:dns/promises";
import type { TcpSocket } from "../process/procfs.js";

/** IPv6 has many spellings, and the URL parser picks one. */
function canonical(address: string): string {
  return address.includes(":") ? new URL(`http://[${address.replace(/%.*/, "")}]`).hostname : address;
}

/** Whether one of the sockets is connected to the server. */
export async function reaches(sockets: TcpSocket[], { host, port }: { host: string; port: number }): Promise<boolean> {
  const candidates = sockets.filter(({ remotePort }) => remotePort === port);
  if (candidates.length === 0) return false;
  const found = await lookup(host.replace(/^\[|\]$/g, ""), { all: true }).catch(() => []);
  const addresses = found.map(({ address }) => canonical(address));
  const loopbacks = ["127.0.0.1", "[::1]"];
  if (addresses.some((address) => loopbacks.includes(address))) addresses.push(...loopbacks);
  return candidates.some(({ remoteAddress }) => addresses.includes(canonical(remoteAddress)));
}
