import type { Report } from "../model/report.js";
import { approvalOf } from "./approval.js";
import { causesOf } from "./causes.js";
import { explainCause, explainError, repositoryPath, unlistedFailure } from "./ci-text.js";
import { knownLines } from "./known.js";
import { printable } from "./printable.js";

function escapeData(text: string): string {
  return text.replace(/[%\n]/g, encodeURIComponent);
}

function escapeProperty(text: string): string {
  return printable(text).replace(/[%:,]/g, encodeURIComponent);
}

/** Workflow commands, one a line, which GitHub Actions turns into annotations on the pull request's files. */
export function renderGithub(report: Report): string {
  const annotation = (level: string, title: string, at: { file?: string; line?: number }, text: string): string => {
    const properties = [
      ...(at.file === undefined ? [] : [`file=${escapeProperty(repositoryPath(report, at.file))}`]),
      ...(at.file === undefined || at.line === undefined ? [] : [`line=${at.line}`]),
      `title=${escapeProperty(`firedrill ${title}`)}`,
    ];
    return `::${level} ${properties.join(",")}::${escapeData(text)}\n`;
  };
  const failure = unlistedFailure(report);
  const approval = approvalOf(report);
  const known = knownLines(report).map(printable).join("\n");
  return [
    // A step shows only its first ten annotations of each level, so the reason for stopping goes first.
    ...(failure ? [annotation("error", report.command, failure, explainError(failure))] : []),
    ...causesOf(report).map((cause) =>
      annotation(cause.finding.severity, cause.finding.rule, cause.finding, explainCause(cause)),
    ),
    ...(approval ? [annotation("notice", "digest", {}, printable(`${approval.text} Digest: ${approval.digest}`))] : []),
    ...(known ? [annotation("notice", "known", {}, known)] : []),
  ].join("");
}
