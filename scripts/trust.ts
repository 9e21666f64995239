/**
 * Repeats a verdict many times while another process keeps a core busy, and counts the wrong ones.
 *
 *     npx tsx scripts/trust.ts TRIAL COUNT [AT_ONCE]
 */
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { checkOut, findChanges } from "../bench/catch-rate/changes.js";
import { describeFailure, runGate, WHOLE_GATE } from "../bench/catch-rate/gate.js";
import { createLimiter } from "../src/util/limiter.js";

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

const [name = "", count = "20", atOnce = "1"] = process.argv.slice(2);
const trial = TRIALS[name];
if (!trial) throw new Error(`Choose from: ${Object.keys(TRIALS).join(", ")}`);

const example = join(repository, "examples", trial.example);
const [change] = existsSync(example) ? [] : findChanges([trial.example]);

async function isRight({ flags, env, rules }: Trial, run: number): Promise<boolean> {
  using versions = change && checkOut(change.service, change.patch);
  const report = await runGate(versions?.branch ?? example, flags, env);
  const fired = rules.every((rule) => report.findings.some((finding) => finding.rule === rule));
  const right = fired && report.exitCode === (rules.length > 0 ? 1 : 0);
  console.log(`Run ${run}: ${right ? "right" : describeFailure(report)}`);
  return right;
}

// It spins only for as long as we hold its standard input open.
const SPIN =
  "process.stdin.resume().on('end', process.exit); (function spin() { for (let i = 0; i < 1e7; i++); setImmediate(spin); })()";
const busy = spawn(process.execPath, ["-e", SPIN], { stdio: ["pipe", "ignore", "ignore"] });
const limit = createLimiter(Number(atOnce));
const runs = Array.from({ length: Number(count) }, (_, index) => limit(() => isRight(trial, index + 1)));
const wrong = (await Promise.all(runs)).filter((right) => !right).length;
busy.stdin.end();
console.log(`${name}: ${wrong} wrong of ${count}`);
process.exitCode = wrong > 0 ? 1 : 0;
