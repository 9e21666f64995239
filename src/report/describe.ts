import { describeDuration } from "../model/duration.js";
import { describeSpan } from "../model/errors.js";
import type { AnswerSummary, BudgetResult, Finding, MatrixCell, OperationCoverage } from "../model/report.js";
import { plural } from "../model/text.js";
import { unique } from "./group.js";

/** How something should strike a reader. Each format picks its own colour or mark for it. */
export type Tone = "good" | "bad" | "warn" | "quiet";

export interface Toned {
  text: string;
  tone: Tone;
}

export const MARKS: Record<Tone, string> = { good: "✓", bad: "✗", warn: "!", quiet: "–" };

export const SEVERITY_TONES = { error: "bad", warning: "warn" } as const;

export const STATUS_TONES = { passed: "good", failed: "bad", skipped: "warn" } as const;

export const VERDICT_TONES: Record<MatrixCell["verdict"], Tone> = {
  honest: "good",
  tolerated: "good",
  warning: "warn",
  failed: "bad",
  "no effect": "quiet",
  skipped: "quiet",
};

export const BOUNDARY_TONES = { enforced: "good", "not enforced": "bad", untested: "warn" } as const;

export function placeOf({ file, line }: { file?: string; line?: number }): string | undefined {
  return file === undefined ? undefined : describeSpan({ file, line });
}

export function describeAnswer(answer: AnswerSummary): string {
  return answer.status === null ? answer.why : String(answer.status);
}

/** An answer in the matrix. `ok` says whether it was a success, not whether it was the truth. */
export interface MatrixAnswer {
  text: string;
  ok: boolean;
  ms?: number;
}

export interface MatrixColumn {
  title: string;
  /** Nothing where the request was not sent. */
  answer(cell: MatrixCell): MatrixAnswer | undefined;
}

function shown(answer: AnswerSummary, ok: boolean): MatrixAnswer {
  return { text: describeAnswer(answer), ok, ms: answer.status === null ? undefined : answer.ms };
}

/** The probes that are configured, then the traffic. Two requests with one name get a column each. */
export function matrixColumns(matrix: MatrixCell[]): MatrixColumn[] {
  const probes = (["live", "ready"] as const)
    .filter((probe) => matrix.some((cell) => cell[probe]))
    .map(
      (probe): MatrixColumn => ({
        title: probe,
        answer: ({ [probe]: answer }) =>
          answer ? shown(answer, answer.status !== null && answer.status >= 200 && answer.status < 400) : undefined,
      }),
    );
  const traffic = unique(matrix.flatMap((cell) => cell.traffic.map(({ request }) => request))).flatMap((title) => {
    const answers = (cell: MatrixCell): MatrixCell["traffic"] =>
      cell.traffic.filter(({ request }) => request === title);
    const length = Math.max(...matrix.map((cell) => answers(cell).length));
    return Array.from(
      { length },
      (_, index): MatrixColumn => ({
        title,
        answer(cell) {
          const answer = answers(cell)[index];
          return answer && shown(answer, answer.ok);
        },
      }),
    );
  });
  return [...probes, ...traffic];
}

/** The rules behind a verdict of `failed` or `warning`. */
export function rulesOfCell({ verdict, scenario }: MatrixCell, findings: Finding[]): string[] {
  if (verdict !== "failed" && verdict !== "warning") return [];
  return unique(findings.filter((finding) => finding.scenario === scenario).map(({ rule }) => rule));
}

/** A limit wants to be twice the slowest sample. */
export function sampleTone(ms: number, { limitMs }: BudgetResult): Tone {
  if (ms > limitMs) return "bad";
  return ms * 2 > limitMs ? "warn" : "good";
}

/** `5 samples, 61ms to 118ms`, with the limit to use where the present one is too near. */
export function describeSamples(budget: BudgetResult): Toned {
  const { samplesMs, suggestedLimitMs } = budget;
  if (samplesMs.length === 0) return { text: "no samples", tone: "warn" };
  const slowest = Math.max(...samplesMs);
  const tone = sampleTone(slowest, budget);
  const range = unique([Math.min(...samplesMs), slowest].map(describeDuration)).join(" to ");
  const advice = tone === "good" ? "" : `; try a limit of ${describeDuration(suggestedLimitMs)}`;
  return { text: `${plural(samplesMs.length, "sample")}, ${range}${advice}`, tone };
}

export function describeCoverage(coverage: OperationCoverage[]): string {
  const operations = coverage.filter(({ reached }) => reached.length > 0).length;
  const reached = coverage.flatMap((operation) => operation.reached).length;
  const all = reached + coverage.flatMap((operation) => operation.missed).length;
  return `${operations} of ${plural(coverage.length, "operation")} and ${reached} of ${plural(all, "response")} reached`;
}

export function diffTone(line: string): Tone {
  if (line.startsWith("-")) return "good";
  return line.startsWith("+") ? "bad" : "quiet";
}
