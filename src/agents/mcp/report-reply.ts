/** A report as a tool's reply. Some clients show the model only its data, so that holds the brief too, and is kept short. */
import type { Finding, Report } from "../../model/report.js";
import { renderBrief } from "../../report/brief.js";
import type { Reply } from "./tool.js";

/** In characters of JSON: a report up to this long is left whole. */
const MAX_LENGTH = 4000;
/** Likewise, what each list of a longer one keeps. */
const LIST_LENGTH = 600;

export const FULL_MEANING = "For programs: give the whole report as structured content, however long it is.";

function leading<T>(items: T[]): T[] {
  let room = LIST_LENGTH;
  return items.filter((item) => {
    room -= JSON.stringify(item).length;
    return room >= 0;
  });
}

/** One for each rule that fired, so that none looks as if it had not. The brief has the evidence. */
function firstOfEachRule(findings: Finding[]): Finding[] {
  const isFirst = ({ rule, severity }: Finding, index: number): boolean =>
    findings.findIndex((other) => other.rule === rule && other.severity === severity) === index;
  return findings
    .filter(isFirst)
    .map(({ diff: _diff, detail: _detail, log: _log, replay: _replay, ...finding }) => finding);
}

function failedFirst<T>(items: T[], hasFailed: (item: T) => boolean): T[] {
  return items.toSorted((a, b) => Number(hasFailed(b)) - Number(hasFailed(a)));
}

/** Where lists are cut, failures come first in what is kept, and `omitted` counts the rest by list. */
export function replyWith(report: Report, full = false): Reply {
  const brief = renderBrief(report);
  const whole = { ...report, scenarios: report.scenarios.map(({ timeline: _, ...scenario }) => scenario) };
  if (full || JSON.stringify(whole).length <= MAX_LENGTH) return { text: brief, data: { brief, ...whole } };

  const { findings, scenarios, notes, matrix, budgets, coverage, explored, known } = whole;
  const kept = {
    findings: firstOfEachRule(findings),
    scenarios: leading(failedFirst(scenarios, ({ status }) => status === "failed")),
    notes: leading(notes),
    matrix: matrix && leading(failedFirst(matrix, ({ verdict }) => verdict === "failed")),
    budgets: budgets && leading(budgets),
    coverage: coverage && leading(coverage),
    explored: explored && leading(explored),
    known: known && leading(known),
  };
  const counts = (Object.keys(kept) as (keyof typeof kept)[]).flatMap((key) => {
    const count = (whole[key]?.length ?? 0) - (kept[key]?.length ?? 0);
    return count > 0 ? [[key, count]] : [];
  });
  return { text: brief, data: { brief, ...whole, ...kept, omitted: Object.fromEntries(counts) } };
}
