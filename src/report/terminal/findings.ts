import { RULES } from "../../core/rules.js";
import type { ReportError } from "../../model/report.js";
import { shortenAtMark, splitAtMarks } from "../../util/marks.js";
import { type Cause, diffOf, faultsOf } from "../causes.js";
import { diffTone, listSome, MARKS, placeOf, SEVERITY_TONES } from "../describe.js";
import { aroundFailedCall, isFailedCall, isFromTrial } from "../failed-call.js";
import { printableLines, printableLog } from "../printable.js";
import type { Pen, Style } from "./pen.js";

/** Gives that line of a drill, or nothing where it cannot or should not be shown. */
export type Source = (file: string, line: number) => string | undefined;

const MAX_EVIDENCE_LINES = 40;
const MAX_LOG_LINES = 12;
const MAX_PLACES = 6;
const MAX_LINE_LENGTH = 400;

function label(text: string, pen: Pen): string {
  return `  ${pen.paint(text.padEnd(5), "quiet")}  `;
}

/** Lines that are shown as they are, behind a rule, with the label on the first. */
function quoted(name: string, lines: string[], pen: Pen, styleOf: (line: string) => Style): string[] {
  const hidden = lines.length - MAX_EVIDENCE_LINES;
  const shown = hidden > 0 ? [...lines.slice(0, MAX_EVIDENCE_LINES), `… ${hidden} more in --html and --json`] : lines;
  return shown.map((line, index) => {
    const text = splitAtMarks(shortenAtMark(line, MAX_LINE_LENGTH))
      .map((piece, place) => pen.paint(piece, styleOf(line), place % 2 === 1 ? "marked" : "plain"))
      .join("");
    return `${label(index === 0 ? name : "", pen)}${pen.paint("│", "quiet")} ${text}`.trimEnd();
  });
}

function located(at: { file?: string; line?: number }, pen: Pen, source: Source): string[] {
  const place = placeOf(at);
  if (place === undefined) return [];
  const text = at.file === undefined || at.line === undefined ? undefined : source(at.file, at.line)?.trim();
  return [label("at", pen) + pen.paint(place, "place"), ...quoted("", text ? [text] : [], pen, () => "plain")];
}

function logLines(log: string[] | undefined, pen: Pen): string[] {
  return quoted("log", printableLog(log ?? []).slice(-MAX_LOG_LINES), pen, () => "quiet");
}

function alsoAt(places: string[], pen: Pen): string[] {
  return places.length > 0 ? pen.wrap(label("also", pen), listSome(places, MAX_PLACES), "place") : [];
}

function evidenceLines(cause: Cause, pen: Pen): string[] {
  const detail = (cause.finding.detail ?? []).flatMap(printableLines);
  const diff = quoted("diff", diffOf(cause).flatMap(printableLines), pen, diffTone);
  if (!isFromTrial(cause.finding)) return [...diff, ...quoted("seen", detail, pen, () => "plain")];
  const calls = aroundFailedCall(detail, MAX_EVIDENCE_LINES);
  return [...quoted("seen", calls, pen, (line) => (isFailedCall(line) ? "bad" : "plain")), ...diff];
}

/** Whole and at the margin, so that it can be copied into a file. */
function replayLines(replay: string | undefined, pen: Pen): string[] {
  if (replay === undefined) return [];
  const lines = printableLines(replay.trimEnd()).map((line) => pen.paint(line));
  return [...pen.wrap(label("drill", pen), "To see it again, save this as a .drill.yaml file:"), "", ...lines];
}

/** What happened, where, under which fault, the evidence, why it matters, and what to do. */
export function causeBlock(cause: Cause, pen: Pen, source: Source): string[] {
  const { rule, severity, message, log, next, replay } = cause.finding;
  const tone = SEVERITY_TONES[severity];
  const title = pen.paint(`${MARKS[tone]} ${rule}${severity === "warning" ? " (warning)" : ""}`, "bold", tone);
  const faults = faultsOf(cause);
  return [
    title,
    ...pen.wrap("  ", message, "bold"),
    ...located(cause.finding, pen, source),
    ...alsoAt(cause.elsewhere, pen),
    ...(faults ? pen.wrap(label("fault", pen), faults) : []),
    ...evidenceLines(cause, pen),
    ...logLines(log, pen),
    ...pen.wrap(label("why", pen), RULES[rule].why),
    ...pen.wrap(label("next", pen), next),
    ...replayLines(replay, pen),
  ];
}

export function errorBlock(error: ReportError, pen: Pen, source: Source): string[] {
  return [
    ...pen.wrap(`${pen.paint(MARKS.bad, "bold", "bad")} `, error.message, "bold"),
    ...located(error, pen, source),
    ...logLines(error.log, pen),
    ...(error.next ? pen.wrap(label("next", pen), error.next) : []),
  ];
}
