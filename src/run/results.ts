/** The rows of a report, from what was seen and what was found. */

import type { Redactor } from "../core/redactor.js";
import { howItMissedLimit } from "../criteria/budget.js";
import type { BudgetObservation, History, Observation } from "../model/history.js";
import type { BudgetResult, Finding, ScenarioResult } from "../model/report.js";
import type { Task } from "../model/task.js";
import { suggestedLimit } from "../rules/budget.js";
import { fails } from "./conclude.js";
import { hasVerdict } from "./explored.js";
import { timelineOf } from "./timeline.js";

/** A task ends at a crash or a mismatch. Where the config forgives those, what came after was still not run. */
function wasCutShort(seen: Observation): boolean {
  if (seen.kind !== "scenario") return seen.crash !== undefined;
  return seen.steps.length < seen.task.scenario.steps.filter(({ kind }) => kind === "request").length;
}

/** A row for each task: those that ran, and then those that were skipped. */
export function scenarioResults(
  run: History,
  findings: Finding[],
  redactor: Redactor,
  strict = false,
): ScenarioResult[] {
  const failed = new Set(findings.filter((finding) => fails(finding, strict)).map(({ scenario }) => scenario));
  const head = ({ id, at, name }: Task): Pick<ScenarioResult, "id" | "file" | "line" | "name"> => ({ id, ...at, name });
  return [
    ...run.observations.map((seen): ScenarioResult => {
      const rest = { ms: Math.round(seen.ms), timeline: timelineOf(seen, redactor) };
      if (failed.has(seen.task.id)) return { ...head(seen.task), status: "failed", ...rest };
      if (seen.kind === "explore" && (seen.unfinished || !hasVerdict(seen)))
        return {
          ...head(seen.task),
          status: "skipped",
          reason: seen.unfinished
            ? `it was not explored to the end: ${seen.unfinished}`
            : "none of its trials has a verdict",
          ...rest,
        };
      if (seen.kind === "upgrade" && !seen.hasMigration)
        return { ...head(seen.task), name: `${seen.task.name}, with no migration`, status: "passed", ...rest };
      if (!wasCutShort(seen)) return { ...head(seen.task), status: "passed", ...rest };
      return {
        ...head(seen.task),
        status: "skipped",
        reason: "it ended early, on a rule that is turned down",
        ...rest,
      };
    }),
    ...run.skipped.map(
      ({ task, reason }): ScenarioResult => ({ ...head(task), status: "skipped", ms: 0, reason, timeline: [] }),
    ),
  ];
}

function boundaryOf(forced: BudgetObservation["forced"]): BudgetResult["boundary"] {
  if ("untested" in forced) return "untested";
  return howItMissedLimit(forced).length > 0 ? "not enforced" : "enforced";
}

export function budgetResult({ task, samplesMs, forced }: BudgetObservation): BudgetResult {
  return {
    scenario: task.id,
    name: task.name,
    limitMs: task.budget.limit,
    samplesMs: samplesMs.map(Math.round),
    suggestedLimitMs: suggestedLimit(Math.max(...samplesMs)),
    boundary: boundaryOf(forced),
  };
}
