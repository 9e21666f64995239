import { dirname } from "node:path";
import type { Report } from "../model/report.js";
import { findConfig } from "../project/discover.js";
import type { RunOptions } from "../run/options.js";
import { attempt } from "../util/attempt.js";
import { interruption } from "./interruption.js";
import { emit } from "./output.js";
import { showProgress } from "./progress.js";
import type { RunFlags } from "./run-flags.js";

/** Makes the call with live progress, prints its report, and sets the exit code. */
export async function runAndReport(flags: RunFlags, call: (hooks: RunOptions) => Promise<Report>): Promise<void> {
  const progress = showProgress(process.stderr);
  const report = await call({ signal: interruption(), onProgress: progress.update }).finally(progress.stop);
  // With no config there is no source to quote, and the report already says why.
  const root = attempt(() => dirname(findConfig(process.cwd(), flags.config)));
  process.exitCode = await emit(report, flags, { root });
}
