/** What `capture` and `import` share: where the drill goes, and recording it. */

import type { Command } from "commander";
import type { Written } from "../author/write.js";
import type { Project } from "../model/config.js";
import { printable } from "../report/printable.js";
import { plural } from "../util/text.js";
import { CONFIG_FLAG, JSON_FLAG } from "./flags.js";
import { emit } from "./output.js";
import { runAndReport } from "./run-and-report.js";
import type { RunFlags } from "./run-flags.js";

export interface AuthoringFlags extends RunFlags {
  out?: string;
  name?: string;
  record: boolean;
}

export function addAuthoringOptions(command: Command, stem: string): Command {
  return command
    .option(
      "-o, --out <file>",
      `the drill to write, which must be new (default: ${stem}.drill.yaml, numbered if need be)`,
    )
    .option("--name <name>", "the name of the scenario")
    .option("--no-record", "write the steps, and leave recording them for later")
    .option(...CONFIG_FLAG)
    .option(...JSON_FLAG);
}

/** Records the new drill unless `--no-record` is given, and prints the result. */
export async function recordAndReport(project: Project, written: Written, flags: AuthoringFlags): Promise<void> {
  const { leaveUnrecorded, recordWritten } = await import("../author/record-written.js");
  const say = (line: string): boolean => process.stdout.write(`${printable(line)}\n`);
  if (!flags.json) say(`Wrote ${plural(written.requests, "request")} to ${written.file}.`);
  if (flags.record) return runAndReport(flags, (hooks) => recordWritten(project, written, hooks));

  const report = leaveUnrecorded(written);
  if (flags.json) await emit(report, flags);
  else for (const { message } of report.notes) say(message);
}
