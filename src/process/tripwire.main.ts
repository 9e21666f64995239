/** Watches the machine's sockets for connections to a few addresses, and finds out whose they are. */
import { setTimeout as sleep } from "node:timers/promises";
import { attempt } from "../util/attempt.js";
import { type Address, canonicalIp, ipsOf } from "./addresses.js";
import { scanFamilies, socketInodesOf } from "./procfs.js";
import { connectionsOpened, type TcpSocket, tcpSockets } from "./tcp-table.js";
import { serve } from "./thread.js";

/** By the position of the address: how many connections to it have been seen that were not known to be ours. */
export interface Tally {
  /** Held by some other process. */
  strangers: number[];
  /** Closed again before their owner could be seen. */
  untraced: number[];
}

/** The share of a core that watching may take is one in this many: while a command runs, and while only services do. */
const THRIFT = { brisk: 2, calm: 8 };

/** A process that is held up as it closes a socket has lost the descriptor, while the socket is still listed. */
const DOUBT_MS = 200;

const targets: { ips: string[]; port: number }[] = [];
const tally: Tally = { strangers: [], untraced: [] };
/** Our process groups, each with whether it is a brief command. */
const groups = new Map<number, boolean>();
/** The connections that are accounted for, by their client's port and by their socket. */
const known = new Set<string>();
/** Sockets that none of our processes held at the last look. One of ours may only just have started or closed it. */
let doubtful = new Map<string, { target: number; since: number }>();
/** How many children are being launched. Until its group is known, a child's connection would pass for a stranger's. */
let launching = 0;
let report: (caught: { target: number; group: number }) => void = () => {};

function targetAt(ip: string, port: number): number {
  return targets.findIndex((target) => target.port === port && target.ips.includes(canonicalIp(ip)));
}

/** On loopback, what is left of a closed connection may be the server's end alone. */
function clientEnd(socket: TcpSocket): { target: number; key: string; inode: string }[] {
  const { localAddress, localPort, remoteAddress, remotePort, inode } = socket;
  const outgoing = targetAt(remoteAddress, remotePort);
  if (outgoing >= 0) return [{ target: outgoing, key: `${outgoing} ${localPort}`, inode }];
  const incoming = canonicalIp(remoteAddress) === "127.0.0.1" ? targetAt(localAddress, localPort) : -1;
  return incoming >= 0 ? [{ target: incoming, key: `${incoming} ${remotePort}`, inode: "0" }] : [];
}

function connections(): ReturnType<typeof clientEnd> {
  return tcpSockets(
    "not listening",
    targets.map(({ port }) => port),
  ).flatMap(clientEnd);
}

/** By inode, the sockets of our processes. */
function ourSockets(): Map<string, { pid: number; group: number }> {
  const familyOf = scanFamilies();
  const members = [...groups.keys()].flatMap((group) => familyOf([group]).map(({ pid }) => ({ pid, group })));
  return new Map(members.flatMap((member) => (socketInodesOf(member.pid) ?? []).map((inode) => [inode, member])));
}

function count(kind: keyof Tally, target: number): void {
  tally[kind][target] = (tally[kind][target] ?? 0) + 1;
}

function look(): void {
  const began = performance.now();
  const all = connections();
  const live = all.filter(({ inode }) => inode !== "0" && !known.has(inode));
  const ours = live.length > 0 ? ourSockets() : undefined;
  const doubted = doubtful;
  doubtful = new Map();
  for (const { target, key, inode } of live) {
    const owner = ours?.get(inode);
    const since = doubted.get(inode)?.since ?? performance.now();
    known.add(key);
    if (owner) {
      // The sooner it ends, the less it writes.
      attempt(() => process.kill(owner.pid, "SIGKILL"));
      report({ target, group: owner.group });
    } else if (began - since >= DOUBT_MS && launching === 0) {
      known.add(inode);
      count("strangers", target);
    } else doubtful.set(inode, { target, since });
    doubted.delete(inode);
  }
  for (const { target } of doubted.values()) count("untraced", target);
  for (const { target, key } of all) {
    if (!known.has(key)) count("untraced", target);
    known.add(key);
  }
}

async function keepLooking(): Promise<void> {
  for (let opened: string | undefined; ; ) {
    const [began, before] = [performance.now(), opened];
    opened = connectionsOpened();
    if (opened !== before || doubtful.size > 0) look();
    const thrift = [...groups.values()].includes(true) ? THRIFT.brisk : THRIFT.calm;
    await sleep(Math.max(thrift / 2, (thrift - 1) * (performance.now() - began)));
  }
}

const watching = {
  /** The connections that exist by now are nobody's concern. */
  async begin(addresses: Address[]): Promise<void> {
    targets.push(...(await Promise.all(addresses.map(async ({ host, port }) => ({ ips: await ipsOf(host), port })))));
    for (const { key, inode } of connections()) known.add(key).add(inode);
    void keepLooking();
  },
  launching: (change: 1 | -1): number => (launching += change),
  follow: (group: number, isBrief: boolean): void => void groups.set(group, isBrief),
  forget: (group: number): void => void groups.delete(group),
  /** Settles when a process that is followed holds a connection to one of the addresses. */
  caught: () =>
    new Promise<{ target: number; group: number }>((resolve) => {
      report = resolve;
    }),
  async tally(): Promise<Tally> {
    look();
    if (doubtful.size > 0) await sleep(DOUBT_MS + 1).then(look);
    return tally;
  },
};

export type Watching = typeof watching;

serve(watching);
