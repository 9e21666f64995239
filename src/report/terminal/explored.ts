import type { ExploredRequest, Report } from "../../model/report.js";
import { MARKS, placeOf, STATUS_TONES, type Tone } from "../describe.js";
import {
  countTrials,
  describeGaps,
  describeTrials,
  nameOfRequest,
  rulesOfRequest,
  VERDICT_TITLES,
  VERDICTS,
} from "../trials.js";
import { align, type Pen } from "./pen.js";

const MAX_REASONS = 8;

/** A tick is kept for a request whose trials found nothing, and of which at least one passed. */
function toneOf(request: ExploredRequest, { scenarios }: Report): Tone {
  const status = scenarios.find(({ id }) => id === request.scenario)?.status ?? "passed";
  const [passed, findings] = countTrials([request]);
  if (status !== "passed") return STATUS_TONES[status];
  if (findings) return "warn";
  return passed ? "good" : "quiet";
}

/** Where a route has several rows, only the step's place says which is which. */
function placeAmongAlike(request: ExploredRequest, { explored = [], scenarios }: Report): string {
  const row = scenarios.find(({ id }) => id === request.scenario);
  return (row && nameOfRequest(request, explored) !== request.route && placeOf(row)) || "";
}

/** Where a request was skipped, its row among the scenarios is the only place that says why. */
function skippedLines({ explored = [], scenarios }: Report): string[] {
  return explored.flatMap((request) => {
    const { status, reason } = scenarios.find(({ id }) => id === request.scenario) ?? {};
    return status === "skipped" && reason ? `${nameOfRequest(request, explored)} skipped: ${reason}` : [];
  });
}

/** How much `explore` covered: a row for each request, then why trials have no verdict. */
export function exploredBlock(report: Report, pen: Pen): string[] {
  const { explored } = report;
  if (!explored) return [];
  const title = pen.wrap(`${pen.paint("Explored", "bold")}  `, describeTrials(explored), "quiet");
  if (explored.length === 0) return title;
  const totals = countTrials(explored);
  const inUse = <T>(cells: readonly T[]): T[] => cells.filter((_, index) => index === 0 || totals[index]);
  const rows = explored.map((request) => {
    const tone = toneOf(request, report);
    const counts = [request.calls.length, ...inUse(countTrials([request]))];
    return [
      `${pen.paint(MARKS[tone], tone)} ${pen.paint(nameOfRequest(request, explored))}`,
      ...counts.map((count) => (count > 0 ? String(count) : pen.paint("·", "quiet"))),
      pen.paint(rulesOfRequest(request, report).join(", "), tone),
      pen.paint(placeAmongAlike(request, report), "quiet"),
    ];
  });
  const headings = ["", "calls", ...inUse(VERDICTS).map((verdict) => VERDICT_TITLES[verdict]), "", ""];
  const reasons = [...describeGaps(explored), ...skippedLines(report)];
  const more = reasons.length > MAX_REASONS ? [`and ${reasons.length - MAX_REASONS} more in --html and --json`] : [];
  const below = [...reasons.slice(0, MAX_REASONS), ...more].flatMap((line) => pen.wrap("  ", line, "quiet"));
  return [
    ...title,
    ...align([headings.map((heading) => pen.paint(heading, "quiet")), ...rows]),
    ...(below.length > 0 ? ["", ...below] : []),
  ];
}
