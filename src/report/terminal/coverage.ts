import type { Report } from "../../model/report.js";
import { describeCoverage } from "../describe.js";
import { align, type Pen } from "./pen.js";

/** A large API would otherwise push the findings off the screen. */
const MAX_ROWS = 20;

/** The operations of the OpenAPI document that have a response which no drill reached. */
export function coverageBlock({ coverage = [] }: Report, pen: Pen): string[] {
  if (coverage.length === 0) return [];
  const title = `${pen.paint("Coverage", "bold")}  ${pen.paint(describeCoverage(coverage), "quiet")}`;
  const gaps = coverage.filter(({ missed }) => missed.length > 0);
  if (gaps.length === 0) return [title];
  const rows = gaps
    .slice(0, MAX_ROWS)
    .map(({ operation, reached, missed }) => [
      pen.paint(operation),
      reached.length > 0 ? pen.paint(reached.join(" "), "good") : pen.paint("·", "quiet"),
      pen.paint(missed.join(" "), "warn"),
    ]);
  const more = `and ${gaps.length - MAX_ROWS} more; --html and --json list them all`;
  return [
    title,
    ...align([["operation", "reached", "not reached"].map((heading) => pen.paint(heading, "quiet")), ...rows]),
    ...(gaps.length > MAX_ROWS ? [`  ${pen.paint(more, "quiet")}`] : []),
  ];
}
