/** The flags of the commands that start the service. */

import type { Command } from "commander";
import { readCount } from "./flag-values.js";
import { CONFIG_FLAG } from "./flags.js";
import { addOutputOptions, type OutputFlags } from "./output.js";

export interface RunFlags extends OutputFlags {
  config?: string;
  strict?: boolean;
  jobs?: number;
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
