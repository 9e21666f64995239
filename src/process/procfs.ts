/** What Linux's /proc tells about processes and sockets. Elsewhere the answers are empty or `undefined`. */
import { closeSync, existsSync, openSync, readdirSync, readlinkSync, readSync } from "node:fs";

export interface ProcessInfo {
  pid: number;
  parent: number;
  group: number;
}

export interface TcpSocket {
  localPort: number;
  /** IPv4 in dotted form, also where it is mapped into IPv6; IPv6 as eight groups. */
  remoteAddress: string;
  remotePort: number;
}

export const HAS_PROCFS = existsSync("/proc/net/tcp");

/** Processes come and go while we read. */
function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

const page = Buffer.alloc(4096);

/** Reads page by page until `isEnough`. These files have no size, for which `readFileSync` allocates 64 KiB a read. */
function readUntil(path: string, isEnough: (latest: string) => boolean): string {
  const descriptor = openSync(path, "r");
  try {
    for (let text = ""; ; ) {
      const latest = page.toString("latin1", 0, readSync(descriptor, page));
      text += latest;
      if (latest === "" || isEnough(latest)) return text;
    }
  } finally {
    closeSync(descriptor);
  }
}

function livingProcesses(): ProcessInfo[] {
  const pids = HAS_PROCFS ? readdirSync("/proc").filter((name) => /^\d+$/.test(name)) : [];
  return pids.flatMap((pid) => {
    const stat = attempt(() => readUntil(`/proc/${pid}/stat`, () => true));
    const [state, parent, group] = stat?.slice(stat.lastIndexOf(")") + 2).split(" ", 3) ?? [];
    return state && state !== "Z" ? [{ pid: Number(pid), parent: Number(parent), group: Number(group) }] : [];
  });
}

/** The living members of the process groups, and their descendants in any group. */
export function familyOf(groups: number[]): ProcessInfo[] {
  const all = livingProcesses();
  const family = new Set(all.filter(({ group }) => groups.includes(group)));
  for (const { pid } of family) {
    for (const child of all.filter(({ parent }) => parent === pid)) family.add(child);
  }
  return [...family];
}

/** What the process writes its output to. Its descendants inherit that, wherever they go. */
export function outputOf(pid: number): string | undefined {
  return attempt(() => readlinkSync(`/proc/${pid}/fd/1`));
}

/** The processes whose `outputOf` is `output`. */
export function writersTo(output: string): ProcessInfo[] {
  return livingProcesses().filter(({ pid }) => outputOf(pid) === output);
}

/** The tables spell an address in hex, as little-endian words of 32 bits. */
function readAddress(hex: string): string {
  const bytes = Buffer.from(hex, "hex").swap32();
  const full = bytes.toString("hex");
  if (bytes.length === 4 || full.startsWith(`${"0".repeat(20)}ffff`)) return bytes.subarray(-4).join(".");
  return full.replace(/.{4}(?!$)/g, "$&:");
}

/** The kernel's numbers for TCP states, as the tables spell them. */
const STATES = { listening: "0A", connected: "01" };

export type SocketState = keyof typeof STATES;

/** Listeners come first in a table, and on a busy machine the thousands of rows after them are not worth reading. */
function readTable(path: string, state: SocketState): string {
  return readUntil(path, (latest) => state === "listening" && /:\w{4} (?!0A)\w\w /.test(latest));
}

/** The links of the processes' open files, or `undefined` where we may not look. */
function openFiles(processes: ProcessInfo[]): Set<string | undefined> | undefined {
  const held = new Set<string | undefined>();
  for (const { pid } of processes) {
    const descriptors = attempt(() => readdirSync(`/proc/${pid}/fd`)) ?? (existsSync(`/proc/${pid}`) ? undefined : []);
    const links = descriptors?.map((descriptor) => attempt(() => readlinkSync(`/proc/${pid}/fd/${descriptor}`)));
    if (!links || (links.length > 0 && links.every((link) => link === undefined))) return undefined;
    for (const link of links) held.add(link);
  }
  return held;
}

/** The TCP sockets that the processes hold, or `undefined` where we may not look. */
export function socketsOf(processes: ProcessInfo[], state: SocketState): TcpSocket[] | undefined {
  const held = HAS_PROCFS ? openFiles(processes) : undefined;
  if (!held) return undefined;
  // A row has the local address and port, the remote ones, the state, five other columns and the inode.
  const row = new RegExp(String.raw`:(\w{4}) (\w+):(\w{4}) ${STATES[state]}(?: +\S+){5} +(\d+) `, "g");
  return ["tcp", "tcp6"]
    .flatMap((table) => [...(attempt(() => readTable(`/proc/net/${table}`, state)) ?? "").matchAll(row)])
    .filter(([, , , , inode]) => held.has(`socket:[${inode}]`))
    .map(([, localPort = "", remoteAddress = "", remotePort = ""]) => ({
      localPort: Number.parseInt(localPort, 16),
      remoteAddress: readAddress(remoteAddress),
      remotePort: Number.parseInt(remotePort, 16),
    }));
}
