import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Server } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

const START_MS = 60_000;

/** Has the server listen on a free port of loopback, and gives that port. */
export async function listen(server: Server): Promise<number> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}

export async function freePort(): Promise<number> {
  const server = createServer();
  const port = await listen(server);
  await once(server.close(), "close");
  return port;
}

/** Whether `condition` came true in time. */
export async function eventually(condition: () => unknown, ms = 5000): Promise<boolean> {
  for (const end = Date.now() + ms; Date.now() < end; await sleep(25)) if (await condition()) return true;
  return false;
}

async function accepts(port: number): Promise<boolean> {
  const socket = connect(port, "127.0.0.1");
  return once(socket, "connect")
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

/** A shell command, in a process group of its own. */
export class Program {
  output = "";
  hasExited = false;
  /** Its exit code, or the signal that ended it. */
  readonly exit: Promise<number | string>;
  readonly #child: ChildProcess;

  constructor(command: string, options: SpawnOptions) {
    this.#child = spawn(`exec ${command}`, { ...options, shell: true, detached: true });
    for (const stream of [this.#child.stdout, this.#child.stderr]) {
      stream?.on("data", (text) => {
        this.output += text;
      });
    }
    this.exit = once(this.#child, "exit").then(([code, signal]) => {
      this.hasExited = true;
      return code ?? signal;
    });
  }

  async listensOn(port: number): Promise<void> {
    const isDone = await eventually(async () => this.hasExited || (await accepts(port)), START_MS);
    if (!isDone || this.hasExited) throw new Error(`Nothing listens on port ${port}:\n${this.output}`);
  }

  /** To the first process alone, as an orchestrator would. */
  signal(name: NodeJS.Signals): void {
    this.#child.kill(name);
  }

  async kill(): Promise<void> {
    if (!this.hasExited && this.#child.pid) process.kill(-this.#child.pid, "SIGKILL");
    await this.exit;
  }
}
