import type { Report } from "../model/report.js";
import { approvalOf } from "./approval.js";
import { causesOf } from "./causes.js";
import { MARKS, placeOf } from "./describe.js";
import { disarm } from "./runner-commands.js";
import { budgetsBlock } from "./terminal/budgets.js";
import { coverageBlock } from "./terminal/coverage.js";
import { exploredBlock } from "./terminal/explored.js";
import { causeBlock, errorBlock, type Source } from "./terminal/findings.js";
import { knownBlock } from "./terminal/known.js";
import { matrixBlock } from "./terminal/matrix.js";
import { align, Pen } from "./terminal/pen.js";
import { scenarioBlocks } from "./terminal/scenarios.js";
import { verdictOf } from "./verdict.js";

export interface TerminalOptions {
  color: boolean;
  /** Columns. Prose wraps to it; evidence and tables do not. */
  width: number;
  source?: Source;
}

function dependenciesBlock({ dependencies }: Report, pen: Pen): string[] {
  const rows = dependencies.map(({ name, description }) => [pen.paint(name), pen.paint(description, "quiet")]);
  return rows.length > 0 ? [pen.paint("Dependencies", "bold"), ...align(rows)] : [];
}

function notesBlock({ notes }: Report, pen: Pen): string[] {
  const lines = notes.flatMap((note) => {
    const place = placeOf(note);
    return pen.wrap(`  ${pen.paint("·", "quiet")} `, place ? `${place}: ${note.message}` : note.message);
  });
  return lines.length > 0 ? [pen.paint("Notes", "bold"), ...lines] : [];
}

function writtenBlock({ written }: Report, pen: Pen): string[] {
  if (!written) return [];
  if (written.length === 0) return [pen.paint("No drill file changed.", "quiet")];
  return [pen.paint("Written", "bold"), ...written.map((file) => `  ${pen.paint(file, "place")}`)];
}

function approvalBlock(report: Report, pen: Pen): string[] {
  const approval = approvalOf(report);
  if (!approval) return [];
  const { digest, pending, text } = approval;
  return [
    `${pen.paint("Digest", "bold")}  ${pen.paint(digest, pending ? "warn" : "quiet")}`,
    ...pen.wrap("  ", text),
    ...(pending ? [`  To approve, CI adds: ${pen.paint(`--approve ${digest}`, "bold")}`] : []),
  ];
}

function verdictLine(report: Report, pen: Pen): string {
  const { passed, word, summary } = verdictOf(report);
  const tone = passed ? "good" : "bad";
  return `${pen.paint(`${MARKS[tone]} ${word}`, "bold", tone)}  ${pen.paint(summary)}`.trimEnd();
}

/** The report for a person at a terminal. What needs action comes last, where the eye lands. */
export function renderTerminal(report: Report, { color, width, source = () => undefined }: TerminalOptions): string {
  const pen = new Pen(color, Math.max(40, width));
  const blocks = [
    dependenciesBlock(report, pen),
    ...scenarioBlocks(report, pen),
    matrixBlock(report, pen),
    exploredBlock(report, pen),
    budgetsBlock(report, pen),
    coverageBlock(report, pen),
    knownBlock(report, pen),
    ...causesOf(report).map((cause) => causeBlock(cause, pen, source)),
    notesBlock(report, pen),
    writtenBlock(report, pen),
    report.error ? errorBlock(report.error, pen, source) : [],
    approvalBlock(report, pen),
    [verdictLine(report, pen)],
  ];
  const shown = blocks.filter((lines) => lines.length > 0).map((lines) => lines.join("\n"));
  return disarm(`${shown.join("\n\n")}\n`);
}
