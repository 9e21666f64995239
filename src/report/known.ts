import type { KnownFinding, Report } from "../model/report.js";
import { groupBy, unique } from "../util/group.js";

function describeKnown({ rule, message }: KnownFinding): string {
  return `${rule}: ${message}`;
}

/** The known findings, in a line each, under the reason for which they were accepted. */
export function knownByReason({ known = [] }: Report): { reason: string; lines: string[] }[] {
  return [...groupBy(known, ({ reason }) => reason)].map(([reason, group]) => ({
    reason,
    lines: unique(group.map(describeKnown)),
  }));
}

/** The same, for a format that has no nesting. */
export function knownLines(report: Report): string[] {
  return knownByReason(report).flatMap(({ reason, lines }) => lines.map((line) => `${line} Accepted: ${reason}`));
}
