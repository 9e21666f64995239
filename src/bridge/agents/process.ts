import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { causeOf, Problem } from "../problem.js";

export interface Job {
  path: string;
  args: string[];
  stdin: string;
  env?: Record<string, string>;
  /** Ends the process group at once. */
  signal: AbortSignal;
  /** Each returns true once it has heard enough. The program then has a moment to leave by itself. */
  onStdout(text: string): boolean;
  onStderr(text: string): boolean;
}

export interface Exit {
  code: number | null;
  signal: string | null;
}

/** Time for a program that has answered to save its own state, and for its pipes to empty. */
const GRACE_MS = 500;
/** Its stdin closes when the bridge dies, even by SIGKILL, which no handler of ours would see. */
const WATCHDOG = 'read -r line; kill -s KILL -- "-$1"; command -p rm -rf -- "$2"';

/** Runs a program in an empty folder and a process group of its own. When this settles, both are gone. */
export async function runProcess(job: Job): Promise<Exit> {
  const folder = await mkdtemp(join(tmpdir(), "firedrill-agent-")).catch((error) => {
    throw new Problem("state_unwritable", `No folder could be made for the agent (${causeOf(error)}).`);
  });
  try {
    job.signal.throwIfAborted();
    return await supervise(job, folder);
  } finally {
    // A folder that cannot be removed is no reason to lose the draft.
    await rm(folder, { recursive: true, force: true }).catch(() => {});
  }
}

async function supervise(job: Job, folder: string): Promise<Exit> {
  // The agent must not see our token, and firedrill's stop hook must not run when it ends.
  const { BRIDGE_TOKEN: _, ...inherited } = process.env;
  const env = { ...inherited, ...job.env, PWD: folder, FIREDRILL_HOOK: "off" };
  const child = spawn(job.path, job.args, { cwd: folder, env, detached: true });
  if (child.pid === undefined) throw (await once(child, "error"))[0];
  const watchdog = spawn("/bin/sh", ["-c", WATCHDOG, "firedrill-watchdog", String(child.pid), folder], {
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  // Without its watchdog the agent could outlive us, so it may not run.
  watchdog.on("error", () => killGroup(child));

  let grace: NodeJS.Timeout | undefined;
  const end = (): void => {
    killGroup(child);
    // Something that left the group may still hold the pipes. The immediate lets what is in them be read first.
    setImmediate(() => {
      child.stdout.destroy();
      child.stderr.destroy();
    });
  };
  const endSoon = (): void => {
    grace ??= setTimeout(end, GRACE_MS);
  };
  job.signal.addEventListener("abort", end);
  child.on("exit", endSoon);
  child.stdout.setEncoding("utf8").on("data", (text: string) => job.onStdout(text) && endSoon());
  child.stderr.setEncoding("utf8").on("data", (text: string) => job.onStderr(text) && endSoon());
  // A program may exit without reading; its exit tells the story better than EPIPE does.
  child.stdin.on("error", () => {}).end(job.stdin);
  try {
    const [code, signal] = await once(child, "close");
    return { code, signal };
  } finally {
    clearTimeout(grace);
    job.signal.removeEventListener("abort", end);
    killGroup(child);
    watchdog.kill("SIGKILL");
  }
}

function killGroup({ pid }: ChildProcess): void {
  try {
    if (pid) process.kill(-pid, "SIGKILL");
  } catch {
    // Everything in it has gone already.
  }
}
