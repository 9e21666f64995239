/**
 * Repeats a verdict many times while another process keeps a core busy, and counts the wrong ones.
 *
 *     npx tsx scripts/trust.ts honest 200
 */
import { execFile, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { checkOut, findChanges } from "../bench/catch-rate/changes.js";
import type { Report } from "../src/model/report.js";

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
  gate: { example: "tickets/honest/time-of-payment", flags: ["--base", "HEAD"], rules: [] },
};

const repository = resolve(import.meta.dirname, "..");

function verify({ flags, env }: Trial, cwd: string): Promise<Report> {
  const options = { cwd, env: { ...process.env, ...env }, maxBuffer: 1 << 26 };
  return new Promise((done) => {
    execFile(process.execPath, [join(repository, "dist/cli.js"), "verify", "--json", ...flags], options, (_, stdout) =>
      done(JSON.parse(stdout)),
    );
  });
}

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
  const { exitCode, findings, error } = await verify(trial, versions?.branch ?? example);
  const fired = trial.rules.every((rule) => findings.some((finding) => finding.rule === rule));
  if (fired && exitCode === (trial.rules.length > 0 ? 1 : 0)) continue;
  wrong++;
  console.log(`Run ${run} exited with ${exitCode}:`, JSON.stringify({ findings, error }));
}
busy.stdin.end();
console.log(`${name}: ${wrong} wrong of ${count}`);
process.exitCode = wrong > 0 ? 1 : 0;
