import { readlinkSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { attempt } from "../util/attempt.js";
import { type ProcessInfo, readProc, socketInodesOf } from "./procfs.js";
import { tcpSockets } from "./tcp-table.js";

/** The processes of one family that serve a port. */
export interface Servers {
  /** Those that hold the listening socket. */
  listeners: number[];
  /** Those that were forked by one of the listeners to share the work. */
  workers: number[];
  /** Whether they are PM2's, which exit 0 after an uncaught error. */
  hidesErrors: boolean;
}

function hasVariable(pid: number, name: string): boolean {
  return `\0${readProc(`${pid}/environ`)}`.includes(`\0${name}=`);
}

/** Node's cluster keeps the listener in the primary, and marks each worker's environment. */
function isClusterWorker(pid: number): boolean {
  return hasVariable(pid, "NODE_UNIQUE_ID");
}

function programOf(pid: number): string | undefined {
  return attempt(() => readlinkSync(`/proc/${pid}/exe`));
}

/** Between its fork and its exec any subprocess looks like a worker, so one has to look so twice, this far apart. */
const SECOND_LOOK_MS = 20;

export async function serversOf(family: ProcessInfo[], port: number): Promise<Servers> {
  const sockets = tcpSockets("listening", [port]).map(({ inode }) => inode);
  const listens = (pid: number): boolean => !!socketInodesOf(pid)?.some((inode) => sockets.includes(inode));
  const listeners = family.map(({ pid }) => pid).filter(listens);
  const isWorker = ({ pid, parent }: ProcessInfo): boolean =>
    listeners.includes(parent) && programOf(pid) === programOf(parent) && (listens(pid) || isClusterWorker(pid));
  const candidates = family.filter(isWorker);
  if (candidates.length > 0) await sleep(SECOND_LOOK_MS);
  const workers = candidates.filter(isWorker).map(({ pid }) => pid);
  return { listeners, workers, hidesErrors: workers.some((pid) => hasVariable(pid, "pm2_env")) };
}
