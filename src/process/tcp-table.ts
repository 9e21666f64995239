/** The machine's TCP sockets, as Linux lists them in /proc/net. */
import { HAS_PROCFS, type ProcessInfo, readProc, socketInodesOf } from "./procfs.js";

export interface TcpSocket {
  /** IPv4 in dotted form, also where it is mapped into IPv6; IPv6 as eight groups. */
  localAddress: string;
  localPort: number;
  remoteAddress: string;
  remotePort: number;
  /** "0" once no process holds it: a closed connection stays in the table for about a minute. */
  inode: string;
}

/** The tables spell an address in hex, as little-endian words of 32 bits. */
function readAddress(hex: string): string {
  const bytes = Buffer.from(hex, "hex").swap32();
  const full = bytes.toString("hex");
  if (bytes.length === 4 || full.startsWith(`${"0".repeat(20)}ffff`)) return bytes.subarray(-4).join(".");
  return full.replace(/.{4}(?!$)/g, "$&:");
}

const spell = (port: number): string => port.toString(16).toUpperCase().padStart(4, "0");

/** The kernel's numbers for TCP states, as patterns for the way that the tables spell them. */
const STATES = { listening: "0A", connected: "01", "not listening": "0[^A]" };

export type SocketState = keyof typeof STATES;

/** Listeners come first in a table, and on a busy machine the thousands of rows after them are not worth reading. */
function readTable(name: string, state: SocketState): string {
  return readProc(`net/${name}`, (latest) => state === "listening" && /:\w{4} (?!0A)\w\w /.test(latest)) ?? "";
}

/** The sockets in one state; with `ports`, only those that have one of them at either end. */
export function tcpSockets(state: SocketState, ports?: number[]): TcpSocket[] {
  const spelled = ports?.map(spell);
  // A row has the local address and port, the remote ones, the state, five other columns and the inode.
  const row = new RegExp(String.raw` (\w+):(\w{4}) (\w+):(\w{4}) ${STATES[state]}(?: +\S+){5} +(\d+) `, "g");
  return ["tcp", "tcp6"]
    .flatMap((table) => [...readTable(table, state).matchAll(row)])
    .filter(([, , local = "", , remote = ""]) => !spelled || spelled.includes(local) || spelled.includes(remote))
    .map(([, localAddress = "", localPort = "", remoteAddress = "", remotePort = "", inode = ""]) => ({
      localAddress: readAddress(localAddress),
      localPort: Number.parseInt(localPort, 16),
      remoteAddress: readAddress(remoteAddress),
      remotePort: Number.parseInt(remotePort, 16),
      inode,
    }));
}

/** The TCP sockets that the processes hold, or `undefined` where we may not look. */
export function socketsOf(processes: ProcessInfo[], state: SocketState): TcpSocket[] | undefined {
  const inodes = processes.map(({ pid }) => socketInodesOf(pid));
  if (!HAS_PROCFS || inodes.includes(undefined)) return undefined;
  const held = new Set(inodes.flat());
  return tcpSockets(state).filter(({ inode }) => held.has(inode));
}

/** Whether something has reached the port that its server has yet to accept or to read. */
export function hasUnread(port: number): boolean {
  // After the state come the bytes to be sent and those to be read. For a listener, the latter are connections.
  const row = new RegExp(String.raw`: \w+:${spell(port)} \w+:\w{4} (0A|01) \w+:0*[1-9A-F]`);
  return ["tcp", "tcp6"].some((table) => row.test(readTable(table, "connected")));
}

/** How many connections the machine has opened. It is far cheaper to read than the tables. */
export function connectionsOpened(): string | undefined {
  return /^Tcp:(?: -?\d+){4} (\d+)/m.exec(readProc("net/snmp") ?? "")?.[1];
}
