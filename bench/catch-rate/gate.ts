import { execFile } from "node:child_process";
import { join } from "node:path";
import type { Report } from "../../src/model/report.js";
import { ENV, REPOSITORY } from "../support/timing.js";

/** The whole gate, as CI would run it on the work tree against its release. */
export function runGate(folder: string): Promise<Report> {
  const args = [join(REPOSITORY, "dist/cli.js"), "verify", "--base", "HEAD", "--json"];
  return new Promise((resolve, reject) => {
    execFile(process.execPath, args, { cwd: folder, env: ENV, maxBuffer: 2 ** 28 }, (error, stdout) =>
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
