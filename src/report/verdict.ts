import { EXIT, type ExitCode } from "../core/errors.js";
import type { Report, ScenarioResult } from "../model/report.js";
import { describeDuration } from "../util/duration.js";
import { plural } from "../util/text.js";
import { causesOf } from "./causes.js";
import { knownLines } from "./known.js";

export interface Verdict {
  passed: boolean;
  /** `Passed`, `Failed`, `Inconclusive`, … */
  word: string;
  /** The counts and the time, in a line. */
  summary: string;
}

const WORDS: Record<ExitCode, string> = {
  [EXIT.proven]: "Failed",
  [EXIT.misbehaved]: "Failed",
  [EXIT.usage]: "Could not run",
  [EXIT.notStarted]: "Did not start",
  [EXIT.inconclusive]: "Inconclusive",
  [EXIT.interrupted]: "Interrupted",
};

/** Any sign of failure is enough, so that a report which contradicts itself never looks green. */
export function hasPassed(report: Report): boolean {
  return (
    report.ok &&
    report.exitCode === EXIT.proven &&
    report.error === null &&
    report.findings.every(({ severity }) => severity !== "error") &&
    report.scenarios.every(({ status }) => status !== "failed")
  );
}

function countScenarios(scenarios: ScenarioResult[]): string[] {
  if (scenarios.length === 0) return [];
  const counts = (["failed", "passed", "skipped"] as const)
    .map((status) => ({ status, count: scenarios.filter((scenario) => scenario.status === status).length }))
    .filter(({ count }) => count > 0)
    .map(({ status, count }, index) => `${index === 0 ? plural(count, "scenario") : count} ${status}`);
  return [counts.join(", ")];
}

function countCauses(report: Report): string[] {
  const severities = causesOf(report).map(({ finding }) => finding.severity);
  const counts = (["error", "warning"] as const)
    .filter((severity) => severities.includes(severity))
    .map((severity) => plural(severities.filter((each) => each === severity).length, severity));
  if (counts.length === 0) return [];
  const strict = report.exitCode === EXIT.misbehaved && !severities.includes("error");
  return [`${counts.join(", ")}${strict ? " (--strict)" : ""}`];
}

function scopeOf({ shard, complete, error }: Report): string[] {
  if (shard) return [`shard ${shard.index} of ${shard.count}`];
  return complete || error ? [] : ["not a full run"];
}

/** The outcome of a run, in the words that every format shares. */
export function verdictOf(report: Report): Verdict {
  const passed = hasPassed(report);
  const known = knownLines(report).length;
  const parts = [
    ...countCauses(report),
    ...(known > 0 ? [`${known} known`] : []),
    ...countScenarios(report.scenarios),
    ...scopeOf(report),
  ];
  return {
    passed,
    word: passed ? "Passed" : WORDS[report.exitCode],
    summary: [...parts, ...(report.scenarios.length > 0 ? [describeDuration(report.ms)] : [])].join(" · "),
  };
}
