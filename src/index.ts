/**
 * firedrill from code. Each call gives the object that `--json` prints, whatever the outcome: read `ok` or `exitCode`.
 *
 *     const report = await verify({ cwd: "services/orders" });
 */
import type { AcceptOptions, AcceptResult } from "./author/accept.js";
import { UsageError } from "./core/errors.js";
import type { Report } from "./model/report.js";
import { failedReport } from "./run/conclude.js";
import type * as Run from "./run/options.js";

export type { AcceptOptions, AcceptResult } from "./author/accept.js";
export type { Finding, KnownFinding, MatrixCell, Report, ScenarioResult } from "./model/report.js";
export type { ExploreOptions, RecordOptions } from "./run/options.js";

export interface VerifyOptions extends Run.VerifyOptions {
  /** A git ref. Its drills and rules judge the code too, and whatever has been loosened since is a finding. */
  base?: string;
  /** The digest of a loosening that a maintainer has accepted. */
  approve?: string | string[];
}

export interface AuditOptions extends Run.AuditOptions {
  /** Writes the result as a drill, unless there are errors. */
  record?: boolean;
  /** Where that drill goes. Beside the ready route by default. */
  out?: string;
}

/** The merge gate: the floor, then every drill. It never writes a drill. */
export async function verify({ base, approve, ...options }: VerifyOptions = {}): Promise<Report> {
  const digests = [approve ?? []].flat();
  if (base === undefined && digests.length > 0)
    return failedReport("verify", new UsageError("--approve needs --base."));
  if (base === undefined) return (await import("./run/verify.js")).verify(options);
  const { verifyAgainstBase } = await import("./guard/index.js");
  return verifyAgainstBase({ ...options, base, approve: digests });
}

/** Runs drills twice from fresh, and writes what was observed into them. */
export async function record(options: Run.RecordOptions = {}): Promise<Report> {
  return (await import("./run/record.js")).record(options);
}

/** Writes a report's findings to `firedrill.accepted.yaml`, after which they are known and fail nothing. */
export async function accept(options: AcceptOptions): Promise<AcceptResult> {
  const { readReports } = await import("./report/read.js");
  return (await import("./author/accept.js")).acceptFindings(options, readReports);
}

/** Takes every dependency through every fault, and holds the probes against real requests. */
export async function audit(options: AuditOptions = {}): Promise<Report> {
  if (options.record) return (await import("./author/audit-drill.js")).auditAndRecord(options);
  if (options.out !== undefined) return failedReport("audit", new UsageError("--out needs --record."));
  return (await import("./run/audit.js")).audit(options);
}

/** Fails each call inside each request of the drills, and holds what is left behind against clean runs. */
export async function explore(options: Run.ExploreOptions = {}): Promise<Report> {
  return (await import("./run/explore.js")).explore(options);
}
