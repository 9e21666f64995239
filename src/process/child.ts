import { spawn } from "node:child_process";
import type { Socket } from "node:net";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { ProcessGroups } from "./groups.js";
import { inspector } from "./inspector.js";
import { Log } from "./log.js";
import { outputOf, type ProcessInfo } from "./procfs.js";
import { tempRoot } from "./reaper.js";
import type { SocketState, TcpSocket } from "./tcp-table.js";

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

/** A descendant may keep the output open for ever, so after an exit it is read only until it pauses this long. */
const QUIET_MS = 100;
const MOST_QUIET_ROUNDS = 10;

/** A process in a group of its own, which cannot outlive us. */
export class Child {
  readonly log: Log;
  /** Also the id of its group. Unset if it could not be run. */
  readonly pid: number | undefined;
  /** Settles once the process has ended and its output has been read. Never rejects. */
  readonly exited: Promise<Exit>;
  /** Set as soon as the process has ended. */
  exit: Exit | undefined;
  /** Its own group, and those that its descendants made. */
  readonly #groups: ProcessGroups;
  readonly #pipes: Socket[];
  readonly #output: string | undefined;

  constructor(command: Command, { log = new Log(), stopSignal = "SIGTERM", ...options }: ChildOptions) {
    this.log = log;
    this.#groups = new ProcessGroups(stopSignal);
    tempRoot(); // The reaper must be up before there is anything to reap.
    const [program, ...args] = typeof command === "string" ? ["/bin/sh", "-c", command] : command;
    const child = spawn(program, args, { ...options, detached: true, stdio: ["pipe", "pipe", "pipe"] });
    this.pid = child.pid;
    if (child.pid !== undefined) this.#groups.add(child.pid);
    this.#pipes = [child.stdout, child.stderr] as Socket[];
    for (const pipe of this.#pipes) log.follow(pipe);
    // If the command has already sent its output elsewhere, that may be a place which strangers write to as well.
    const output = child.pid === undefined ? undefined : outputOf(child.pid);
    this.#output = output?.startsWith("socket:") ? output : undefined;
    child.stdin.on("error", () => {}).end();
    inspector(); // Its thread starts while the program does.

    this.exited = new Promise((resolve) => {
      child.once("error", (error) => {
        this.exit = { code: null, description: `could not be run (${error.message})` };
        resolve(this.exit);
      });
      child.once("exit", (code, signal) => {
        const exit = { code, description: signal ? `was ended by ${signal}` : `exited with code ${code}` };
        this.exit = exit;
        child.once("close", () => resolve(exit));
        void this.#outputPaused().then(() => resolve(exit));
      });
    });
  }

  /** The TCP sockets of the process and its descendants, where the system shows them. */
  async sockets(state: SocketState): Promise<TcpSocket[] | undefined> {
    return inspector().call("socketsOf", await this.family(), state);
  }

  /** The process and its descendants, where the system shows them. Each one that is found is ended with it. */
  async family(): Promise<ProcessInfo[]> {
    const family = await inspector().call("familyOf", this.#groups.ids());
    for (const { group } of family) this.#groups.add(group);
    return family;
  }

  /** Asks the whole family to stop, and kills what is left of it after `graceMs`. */
  async stop(graceMs = 1000): Promise<void> {
    await this.family();
    await this.#endGroups(graceMs);
    await this.exited;
    // A daemon has left both the group and the family, and is known by still holding our pipe.
    if (this.#output && !this.#pipes.every(({ closed }) => closed)) {
      for (const { group } of await inspector().call("writersTo", this.#output)) this.#groups.add(group);
      await this.#endGroups(graceMs);
    }
    for (const pipe of this.#pipes) pipe.destroy();
  }

  #endGroups(graceMs: number): Promise<void> {
    return this.#groups.end(graceMs, () => !this.exit);
  }

  async #outputPaused(): Promise<void> {
    const bytesRead = (): number => this.#pipes.reduce((sum, pipe) => sum + pipe.bytesRead, 0);
    for (let round = 0; round < MOST_QUIET_ROUNDS; round++) {
      const before = bytesRead();
      await sleep(QUIET_MS, undefined, { ref: false });
      // On a busy loop a timer fires before the pipes are read, so it alone does not show that they were quiet.
      await nextTurn();
      if (bytesRead() === before) return;
    }
  }
}

export interface Outcome extends Exit {
  log: string[];
}

export interface Patience {
  timeoutMs: number;
  signal?: AbortSignal;
}

/** Waits for the child to end, or for `timeoutMs`, and ends whatever it leaves running. */
export async function awaitEnd(child: Child, { timeoutMs, signal }: Patience): Promise<Outcome> {
  const done = new AbortController();
  const late: Exit = { code: null, description: `did not finish in ${timeoutMs / 1000}s` };
  const timeout = sleep(timeoutMs, late, { signal: signal ? AbortSignal.any([signal, done.signal]) : done.signal });
  const exit = await Promise.race([child.exited, timeout]).finally(() => {
    done.abort();
    return child.stop();
  });
  return { ...exit, log: child.log.tail() };
}

export function runToEnd(
  command: Command,
  { timeoutMs, signal, ...options }: ChildOptions & Patience,
): Promise<Outcome> {
  return awaitEnd(new Child(command, options), { timeoutMs, signal });
}
