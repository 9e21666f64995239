import { RULES } from "../core/rules.js";
import type { Report, ReportError } from "../model/report.js";
import { describeDuration } from "../util/duration.js";
import { plural } from "../util/text.js";
import { approvalOf } from "./approval.js";
import { type Cause, causesOf, diffOf, faultsOf } from "./causes.js";
import {
  describeCoverage,
  describeSamples,
  listSome,
  placeOf,
  SEVERITY_TONES,
  STATUS_TONES,
  type Tone,
  VERDICT_TONES,
} from "./describe.js";
import { aroundFailedCall, isFromTrial } from "./failed-call.js";
import { knownLines } from "./known.js";
import { block, folded, MAX_BLOCK_LINES, prose, table, text, wholeBlock } from "./markdown-syntax.js";
import { matrixColumns } from "./matrix-columns.js";
import { printableLog } from "./printable.js";
import { countTrials, describeGaps, describeTrials, nameOfRequest, rulesOfRequest } from "./trials.js";
import { verdictOf } from "./verdict.js";

const ICONS: Record<Tone, string> = { good: "✅", bad: "❌", warn: "⚠️", quiet: "➖" };

/** GitHub drops a job's summary past 1 MiB. */
const MAX_CAUSES = 25;
const MAX_PLACES = 11;
const MAX_ROWS = 300;
const MAX_REPLAY_LENGTH = 10_000;

function capped(headings: string[], rows: string[][]): string[] {
  if (rows.length === 0) return [];
  const more = rows.length > MAX_ROWS ? [`And ${rows.length - MAX_ROWS} more.`] : [];
  return [table(headings, rows.slice(0, MAX_ROWS)), ...more];
}

function errorBlocks(error: ReportError): string[] {
  const place = placeOf(error);
  return [
    prose(error.message),
    ...(place ? [`**At** ${text(place)}`] : []),
    ...block("text", printableLog(error.log ?? [])),
    ...(error.next ? [`**Next** ${prose(error.next)}`] : []),
  ];
}

/** Part of a drill replays nothing, so one that is too long is left out. */
function replayBlocks(replay: string | undefined): string[] {
  if (replay === undefined) return [];
  if (replay.length > MAX_REPLAY_LENGTH) return ["The HTML and JSON reports hold a drill that shows it again."];
  return folded("A drill that shows it again", [wholeBlock("yaml", [replay.trimEnd()])]);
}

function causeBlocks(cause: Cause): string[] {
  const { rule, severity, message, detail = [], log = [], next, replay } = cause.finding;
  const [diff, seen] = [block("diff", diffOf(cause)), block("text", aroundFailedCall(detail, MAX_BLOCK_LINES))];
  const places = listSome([placeOf(cause.finding) ?? [], cause.elsewhere].flat(), MAX_PLACES);
  const faults = faultsOf(cause);
  const context = [places && `**At** ${text(places)}`, faults && `**Fault** ${text(faults)}`].filter(Boolean);
  return [
    `### ${ICONS[SEVERITY_TONES[severity]]} ${rule}`,
    prose(message),
    context.join(" · "),
    ...(isFromTrial(cause.finding) ? [...seen, ...diff] : [...diff, ...seen]),
    ...folded("The service's last lines", block("text", printableLog(log))),
    `**Why** ${RULES[rule].why}`,
    `**Next** ${prose(next)}`,
    ...replayBlocks(replay),
  ];
}

function matrixBlocks({ matrix = [] }: Report): string[] {
  const columns = matrixColumns(matrix);
  return capped(
    ["Dependency", "Fault", ...columns.map(({ title }) => title), "Verdict"],
    matrix.map((cell) => [
      cell.dependency,
      cell.fault,
      ...columns.map((column) => column.answer(cell)?.text ?? ""),
      `${ICONS[VERDICT_TONES[cell.verdict]]} ${cell.verdict}${cell.reason ? `: ${cell.reason}` : ""}`,
    ]),
  );
}

function exploredBlocks(report: Report): string[] {
  const { explored } = report;
  if (!explored) return [];
  const rows = explored.map((request) => [
    nameOfRequest(request, explored),
    ...[request.calls.length, ...countTrials([request])].map(String),
    rulesOfRequest(request, report).join(", "),
  ]);
  const headings = ["Request", "Calls", "Passed", "With findings", "Undecided", "Not tried", "Rules"];
  return [
    "### Explored",
    describeTrials(explored),
    ...folded("Each request", capped(headings, rows)),
    ...listBlocks("Why trials have no verdict", describeGaps(explored)),
  ];
}

function budgetBlocks({ budgets = [] }: Report): string[] {
  return capped(
    ["Budget", "Limit", "Samples", "Boundary"],
    budgets.map((budget) => [
      budget.name,
      describeDuration(budget.limitMs),
      describeSamples(budget).text,
      budget.boundary,
    ]),
  );
}

function coverageBlocks({ coverage = [] }: Report): string[] {
  const rows = coverage.map(({ operation, reached, missed }) => [operation, reached.join(" "), missed.join(" ")]);
  return folded(`Coverage: ${describeCoverage(coverage)}`, capped(["Operation", "Reached", "Not reached"], rows));
}

function scenarioBlocks({ scenarios }: Report): string[] {
  const rows = scenarios
    .toSorted((a, b) => Number(a.status === "passed") - Number(b.status === "passed"))
    .map(({ status, name, file, ms, reason }) => [
      `${ICONS[STATUS_TONES[status]]} ${status}`,
      name,
      file,
      [status !== "skipped" && describeDuration(ms), reason].filter(Boolean).join(" · "),
    ]);
  return folded(plural(scenarios.length, "scenario"), capped(["Result", "Scenario", "File", ""], rows));
}

function listBlocks(title: string, items: string[]): string[] {
  const lines = items.slice(0, MAX_ROWS).map((item) => `- ${prose(item)}`);
  return folded(`${title} (${items.length})`, lines.length > 0 ? [lines.join("\n")] : []);
}

/** GitHub-flavoured Markdown, for a job's summary or a pull request's comment. */
export function renderMarkdown(report: Report): string {
  const { passed, word, summary } = verdictOf(report);
  const causes = causesOf(report);
  const approval = approvalOf(report);
  const blocks = [
    `## ${ICONS[passed ? "good" : "bad"]} firedrill ${report.command}: ${word}`,
    summary,
    ...(report.error ? errorBlocks(report.error) : []),
    ...matrixBlocks(report),
    ...causes.slice(0, MAX_CAUSES).flatMap(causeBlocks),
    causes.length > MAX_CAUSES ? `And ${plural(causes.length - MAX_CAUSES, "more finding")}.` : "",
    ...(approval ? ["### Digest", approval.text, ...block("text", [approval.digest])] : []),
    ...listBlocks("Known", knownLines(report)),
    ...exploredBlocks(report),
    report.budgets?.length ? "### Budgets" : "",
    ...budgetBlocks(report),
    ...scenarioBlocks(report),
    ...coverageBlocks(report),
    ...listBlocks(
      "Notes",
      report.notes.map((note) => [placeOf(note), note.message].filter(Boolean).join(": ")),
    ),
    ...listBlocks("Written", report.written ?? []),
    ...listBlocks(
      "Dependencies",
      report.dependencies.map(({ name, description }) => `${name}: ${description}`),
    ),
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}
