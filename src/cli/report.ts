import type { Command } from "commander";
import type { Report } from "../model/report.js";
import { failedReport } from "../run/conclude.js";
import { addOutputOptions, emit, type OutputFlags } from "./output.js";

async function merged(files: string[]): Promise<Report> {
  const { readReports } = await import("../report/read.js");
  const { mergeReports } = await import("../report/merge.js");
  return mergeReports(readReports(files));
}

export function register(program: Command): void {
  const command = program
    .command("report")
    .description("merge the JSON of shards, or read one run's, and render it in any format")
    .argument("<files...>", "JSON reports, or folders of them");
  addOutputOptions(command).action(async (files: string[], flags: OutputFlags) => {
    // A missing shard goes into every file that was asked for, or an earlier run's green page would stay.
    const report = await merged(files).catch((error: unknown) => failedReport("verify", error));
    // No root: the files at hand need not be those that the report was made from.
    process.exitCode = await emit(report, flags);
  });
}
