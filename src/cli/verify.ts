import { type Command, InvalidArgumentError } from "commander";
import { type VerifyOptions, verify } from "../index.js";
import { addRunOptions, addSelectionOptions, type RunFlags, readList, runAndReport } from "./running.js";

function readShard(text: string): VerifyOptions["shard"] {
  const [, index, count] = /^(\d+)\/(\d+)$/.exec(text) ?? [];
  if (!index || !count) throw new InvalidArgumentError("Write it as 1/3.");
  return { index: Number(index), count: Number(count) };
}

export function register(program: Command): void {
  const command = addSelectionOptions(program.command("verify"))
    .description("the merge gate: take each critical dependency down, then replay every drill")
    .option("--base <ref>", "also hold the code to the drills and rules of the merge base with this git ref")
    .option("--approve <digest>", "accept exactly the loosening that has this digest", readList)
    .option("--cold", "also run each scenario alone, in a fresh world")
    .option("--budgets", "also sample and force each budget")
    .option("--shard <i/n>", "run one share of the drill files", readShard);
  addRunOptions(command).action((paths: string[], flags: RunFlags & VerifyOptions) =>
    runAndReport(flags, (hooks) => verify({ ...flags, ...hooks, paths })),
  );
}
