import { posix } from "node:path";
import { toUSVString } from "node:util";
import type { Location, Log, Message, ReportingDescriptor, Result } from "sarif";
import { RULES, type RuleId, type RuleInfo } from "../core/rules.js";
import type { Report } from "../model/report.js";
import { packageVersion } from "../util/asset.js";
import { unique } from "../util/group.js";
import { explainError, explainFinding, repositoryPath, unlistedFailure } from "./ci-text.js";
import { printable } from "./printable.js";

const SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

/** Viewers show results and little else, so a run that failed without one gets this. */
const RUN_FAILED = "run-failed";

const DESCRIPTIONS: Record<RuleId | typeof RUN_FAILED, RuleInfo> = {
  ...RULES,
  [RUN_FAILED]: {
    level: "error",
    when: "The run could not finish, or failed on warnings under `--strict`.",
    why: "An empty list of errors proves nothing about this change.",
    fix: "Follow the message, and run it again.",
  },
};

/** In a SARIF message, braces mark an argument and `[text](target)` is a link. */
function toMessage(text: string): Message & { text: string } {
  return { text: text.replace(/[{}]/g, "$&$&").replaceAll("](", "]\\(") };
}

/** Code scanning refuses a result with no file or line, so those default to the top of the project's file. */
function locationOf(report: Report, { file = "firedrill.yaml", line = 1 }: { file?: string; line?: number }): Location {
  const path = repositoryPath(report, file);
  // `encodeURIComponent` throws on half a surrogate pair.
  const uri = toUSVString(path).split("/").map(encodeURIComponent).join("/");
  const artifactLocation = posix.isAbsolute(path) ? { uri: `file://${uri}` } : { uri, uriBaseId: "%SRCROOT%" };
  return { physicalLocation: { artifactLocation, region: { startLine: line } } };
}

function describeRule(id: keyof typeof DESCRIPTIONS): ReportingDescriptor {
  const { level, when, why, fix } = DESCRIPTIONS[id];
  return {
    id,
    shortDescription: toMessage(when),
    fullDescription: toMessage(`${when} ${why}`),
    help: toMessage(fix),
    defaultConfiguration: level === "off" ? { enabled: false } : { level },
  };
}

/** SARIF 2.1.0: a result for each finding, with paths from the top of the repository. */
export function renderSarif(report: Report): string {
  const results = report.findings.map((finding): Result & { ruleId: keyof typeof DESCRIPTIONS } => ({
    ruleId: finding.rule,
    level: finding.severity,
    message: toMessage(explainFinding(finding)),
    locations: [locationOf(report, finding)],
  }));
  for (const finding of report.known ?? []) {
    results.push({
      ruleId: finding.rule,
      // Code scanning takes no notice of a suppression, and would fail its check on an error.
      level: "note",
      message: toMessage(`${explainFinding(finding)}\nAccepted: ${printable(finding.reason)}`),
      locations: [locationOf(report, finding)],
      suppressions: [{ kind: "external", status: "accepted", justification: printable(finding.reason) }],
    });
  }
  const failure = unlistedFailure(report);
  if (failure) {
    const message = toMessage(explainError(failure));
    results.push({ ruleId: RUN_FAILED, level: "error", message, locations: [locationOf(report, failure)] });
  }
  const rules = unique(results.map(({ ruleId }) => ruleId)).map(describeRule);
  const notifications = report.error
    ? [{ level: "error", message: toMessage(explainError(report.error)) } as const]
    : [];
  const log: Log = {
    $schema: SCHEMA,
    version: "2.1.0",
    runs: [
      {
        tool: { driver: { name: "firedrill", version: packageVersion(), rules } },
        invocations: [
          { executionSuccessful: !report.error, exitCode: report.exitCode, toolExecutionNotifications: notifications },
        ],
        results,
      },
    ],
  };
  return `${JSON.stringify(log, null, 2)}\n`;
}
