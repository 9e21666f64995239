import type { Command } from "commander";
import { type ExploreOptions, explore } from "../index.js";
import { readShard } from "./flag-values.js";
import { MAX_TIME_FLAG, SHARD_FLAG } from "./flags.js";
import { runAndReport } from "./run-and-report.js";
import { addFilterOptions, addRunOptions, type RunFlags } from "./run-flags.js";

export function register(program: Command): void {
  const command = addFilterOptions(program.command("explore"))
    .description("fail each call inside each request, race requests, and try a stranger and more rows")
    .option(...MAX_TIME_FLAG)
    .option(...SHARD_FLAG, readShard);
  addRunOptions(command).action((paths: string[], flags: RunFlags & ExploreOptions) =>
    runAndReport(flags, (hooks) => explore({ ...flags, ...hooks, paths })),
  );
}
