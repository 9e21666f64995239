import type { Command } from "commander";
import { addOutputOptions, emit, type OutputFlags } from "./output.js";

export function register(program: Command): void {
  const command = program
    .command("report")
    .description("merge the JSON of shards, or read one run's, and render it in any format")
    .argument("<files...>", "JSON reports, or folders of them");
  addOutputOptions(command).action(async (files: string[], flags: OutputFlags) => {
    const [{ readReports }, { mergeReports }] = await Promise.all([
      import("../report/read.js"),
      import("../report/merge.js"),
    ]);
    // No root: the files at hand need not be those that the report was made from.
    process.exitCode = await emit(mergeReports(readReports(files)), flags);
  });
}
