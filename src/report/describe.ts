import { describeSpan } from "../core/errors.js";
import type { AnswerSummary, BudgetResult, MatrixCell, NotSent, OperationCoverage } from "../model/report.js";
import { describeDuration } from "../util/duration.js";
import { unique } from "../util/group.js";
import { plural } from "../util/text.js";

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
  known: "warn",
  "no effect": "quiet",
  undecided: "warn",
  skipped: "quiet",
};

export const BOUNDARY_TONES = { enforced: "good", "not enforced": "bad", untested: "warn" } as const;

/** `file:line`, or nothing where there is no file. */
export function placeOf({ file, line }: { file?: string; line?: number }): string | undefined {
  return file === undefined ? undefined : describeSpan({ file, line });
}

/** `a, b and 3 more` */
export function listSome(items: string[], count: number): string {
  return items.slice(0, count).join(", ") + (items.length > count ? ` and ${items.length - count} more` : "");
}

export function describeAnswer(answer: AnswerSummary | NotSent): string {
  return answer.status === null ? answer.why : String(answer.status);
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

/** In a diff, `-` is what was wanted and `+` what came. */
export function diffTone(line: string): Tone {
  if (line.startsWith("-")) return "good";
  return line.startsWith("+") ? "bad" : "quiet";
}
