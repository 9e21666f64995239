import type { Command } from "commander";
import { audit } from "../index.js";
import { readList } from "./flag-values.js";
import { runAndReport } from "./run-and-report.js";
import { addRunOptions, type RunFlags } from "./run-flags.js";

interface AuditFlags extends RunFlags {
  fault?: string[];
  dependency?: string[];
  record?: boolean;
  out?: string;
}

export function register(program: Command): void {
  const command = program
    .command("audit")
    .description("take every dependency through every fault, with the probes beside real requests")
    .option("--fault <a,b>", "only these faults", readList)
    .option("--dependency <a,b>", "only these dependencies", readList)
    .option("--record", "write the result as a drill beside the ready route")
    .option("--out <file>", "where --record writes");
  addRunOptions(command).action(({ fault, dependency, ...flags }: AuditFlags) =>
    runAndReport(flags, (hooks) => audit({ ...flags, ...hooks, faults: fault, dependencies: dependency })),
  );
}
