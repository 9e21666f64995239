import type { Note, Report, ReportError } from "../model/report.js";
import { unique } from "../util/group.js";
import { shortenAtMark } from "../util/marks.js";
import { plural, shorten } from "../util/text.js";
import { approvalOf } from "./approval.js";
import { type Cause, causesOf, diffOf, faultsOf } from "./causes.js";
import { placeOf } from "./describe.js";
import { isFailedCall } from "./failed-call.js";
import { knownLines } from "./known.js";
import { printable, printableLog } from "./printable.js";
import { verdictOf } from "./verdict.js";

const MAX_LENGTH = 2000;

/** Room for the line that counts what was left out. */
const RESERVED = 80;

const MAX_NOTES = 4;
const MAX_KNOWN = 3;

const WEAKENED = "Put back what was loosened and fix the service. Only a maintainer can approve a loosening.";

function line(text: string, length: number): string {
  return printable(shortenAtMark(text, length));
}

function entry(what: string, where: (string | undefined)[], evidence: string[], next: string | undefined): string {
  const context = where.filter(Boolean).join(", ");
  return [
    `- ${line(what, 300)}`,
    ...(context ? [`  ${line(context, 160)}`] : []),
    ...evidence.map((text) => `  | ${line(text, 120)}`),
    ...(next ? [`  Next: ${line(next, 240)}`] : []),
  ].join("\n");
}

function evidenceOf(cause: Cause): string[] {
  const { detail = [], log = [] } = cause.finding;
  const changed = diffOf(cause).filter((text) => /^[-+]/.test(text));
  const failed = detail.find(isFailedCall);
  if (failed) return [...unique([failed, ...detail.slice(-1)]), ...changed.slice(0, 3)];
  if (changed.length > 4) return [...changed.slice(0, 4), "and more, which the full report shows"];
  return ([changed, detail, printableLog(log).slice(-4)].find((lines) => lines.length > 0) ?? []).slice(0, 4);
}

function causeEntry(cause: Cause): string {
  const { rule, severity, message, next } = cause.finding;
  const [place, faults] = [placeOf(cause.finding), faultsOf(cause)];
  return entry(
    `${rule}${severity === "warning" ? " (warning)" : ""}: ${message}`,
    [place && `at ${place}`, faults && `under ${faults}`],
    evidenceOf(cause),
    next,
  );
}

function errorEntry(error: ReportError): string {
  const place = placeOf(error);
  return entry(error.message, [place && `at ${place}`], printableLog(error.log ?? []).slice(-6), error.next);
}

function noteEntry(note: Note): string {
  return line(["Note", placeOf(note), note.message].filter(Boolean).join(": "), 300);
}

/** What failed, where and what to do, in at most 2,000 characters of plain text: an account for a coding agent. */
export function renderBrief(report: Report): string {
  const { word, summary } = verdictOf(report);
  const head = `firedrill ${report.command}: ${word}.${summary && ` ${summary}`}`;
  const tail = approvalOf(report)?.pending ? [WEAKENED] : [];
  const entries = [...(report.error ? [errorEntry(report.error)] : []), ...causesOf(report).map(causeEntry)];

  let room = MAX_LENGTH - RESERVED - [head, ...tail].join("\n").length;
  const shown: string[] = [];
  for (const text of entries) {
    if (text.length >= room && shown.length > 0) break;
    shown.push(shorten(text, room - 1));
    room -= text.length + 1;
  }
  const left = entries.length - shown.length;
  const more = left > 0 ? [`${plural(left, "more finding")}: run \`firedrill ${report.command}\` to see all.`] : [];
  // With nothing else to tell, the notes say what a run that is not full left out.
  const notes = entries.length > 0 || report.complete ? [] : report.notes.slice(0, MAX_NOTES);
  // Beside a new finding, the known ones would only send an agent the wrong way. The head counts them.
  const known = entries.length > 0 ? [] : knownLines(report).slice(0, MAX_KNOWN);
  const asides = [...known.map((text) => line(`Known: ${text}`, 200)), ...notes.map(noteEntry)];
  return [head, ...shown, ...asides, ...more, ...tail].join("\n");
}
