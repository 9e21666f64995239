import type { MatrixCell, Report } from "../../model/report.js";
import { groupBy } from "../../util/group.js";
import { MARKS, VERDICT_TONES } from "../describe.js";
import { type MatrixColumn, matrixColumns, rulesOfCell } from "../matrix-columns.js";
import { align, type Pen, widthOf } from "./pen.js";

/** Red is kept for verdicts: under a fault, a failing answer is often the right one. */
const OUTCOME_TONES = { up: "plain", down: "warn", unsent: "quiet" } as const;

function answerText(column: MatrixColumn, cell: MatrixCell, pen: Pen): string {
  const answer = column.answer(cell);
  if (!answer) return pen.paint("·", "quiet");
  return pen.paint(answer.text, OUTCOME_TONES[answer.outcome]);
}

function verdictText(cell: MatrixCell, report: Report, pen: Pen): string {
  const tone = VERDICT_TONES[cell.verdict];
  const rules = rulesOfCell(cell, report).join(", ");
  const words = cell.verdict === "known" ? `known ${rules}` : rules || cell.verdict;
  return pen.paint(`${MARKS[tone]} ${words}`, tone);
}

/** Each reason once, after the cells that share it. */
function reasonLines(matrix: MatrixCell[], pen: Pen): string[] {
  const explained = matrix.filter(({ reason }) => reason);
  return [...groupBy(explained, ({ verdict, reason }) => `(${verdict}): ${reason}`)].flatMap(([reason, cells]) => {
    const names = cells.map(({ dependency, fault }) => `${dependency} ${fault}`).join(", ");
    return pen.wrap("  ", `${names} ${reason}`, "quiet");
  });
}

/** The audit: a row for each dependency and fault. Where requests' names do not fit, they move to a key below. */
export function matrixBlock(report: Report, pen: Pen): string[] {
  const { matrix = [] } = report;
  if (matrix.length === 0) return [];
  const columns = matrixColumns(matrix);
  const rows = [...groupBy(matrix, ({ dependency }) => dependency).values()].flatMap((cells) =>
    cells.map((cell, index) => [
      pen.paint(index === 0 ? cell.dependency : "", "bold"),
      pen.paint(cell.fault),
      ...columns.map((column) => answerText(column, cell, pen)),
      verdictText(cell, report, pen),
    ]),
  );
  const table = (titles: string[]): string[] =>
    align([["", "fault", ...titles, "verdict"].map((title) => pen.paint(title, "quiet")), ...rows]);

  const titles = columns.map(({ title }) => title);
  const full = table(titles);
  const roomForVerdict = 12;
  const fits = widthOf(full[0] ?? "") + roomForVerdict <= pen.width;
  const probes = titles.filter((title) => title === "live" || title === "ready");
  const requests = titles.slice(probes.length);
  const key = requests.map((title, index) => `  ${pen.paint(`[${index + 1}] ${title}`, "quiet")}`);
  const below = [...(fits ? [] : key), ...reasonLines(matrix, pen)];
  return [
    pen.paint("Audit", "bold"),
    ...(fits ? full : table([...probes, ...requests.map((_, index) => `[${index + 1}]`)])),
    ...(below.length > 0 ? ["", ...below] : []),
  ];
}
