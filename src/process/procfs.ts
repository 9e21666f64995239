/**
 * What Linux's /proc tells about processes. Elsewhere the answers are empty or `undefined`. A scan can take many
 * milliseconds, so the main thread asks the `inspector`.
 */
import { closeSync, existsSync, openSync, readdirSync, readlinkSync, readSync } from "node:fs";
import { attempt } from "../util/attempt.js";

export interface ProcessInfo {
  pid: number;
  parent: number;
  group: number;
}

export const HAS_PROCFS = existsSync("/proc/net/tcp");

const page = Buffer.alloc(4096);

/** Reads page by page until `isEnough`. These files have no size, for which `readFileSync` allocates 64 KiB a read. */
export function readProc(path: string, isEnough: (latest: string) => boolean = () => false): string | undefined {
  const descriptor = attempt(() => openSync(`/proc/${path}`, "r"));
  if (descriptor === undefined) return undefined;
  const whole = attempt(() => {
    for (let text = ""; ; ) {
      const latest = page.toString("latin1", 0, readSync(descriptor, page));
      text += latest;
      if (latest === "" || isEnough(latest)) return text;
    }
  });
  closeSync(descriptor);
  return whole;
}

/** The fields of a process's `stat` from the third, its state, on. The name before them may hold anything. */
export function statOf(pid: number): string[] | undefined {
  const stat = readProc(`${pid}/stat`, () => true);
  return stat ? stat.slice(stat.lastIndexOf(")") + 2).split(" ") : undefined;
}

function livingProcesses(): ProcessInfo[] {
  const pids = HAS_PROCFS ? readdirSync("/proc").filter((name) => /^\d+$/.test(name)) : [];
  return pids.map(Number).flatMap((pid) => {
    const [state, parent, group] = statOf(pid) ?? [];
    return state && state !== "Z" ? [{ pid, parent: Number(parent), group: Number(group) }] : [];
  });
}

/** Gives the living members of any process groups, and their descendants in any group, from one scan. */
export function scanFamilies(): (groups: number[]) => ProcessInfo[] {
  const all = livingProcesses();
  return (groups) => {
    const family = new Set(all.filter(({ group }) => groups.includes(group)));
    for (const { pid } of family) {
      for (const child of all.filter(({ parent }) => parent === pid)) family.add(child);
    }
    return [...family];
  };
}

export function familyOf(groups: number[]): ProcessInfo[] {
  return scanFamilies()(groups);
}

/** What the process writes its output to. Its descendants inherit that, wherever they go. */
export function outputOf(pid: number): string | undefined {
  return attempt(() => readlinkSync(`/proc/${pid}/fd/1`));
}

/** The processes whose `outputOf` is `output`. */
export function writersTo(output: string): ProcessInfo[] {
  return livingProcesses().filter(({ pid }) => outputOf(pid) === output);
}

/** The inodes of the sockets that the process holds, or `undefined` where we may not look. */
export function socketInodesOf(pid: number): string[] | undefined {
  const descriptors = attempt(() => readdirSync(`/proc/${pid}/fd`)) ?? (existsSync(`/proc/${pid}`) ? undefined : []);
  const links = descriptors?.map((descriptor) => attempt(() => readlinkSync(`/proc/${pid}/fd/${descriptor}`)));
  if (!links || (links.length > 0 && links.every((link) => link === undefined))) return undefined;
  return links.flatMap((link) => /^socket:\[(\d+)\]$/.exec(link ?? "")?.[1] ?? []);
}

/** Whether no thread of these processes runs, or is waiting for a processor or a disk. */
export function areAsleep(pids: number[]): boolean {
  const isAwake = (pid: number, thread: string): boolean =>
    /\) [RD] [^)]*$/.test(readProc(`${pid}/task/${thread}/stat`, () => true) ?? "");
  return !pids.some((pid) => attempt(() => readdirSync(`/proc/${pid}/task`))?.some((thread) => isAwake(pid, thread)));
}
