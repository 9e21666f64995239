import type { Report } from "../../model/report.js";
import { knownByReason } from "../known.js";
import type { Pen } from "./pen.js";

/** A service's first dozens would otherwise push a new finding off the screen. */
const MAX_LINES = 10;

export function knownBlock(report: Report, pen: Pen): string[] {
  const rows = knownByReason(report).flatMap(({ reason, lines }) => [
    ...pen.wrap("  ", reason),
    ...lines.slice(0, MAX_LINES).flatMap((line) => pen.wrap(`    ${pen.paint("·", "quiet")} `, line, "quiet")),
    ...(lines.length > MAX_LINES
      ? pen.wrap("    ", `and ${lines.length - MAX_LINES} more in --html and --json`, "quiet")
      : []),
  ]);
  return rows.length > 0 ? [pen.paint("Known", "bold"), ...rows] : [];
}
