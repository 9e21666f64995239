/** What Linux's /proc tells about processes and sockets. Elsewhere the answers are empty or `undefined`. */
import { existsSync, readdirSync, readFileSync, readlinkSync } from "node:fs";

export interface ProcessInfo {
  pid: number;
  parent: number;
  group: number;
}

export interface TcpSocket {
  inode: string;
  state: "listening" | "connected" | "other";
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

function livingProcesses(): ProcessInfo[] {
  const pids = HAS_PROCFS ? readdirSync("/proc").filter((name) => /^\d+$/.test(name)) : [];
  return pids.flatMap((pid) => {
    const stat = attempt(() => readFileSync(`/proc/${pid}/stat`, "latin1"));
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

function readAddress(hex: string): string {
  const bytes = Buffer.from(hex, "hex").swap32();
  const full = bytes.toString("hex");
  if (bytes.length === 4 || full.startsWith(`${"0".repeat(20)}ffff`)) return bytes.subarray(-4).join(".");
  return full.replace(/.{4}(?!$)/g, "$&:");
}

function readSocket(line: string): TcpSocket[] {
  const [, local = "", remote = "", state, , , , , , inode] = line.trim().split(/\s+/);
  if (!inode || inode === "0") return [];
  const [remoteAddress = "", remotePort = ""] = remote.split(":");
  return [
    {
      inode,
      state: state === "0A" ? "listening" : state === "01" ? "connected" : "other",
      localPort: Number.parseInt(local.slice(-4), 16),
      remoteAddress: readAddress(remoteAddress),
      remotePort: Number.parseInt(remotePort, 16),
    },
  ];
}

/** The TCP sockets that the processes hold, or `undefined` where we may not look. */
export function socketsOf(processes: ProcessInfo[]): TcpSocket[] | undefined {
  if (!HAS_PROCFS) return undefined;
  const held = new Set<string | undefined>();
  for (const { pid } of processes) {
    const descriptors = attempt(() => readdirSync(`/proc/${pid}/fd`)) ?? (existsSync(`/proc/${pid}`) ? undefined : []);
    const links = descriptors?.map((descriptor) => attempt(() => readlinkSync(`/proc/${pid}/fd/${descriptor}`)));
    if (!links || (links.length > 0 && links.every((link) => link === undefined))) return undefined;
    for (const link of links) held.add(link);
  }
  return ["tcp", "tcp6"]
    .flatMap((table) => attempt(() => readFileSync(`/proc/net/${table}`, "latin1").split("\n").slice(1)) ?? [])
    .flatMap(readSocket)
    .filter(({ inode }) => held.has(`socket:[${inode}]`));
}
