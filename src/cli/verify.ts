import type { Command } from "commander";
import { type VerifyOptions, verify } from "../index.js";
import { readList, readShard } from "./flag-values.js";
import { MAX_TIME_FLAG, SHARD_FLAG } from "./flags.js";
import { runAndReport } from "./run-and-report.js";
import { addRunOptions, addSelectionOptions, type RunFlags } from "./run-flags.js";

export function register(program: Command): void {
  const command = addSelectionOptions(program.command("verify"))
    .description("the merge gate: take each critical dependency down, then replay every drill")
    .option("--base <ref>", "also hold the code to the drills and rules of the merge base with this git ref")
    .option("--approve <digest>", "accept exactly the loosening that has this digest", readList)
    .option("--cold", "also run each scenario alone, in a fresh world")
    .option("--budgets", "also sample and force each budget")
    .option("--explore", "also fail each call inside each request")
    .option("--upgrade", "with --base: also migrate the base's database, and run the base's code on the result")
    .option(...MAX_TIME_FLAG)
    .option(...SHARD_FLAG, readShard);
  addRunOptions(command).action((paths: string[], flags: RunFlags & VerifyOptions) =>
    runAndReport(flags, (hooks) => verify({ ...flags, ...hooks, paths })),
  );
}
