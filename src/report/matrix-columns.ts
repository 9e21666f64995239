/** The audit's matrix, as every format lays it out. */
import { passes } from "../model/exchange.js";
import type { AnswerSummary, Finding, MatrixCell } from "../model/report.js";
import { describeAnswer } from "./describe.js";
import { unique } from "./group.js";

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

function probeColumn(probe: "live" | "ready"): MatrixColumn {
  return {
    title: probe,
    answer(cell) {
      const answer = cell[probe];
      return answer ? shown(answer, passes(answer)) : undefined;
    },
  };
}

/** Two requests with one name get a column each. */
function trafficColumns(matrix: MatrixCell[], title: string): MatrixColumn[] {
  const answers = (cell: MatrixCell): MatrixCell["traffic"] => cell.traffic.filter(({ request }) => request === title);
  const length = Math.max(...matrix.map((cell) => answers(cell).length));
  return Array.from({ length }, (_, index) => ({
    title,
    answer(cell) {
      const answer = answers(cell)[index];
      return answer && shown(answer, answer.ok);
    },
  }));
}

/** The probes that are configured, then the traffic. */
export function matrixColumns(matrix: MatrixCell[]): MatrixColumn[] {
  const probes = (["live", "ready"] as const).filter((probe) => matrix.some((cell) => cell[probe]));
  const requests = unique(matrix.flatMap((cell) => cell.traffic.map(({ request }) => request)));
  return [...probes.map(probeColumn), ...requests.flatMap((title) => trafficColumns(matrix, title))];
}

/** The rules behind a verdict of `failed` or `warning`. */
export function rulesOfCell({ verdict, scenario }: MatrixCell, findings: Finding[]): string[] {
  if (verdict !== "failed" && verdict !== "warning") return [];
  return unique(findings.filter((finding) => finding.scenario === scenario).map(({ rule }) => rule));
}
