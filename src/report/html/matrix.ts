import type { MatrixCell, Report } from "../../model/report.js";
import { describeDuration } from "../../util/duration.js";
import { groupBy } from "../../util/group.js";
import { VERDICT_TONES } from "../describe.js";
import { type Content, type Markup, markup } from "../markup.js";
import { type MatrixColumn, matrixColumns, rulesOfCell } from "../matrix-columns.js";
import { type Accusation, accusationsIn, wrongInCell } from "../wrong-answers.js";
import { answerBadge, badge, scenarioLink, section, table } from "./parts.js";

/** On a narrow screen a row is a card, in which each answer has its column's title beside it. */
function answerCell(column: MatrixColumn, cell: MatrixCell, accusations: Accusation[]): Markup {
  const answer = column.answer(cell);
  if (!answer) return markup`<td></td>`;
  const time = answer.ms !== undefined && markup` <small>${describeDuration(answer.ms)}</small>`;
  const shown = answerBadge(answer.text, answer.outcome, wrongInCell(accusations, column.title, answer));
  return markup`<td data-title="${column.title}"><span>${shown}${time}</span></td>`;
}

function verdictCell(cell: MatrixCell, report: Report): Markup {
  const why = [...rulesOfCell(cell, report), cell.reason ?? []].flat().join(", ");
  const verdict = scenarioLink(report, cell.scenario, badge(VERDICT_TONES[cell.verdict], cell.verdict));
  return markup`<td class="verdict">${verdict} <small>${why}</small></td>`;
}

export function matrixSection(report: Report): Content {
  const { matrix = [] } = report;
  if (matrix.length === 0) return false;
  const columns = matrixColumns(matrix);
  const accused = accusationsIn(report);
  const bodies = [...groupBy(matrix, ({ dependency }) => dependency)].map(([dependency, cells]) => {
    const heading = markup`<th scope="rowgroup" rowspan="${cells.length}">${dependency}</th>`;
    const rows = cells.map((cell, index) => {
      const answers = columns.map((column) => answerCell(column, cell, accused.get(cell.scenario) ?? []));
      return markup`<tr class="${VERDICT_TONES[cell.verdict]}">${index === 0 && heading}<td class="fault-name">${cell.fault}</td>${answers}${verdictCell(cell, report)}</tr>\n`;
    });
    return markup`<tbody>${rows}</tbody>`;
  });
  const headings = ["Dependency", "Fault", ...columns.map(({ title }) => markup`<code>${title}</code>`), "Verdict"];
  return section(
    "audit",
    "Audit",
    "what the probes said, beside what real requests got",
    table("Audit matrix", headings, bodies),
  );
}
