import type { StepResult } from "../model/history.js";
import type { RecordedQuery } from "../model/query.js";

/** What `record` pins: the shapes that the step caused in both runs. */
export function queriesToPin({ queries: first }: StepResult, { queries: second }: StepResult): RecordedQuery[] {
  const inBoth = first.filter(({ sql, verdict }) =>
    second.some((other) => other.sql === sql && other.verdict === verdict),
  );
  return inBoth
    .filter(({ verdict }) => verdict !== "unknown")
    .map(({ sql, verdict }) => ({ sql, indexed: verdict === "indexed" }))
    .sort((a, b) => (a.sql < b.sql ? -1 : 1));
}
