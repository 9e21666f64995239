import type { Command } from "commander";
import { type RecordOptions, record } from "../index.js";
import { runAndReport } from "./run-and-report.js";
import { addRunOptions, addSelectionOptions, type RunFlags } from "./run-flags.js";

export function register(program: Command): void {
  const command = addSelectionOptions(program.command("record")).description(
    "run drills twice from fresh, and write what was observed into them",
  );
  addRunOptions(command).action((paths: string[], flags: RunFlags & RecordOptions) =>
    runAndReport(flags, (hooks) => record({ ...flags, ...hooks, paths })),
  );
}
