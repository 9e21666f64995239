import type { Report, ScenarioResult } from "../../model/report.js";
import { describeDuration } from "../../util/duration.js";
import { groupBy } from "../../util/group.js";
import { MARKS, STATUS_TONES } from "../describe.js";
import type { Pen } from "./pen.js";

function scenarioLines({ name, status, ms, reason }: ScenarioResult, pen: Pen): string[] {
  // One that passes only because its findings are known gets no tick.
  const tone = status === "passed" && reason ? "warn" : STATUS_TONES[status];
  if (status === "skipped") {
    const skipped = `skipped${reason ? `: ${reason}` : ""}`;
    return [`  ${pen.paint(MARKS.quiet, tone)} ${pen.paint(name)}`, ...pen.wrap("    ", skipped, tone)];
  }
  const title = pen.paint(name, status === "failed" ? tone : "plain");
  const parts = [title, pen.paint(describeDuration(ms), "quiet"), ...(reason ? [pen.paint(reason, "warn")] : [])];
  return [`  ${pen.paint(MARKS[tone], tone)} ${parts.join("  ")}`];
}

/** One block for each file. The cells of an audit and the explored requests are left to their own tables. */
export function scenarioBlocks({ scenarios, matrix = [], explored = [] }: Report, pen: Pen): string[][] {
  const inTable = new Set([...matrix, ...explored].map(({ scenario }) => scenario));
  const files = groupBy(
    scenarios.filter(({ id }) => !inTable.has(id)),
    ({ file }) => file,
  );
  return [...files].map(([file, group]) => [
    pen.paint(file, "bold"),
    ...group.flatMap((scenario) => scenarioLines(scenario, pen)),
  ]);
}
