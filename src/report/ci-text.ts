/** What JUnit, SARIF and GitHub's annotations share: paths from the top of the repository, and findings as plain text. */
import { posix } from "node:path";
import { RULES } from "../core/rules.js";
import type { Finding, Report, ReportError } from "../model/report.js";
import { type Cause, diffOf, faultsOf } from "./causes.js";
import { isFromTrial } from "./failed-call.js";
import { printableLines, printableLog } from "./printable.js";
import { hasPassed, verdictOf } from "./verdict.js";

/** A project's file as CI systems name it: from the top of the repository. */
export function repositoryPath({ folder }: Report, file: string): string {
  return posix.isAbsolute(file) ? file : posix.join(folder, file);
}

function logLines(log: string[] = []): string[] {
  return log.length > 0 ? ["The last lines printed:", ...printableLog(log).map((line) => `  ${line}`)] : [];
}

/** A cause in full, but for its rule and place, which each format has a field for. */
export function explainCause(cause: Cause): string {
  const { rule, message, detail = [], log, next, replay } = cause.finding;
  const faults = faultsOf(cause);
  const lines = [
    message,
    ...(faults ? [`Fault: ${faults}`] : []),
    ...(cause.elsewhere.length > 0 ? [`Also at: ${cause.elsewhere.join(", ")}`] : []),
    ...(isFromTrial(cause.finding) ? [...detail, ...diffOf(cause)] : [...diffOf(cause), ...detail]),
    ...logLines(log),
    `Why: ${RULES[rule].why}`,
    `Next: ${next}`,
    ...(replay === undefined ? [] : ["A drill that shows it again:", replay.trimEnd()]),
  ];
  return lines.flatMap(printableLines).join("\n");
}

/** As `explainCause`, for a format that keeps every finding. */
export function explainFinding(finding: Finding): string {
  const faults = finding.fault === undefined ? [] : [finding.fault];
  return explainCause({ finding, faults, elsewhere: [], symptoms: [], all: [finding] });
}

/** An error in full, but for its place. */
export function explainError({ message, log, next }: ReportError): string {
  return [message, ...logLines(log), ...(next ? [`Next: ${next}`] : [])].flatMap(printableLines).join("\n");
}

/**
 * Why the run failed, where no finding of severity `error` says so: it could not finish, or `--strict` failed it on
 * warnings. Formats that are only a list of problems must add this one, or the run would look clean.
 */
export function unlistedFailure(report: Report): ReportError | undefined {
  if (report.error) return report.error;
  if (hasPassed(report) || report.findings.some(({ severity }) => severity === "error")) return undefined;
  const { word, summary } = verdictOf(report);
  return { message: summary ? `${word}: ${summary}` : word };
}
