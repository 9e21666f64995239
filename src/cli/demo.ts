import type { Command } from "commander";
import type { Example } from "../author/demo-copy.js";
import { EXIT, InconclusiveError } from "../core/errors.js";
import type { RuleId } from "../core/rules.js";
import { explore, verify } from "../index.js";
import type { Report } from "../model/report.js";
import { interruption } from "./interruption.js";
import { emit } from "./output.js";
import { showProgress } from "./progress.js";

/** A flawed version of an example that `rule` catches, and a sound one that passes. */
interface Story {
  example: Example;
  command: "verify" | "explore";
  rule: RuleId;
  flawed: string;
  sound: string;
}

/** Gives the exit code. */
async function tell(story: Story, json: boolean, signal: AbortSignal): Promise<number> {
  const { example, command, rule } = story;
  const act = async (version: "flawed" | "sound"): Promise<Report> => {
    example.use(version);
    if (!json) console.log(`\n${story[version]}\n\n$ firedrill ${command}`);
    const progress = showProgress(process.stderr);
    const options = { cwd: example.root, signal, onProgress: progress.update };
    const report = await { verify, explore }[command](options).finally(progress.stop);
    if (!json || report.error || version === "sound") await emit(report, { json }, example);
    return report;
  };
  const flawed = await act("flawed");
  if (flawed.error) return flawed.exitCode;
  if (!flawed.findings.some((finding) => finding.rule === rule))
    throw new InconclusiveError(`The flawed example gave no ${rule}.`);
  return (await act("sound")).exitCode;
}

async function demo({ json = false }: { json?: boolean }): Promise<void> {
  const { copyOrders, copyWallet } = await import("../author/demo-copy.js");
  const signal = interruption();
  const lie: Story = {
    example: copyOrders(),
    command: "verify",
    rule: "ready-lies",
    flawed: "A branch of a small orders service checks its database once, at start-up. Can it merge?",
    sound: "No. Here are the same drills, with a probe that asks the database each time.",
  };
  process.exitCode = await tell(lie, json, signal);
  if (json || process.exitCode !== EXIT.proven) return;
  const halfDone: Story = {
    example: copyWallet(),
    command: "explore",
    rule: "partial-write",
    flawed:
      "A wallet service has one drill, a transfer that works. A branch has dropped its transaction. Can that merge?",
    sound: "No. Here is the same drill, with the transaction back.",
  };
  process.exitCode = await tell(halfDone, json, signal);
  if (process.exitCode === EXIT.proven)
    console.log("\nFor a service of your own: firedrill init, then firedrill audit.");
}

export function register(program: Command): void {
  program
    .command("demo")
    .description("see a lying health check and a half-done write caught, and their repairs passed")
    .option("--json", "print only the report of the honest health check's run")
    .action(demo);
}
