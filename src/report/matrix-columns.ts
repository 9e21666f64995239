/** The audit's matrix, as every format lays it out. */
import { passes } from "../criteria/answers.js";
import type { AnswerSummary, MatrixCell, NotSent, Report } from "../model/report.js";
import { unique } from "../util/group.js";
import { describeAnswer } from "./describe.js";

/** An answer in the matrix. `outcome` says whether it was a success, not whether it was the truth. */
export interface MatrixAnswer {
  text: string;
  outcome: "up" | "down" | "unsent";
  ms?: number;
}

export interface MatrixColumn {
  title: string;
  /** Nothing where the cell was skipped. */
  answer(cell: MatrixCell): MatrixAnswer | undefined;
}

function shown(answer: AnswerSummary | NotSent, ok: boolean): MatrixAnswer {
  const text = describeAnswer(answer);
  if (answer.status !== null) return { text, outcome: ok ? "up" : "down", ms: answer.ms };
  return { text, outcome: answer.why === "not sent" ? "unsent" : "down" };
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

/** The rules behind a verdict of `failed`, `warning` or `known`. */
export function rulesOfCell({ verdict, scenario }: MatrixCell, { findings, known = [] }: Report): string[] {
  if (verdict !== "failed" && verdict !== "warning" && verdict !== "known") return [];
  return unique(
    (verdict === "known" ? known : findings).filter((finding) => finding.scenario === scenario).map(({ rule }) => rule),
  );
}
