import { spawn } from "node:child_process";
import type { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { Log } from "./log.js";
import {
  familyOf,
  HAS_PROCFS,
  outputOf,
  type ProcessInfo,
  type SocketState,
  socketsOf,
  type TcpSocket,
  writersTo,
} from "./procfs.js";
import { reapOnExit, tempRoot } from "./reaper.js";

export interface ChildOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  uid?: number;
  gid?: number;
  /** Where its output goes; a log of its own by default. */
  log?: Log;
  /** The polite way to stop it; SIGTERM by default. */
  stopSignal?: NodeJS.Signals;
}

export interface Exit {
  code: number | null;
  /** `exited with code 1`, `was ended by SIGSEGV`. */
  description: string;
}

/** A shell command, or a program and its arguments. */
export type Command = string | [program: string, ...args: string[]];

function signalGroup(group: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-group, signal);
  } catch {
    return false;
  }
}

/** A process in a group of its own, which cannot outlive us. */
export class Child {
  readonly log: Log;
  /** Settles once the process has ended and its output has been read. Never rejects. */
  readonly exited: Promise<Exit>;
  /** Set as soon as the process has ended. */
  exit: Exit | undefined;
  /** Its own group and those that its descendants made, each with the call that tells the reaper it is gone. */
  readonly #groups = new Map<number, () => void>();
  readonly #stopSignal: NodeJS.Signals;
  readonly #pipes: Readable[];
  readonly #output: string | undefined;

  constructor(command: Command, { log = new Log(), stopSignal = "SIGTERM", ...options }: ChildOptions) {
    this.log = log;
    this.#stopSignal = stopSignal;
    tempRoot(); // The reaper must be up before there is anything to reap.
    const [program, ...args] = typeof command === "string" ? ["/bin/sh", "-c", command] : command;
    const child = spawn(program, args, { ...options, detached: true, stdio: ["pipe", "pipe", "pipe"] });
    if (child.pid !== undefined) this.#adopt(child.pid);
    this.#pipes = [child.stdout, child.stderr];
    for (const pipe of this.#pipes) log.follow(pipe);
    // If the command has already sent its output elsewhere, that may be a place which strangers write to as well.
    const output = child.pid === undefined ? undefined : outputOf(child.pid);
    this.#output = output?.startsWith("socket:") ? output : undefined;
    child.stdin.on("error", () => {}).end();

    this.exited = new Promise((resolve) => {
      child.once("error", (error) => {
        this.exit = { code: null, description: `could not be run (${error.message})` };
        resolve(this.exit);
      });
      child.once("exit", (code, signal) => {
        const exit = { code, description: signal ? `was ended by ${signal}` : `exited with code ${code}` };
        this.exit = exit;
        child.once("close", () => resolve(exit));
        // A descendant may keep the output open for ever.
        const timer = setTimeout(() => resolve(exit), 100);
        child.once("close", () => clearTimeout(timer));
      });
    });
  }

  /** The TCP sockets of the process and its descendants, where the system shows them. */
  sockets(state: SocketState): TcpSocket[] | undefined {
    return socketsOf(this.#family(), state);
  }

  /** Asks the whole family to stop, and kills what is left of it after `graceMs`. */
  async stop(graceMs = 1000): Promise<void> {
    this.#family();
    await this.#endGroups(graceMs);
    await this.exited;
    // A daemon has left both the group and the family, and is known by still holding our pipe.
    if (this.#output && !this.#pipes.every(({ closed }) => closed)) {
      for (const { group } of writersTo(this.#output)) this.#adopt(group);
      await this.#endGroups(graceMs);
    }
    for (const pipe of this.#pipes) pipe.destroy();
  }

  async #endGroups(graceMs: number): Promise<void> {
    for (const [signal, waitMs] of [
      [this.#stopSignal, graceMs],
      ["SIGKILL", 5000],
    ] as const) {
      for (const group of this.#groups.keys()) signalGroup(group, signal);
      const deadline = performance.now() + waitMs;
      for (let pause = 8; this.#alive() && performance.now() < deadline; pause = Math.min(pause * 2, 50)) {
        await sleep(pause);
      }
    }
    for (const withdraw of this.#groups.values()) withdraw();
    this.#groups.clear();
  }

  #adopt(group: number): void {
    if (!this.#groups.has(group)) this.#groups.set(group, reapOnExit(group, this.#stopSignal));
  }

  #family(): ProcessInfo[] {
    const family = familyOf([...this.#groups.keys()]);
    for (const { group } of family) this.#adopt(group);
    return family;
  }

  #alive(): boolean {
    if (!this.exit) return true;
    const answering = [...this.#groups.keys()].filter((group) => signalGroup(group, 0));
    // A zombie answers a signal too, and in a container nothing may ever collect it.
    return answering.length > 0 && (!HAS_PROCFS || familyOf(answering).length > 0);
  }
}

export interface Outcome extends Exit {
  log: string[];
}

/** Runs a command to its end, or for `timeoutMs`, and ends whatever it leaves running. */
export async function runToEnd(
  command: Command,
  { timeoutMs, signal, ...options }: ChildOptions & { timeoutMs: number; signal?: AbortSignal },
): Promise<Outcome> {
  const child = new Child(command, options);
  const done = new AbortController();
  const late: Exit = { code: null, description: `did not finish in ${timeoutMs / 1000}s` };
  try {
    const timeout = sleep(timeoutMs, late, { signal: signal ? AbortSignal.any([signal, done.signal]) : done.signal });
    return { ...(await Promise.race([child.exited, timeout])), log: child.log.tail() };
  } finally {
    done.abort();
    await child.stop();
  }
}
