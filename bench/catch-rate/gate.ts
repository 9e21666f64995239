import { execFile } from "node:child_process";
import { join } from "node:path";
import type { Report } from "../../src/model/report.js";
import { ENV, REPOSITORY } from "../support/timing.js";

/** The whole gate, as CI would run it on the work tree against its release. */
export const WHOLE_GATE = ["--base", "HEAD"];

export function runGate(folder: string, flags = WHOLE_GATE, variables: NodeJS.ProcessEnv = {}): Promise<Report> {
  const args = [join(REPOSITORY, "dist/cli.js"), "verify", "--json", ...flags];
  const options = { cwd: folder, env: { ...ENV, ...variables }, maxBuffer: 2 ** 28 };
  return new Promise((resolve, reject) => {
    execFile(process.execPath, args, options, (error, stdout) =>
      stdout ? resolve(JSON.parse(stdout)) : reject(error),
    );
  });
}

/** The rules that failed the run, or else why it did not pass. */
export function describeVerdict({ ok, exitCode, findings, error }: Report): string {
  if (ok) return "passed";
  const rules = findings.filter(({ severity }) => severity === "error").map(({ rule }) => rule);
  return rules.length > 0 ? [...new Set(rules)].join(", ") : `exit ${exitCode}: ${error?.message}`;
}

/** All that there is to go on, since a false alarm may not come again. */
export function describeFailure({ exitCode, findings, error }: Report): string {
  return JSON.stringify({ exitCode, findings, error }, null, 2);
}
