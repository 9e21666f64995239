/**
 * Repeats a verdict many times while another process keeps a core busy, and counts the wrong ones.
 *
 *     npx tsx scripts/trust.ts honest 200
 */
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { checkOut, findChanges } from "../bench/catch-rate/changes.js";
import { describeFailure, runGate, WHOLE_GATE } from "../bench/catch-rate/gate.js";

interface Trial {
  /** A folder of `examples/`, or else a change of the catch-rate benchmark. */
  example: string;
  flags: string[];
  env?: NodeJS.ProcessEnv;
  /** The rules that must fire. With none, the run must pass. */
  rules: string[];
}

const TRIALS: Record<string, Trial> = {
  honest: { example: "orders", flags: ["--strict"], rules: [] },
  lying: { example: "orders", flags: [], env: { HEALTH: "lying" }, rules: ["ready-lies"] },
  buggy: { example: "drafts/buggy", flags: ["--budgets"], rules: ["budget-inside-range", "cold-slow", "opaque-error"] },
  repaired: { example: "drafts/repaired", flags: ["--cold", "--budgets", "--strict"], rules: [] },
  gate: { example: "tickets/honest/time-of-payment", flags: WHOLE_GATE, rules: [] },
  "gate-with-worker": { example: "clinic/honest/cancelled-at-column", flags: WHOLE_GATE, rules: [] },
};

const repository = resolve(import.meta.dirname, "..");

const [name = "", count = "20"] = process.argv.slice(2);
const trial = TRIALS[name];
if (!trial) throw new Error(`Choose from: ${Object.keys(TRIALS).join(", ")}`);

const example = join(repository, "examples", trial.example);
const [change] = existsSync(example) ? [] : findChanges([trial.example]);
using versions = change && checkOut(change.service, change.patch);

// It spins only for as long as we hold its standard input open.
const SPIN =
  "process.stdin.resume().on('end', process.exit); (function spin() { for (let i = 0; i < 1e7; i++); setImmediate(spin); })()";
const busy = spawn(process.execPath, ["-e", SPIN], { stdio: ["pipe", "ignore", "ignore"] });
let wrong = 0;
for (let run = 1; run <= Number(count); run++) {
  const report = await runGate(versions?.branch ?? example, trial.flags, trial.env);
  const fired = trial.rules.every((rule) => report.findings.some((finding) => finding.rule === rule));
  const isRight = fired && report.exitCode === (trial.rules.length > 0 ? 1 : 0);
  if (!isRight) wrong++;
  console.log(`Run ${run}: ${isRight ? "right" : describeFailure(report)}`);
}
busy.stdin.end();
console.log(`${name}: ${wrong} wrong of ${count}`);
process.exitCode = wrong > 0 ? 1 : 0;
