import type { Finding, Report, ScenarioResult } from "../model/report.js";
import { groupBy } from "../util/group.js";
import { explainError, explainFinding, repositoryPath, unlistedFailure } from "./ci-text.js";
import { placeOf } from "./describe.js";
import { knownLines } from "./known.js";
import { type Markup, markup } from "./markup.js";

interface TestCase {
  suite: string;
  name: string;
  file?: string;
  line?: number;
  ms: number;
  outcome?: { element: "failure" | "error" | "skipped"; message: string; type?: string; text?: string };
  /** Warnings, or the known findings. */
  output?: string;
}

/** The suite for what belongs to no scenario. */
const RUN = "firedrill";

function explain(findings: Finding[]): string {
  return findings
    .map((finding) => `${[finding.rule, placeOf(finding)].filter(Boolean).join(" at ")}: ${explainFinding(finding)}`)
    .join("\n\n");
}

function judged(findings: Finding[]): Pick<TestCase, "outcome" | "output"> {
  const errors = findings.filter(({ severity }) => severity === "error");
  const first = errors.find(({ rule }) => rule !== "mismatch") ?? errors[0];
  return {
    outcome: first && { element: "failure", message: first.message, type: first.rule, text: explain(errors) },
    output: explain(findings.filter(({ severity }) => severity === "warning")),
  };
}

function scenarioCase({ file, line, name, ms, status, reason }: ScenarioResult, findings: Finding[]): TestCase {
  const { outcome, output } = judged(findings);
  const byStatus: Record<typeof status, TestCase["outcome"]> = {
    passed: undefined,
    failed: { element: "failure", message: findings[0]?.message ?? "The scenario failed." },
    skipped: { element: "skipped", message: reason ?? "" },
  };
  return { suite: file, name, file, line, ms, outcome: outcome ?? byStatus[status], output };
}

function casesOf(report: Report): TestCase[] {
  const ids = new Set(report.scenarios.map(({ id }) => id));
  const byScenario = groupBy(report.findings, ({ scenario }) => scenario ?? "");
  const cases = report.scenarios.map((scenario) => scenarioCase(scenario, byScenario.get(scenario.id) ?? []));
  for (const finding of report.findings.filter(({ scenario }) => scenario === undefined || !ids.has(scenario))) {
    const { rule, message, file, line } = finding;
    cases.push({ suite: RUN, name: `${rule}: ${message}`, file, line, ms: 0, ...judged([finding]) });
  }
  const known = knownLines(report).join("\n");
  if (known) cases.push({ suite: RUN, name: "known findings", ms: 0, output: known });
  const failure = unlistedFailure(report);
  if (failure) {
    const { message, file, line } = failure;
    const outcome = { element: report.error ? "error" : "failure", message, text: explainError(failure) } as const;
    cases.push({ suite: RUN, name: report.command, file, line, ms: 0, outcome });
  }
  return cases;
}

function attributes(values: Record<string, string | number | undefined>): Markup[] {
  return Object.entries(values).flatMap(([name, value]) => (value === undefined ? [] : markup` ${name}="${value}"`));
}

function seconds(ms: number): string {
  return (ms / 1000).toFixed(3);
}

function totals(name: string, cases: TestCase[], ms: number): Markup[] {
  const count = (element: string): number => cases.filter(({ outcome }) => outcome?.element === element).length;
  const [failures, errors, skipped] = ["failure", "error", "skipped"].map(count);
  return attributes({ name, tests: cases.length, failures, errors, skipped, time: seconds(ms) });
}

function caseElement({ suite, name, file, line, ms, outcome, output }: TestCase, report: Report): Markup {
  const own = attributes({
    classname: suite,
    name,
    file: file && repositoryPath(report, file),
    line,
    time: seconds(ms),
  });
  const { element, message, type, text } = outcome ?? {};
  const children = [
    element && markup`      <${element}${attributes({ message, type })}>${text}</${element}>\n`,
    output && markup`      <system-out>${output}</system-out>\n`,
  ].filter(Boolean);
  return children.length > 0
    ? markup`    <testcase${own}>\n${children}    </testcase>\n`
    : markup`    <testcase${own}/>\n`;
}

/** JUnit XML: a suite for each file and a case for each scenario. Whatever else fails the run is a case too. */
export function renderJunit(report: Report): string {
  const all = casesOf(report);
  const suites = [...groupBy(all, ({ suite }) => suite)].map(([name, cases]) => {
    const ms = cases.reduce((sum, each) => sum + each.ms, 0);
    return markup`  <testsuite${totals(name, cases, ms)}>\n${cases.map((each) => caseElement(each, report))}  </testsuite>\n`;
  });
  const root = markup`<testsuites${totals(`firedrill ${report.command}`, all, report.ms)}>\n${suites}</testsuites>`;
  return `<?xml version="1.0" encoding="UTF-8"?>\n${root.text}\n`;
}
