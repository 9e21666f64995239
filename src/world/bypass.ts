import { lookup } from "node:dns/promises";
import type { Instance } from "../dependencies/dependency.js";
import { withoutBrackets } from "../model/host.js";
import type { Child } from "../process/child.js";
import type { TcpSocket } from "../process/procfs.js";

/** IPv6 has many spellings, and the URL parser picks one. */
function canonical(address: string): string {
  return address.includes(":") ? new URL(`http://[${address.replace(/%.*/, "")}]`).hostname : address;
}

/** Whether one of the sockets is connected to the server. */
async function reaches(sockets: TcpSocket[], { host, port }: { host: string; port: number }): Promise<boolean> {
  const candidates = sockets.filter(({ remotePort }) => remotePort === port);
  if (candidates.length === 0) return false;
  const found = await lookup(withoutBrackets(host), { all: true }).catch(() => []);
  const addresses = found.map(({ address }) => canonical(address));
  const loopbacks = ["127.0.0.1", "[::1]"];
  if (addresses.some((address) => loopbacks.includes(address))) addresses.push(...loopbacks);
  return candidates.some(({ remoteAddress }) => addresses.includes(canonical(remoteAddress)));
}

/** The dependencies to whose real address the service holds a connection now. */
export async function bypassedBy(
  service: Child | undefined,
  instances: ReadonlyMap<string, Instance>,
): Promise<string[]> {
  const servers = [...instances].flatMap(([name, { upstream }]) => (upstream ? { name, upstream } : []));
  if (servers.length === 0) return [];
  const sockets = service?.sockets("connected") ?? [];
  const reached = await Promise.all(servers.map(({ upstream }) => reaches(sockets, upstream)));
  return servers.filter((_, index) => reached[index]).map(({ name }) => name);
}
