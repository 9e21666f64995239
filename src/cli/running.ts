/** What the commands that start the service share: flags, progress, Ctrl-C and output. */

import { dirname } from "node:path";
import { type Command, InvalidArgumentError } from "commander";
import { EXIT } from "../core/errors.js";
import type { Report } from "../model/report.js";
import { findConfig } from "../project/discover.js";
import type { RunOptions, VerifyOptions } from "../run/options.js";
import { CONFIG_FLAG } from "./flags.js";
import { addOutputOptions, emit, type OutputFlags } from "./output.js";
import { showProgress } from "./progress.js";

export interface RunFlags extends OutputFlags {
  config?: string;
  strict?: boolean;
  jobs?: number;
}

function readCount(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("It must be a whole number, 1 or more.");
  return Number(text);
}

export function readShard(text: string): VerifyOptions["shard"] {
  const [, index, count] = /^(\d+)\/(\d+)$/.exec(text) ?? [];
  if (!index || !count) throw new InvalidArgumentError("Write it as 1/3.");
  return { index: Number(index), count: Number(count) };
}

/** Reads `a,b`, and adds to what the flag was given before. */
export function readList(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(",").map((item) => item.trim())].filter(Boolean);
}

/** Adds the flags of `RunFlags`. */
export function addRunOptions(command: Command): Command {
  command
    .option(...CONFIG_FLAG)
    .option("--strict", "make warnings fail")
    .option("--jobs <n>", "how many worlds may run at once", readCount);
  return addOutputOptions(command);
}

/** Adds what says which drills to run. */
export function addFilterOptions(command: Command): Command {
  return command
    .argument("[paths...]", "drill files or folders (default: all)")
    .option("--grep <pattern>", "only scenarios whose name matches");
}

/** Adds what says which drills to run, and against what. */
export function addSelectionOptions(command: Command): Command {
  return addFilterOptions(command)
    .option("--url <url>", "use a service that is already running; scenarios with faults are skipped")
    .option("--remote", "allow a --url that is not on this machine");
}

export const ENDING_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];

/** The first signal ends the run in good order. The second does not wait, and leaves the cleaning to the reaper. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const name of ENDING_SIGNALS) {
    process.on(name, () => (controller.signal.aborted ? process.exit(EXIT.interrupted) : controller.abort()));
  }
  return controller.signal;
}

function rootOf({ config }: RunFlags): string | undefined {
  try {
    return dirname(findConfig(process.cwd(), config));
  } catch {
    return undefined;
  }
}

/** Makes the call with live progress, prints its report, and sets the exit code. */
export async function runAndReport(flags: RunFlags, call: (hooks: RunOptions) => Promise<Report>): Promise<void> {
  const progress = showProgress(process.stderr);
  const report = await call({ signal: interruption(), onProgress: progress.update }).finally(progress.stop);
  process.exitCode = await emit(report, flags, { root: rootOf(flags) });
}
