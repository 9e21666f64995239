import type { Report } from "../../model/report.js";
import { describeCoverage } from "../describe.js";
import { type Content, markup } from "../markup.js";
import { section, table } from "./parts.js";

export function coverageSection({ coverage = [] }: Report): Content {
  if (coverage.length === 0) return false;
  const statuses = (list: string[], kind: string): Content =>
    list.map((status) => markup`<span class="answer ${kind}">${status}</span> `);
  const rows = coverage.map(
    ({ operation, reached, missed }) =>
      markup`<tr><td><code>${operation}</code></td><td>${statuses(reached, "up")}</td><td>${statuses(missed, "missed")}</td></tr>\n`,
  );
  const content = table("Coverage", ["Operation", "Reached", "Not reached"], markup`<tbody>${rows}</tbody>`);
  return section("coverage", "Coverage", describeCoverage(coverage), content);
}
