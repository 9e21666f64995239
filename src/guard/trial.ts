import type { Project } from "../model/config.js";
import type { RequestStep, Scenario } from "../model/drill.js";
import type { History } from "../model/history.js";
import type { Report, ScenarioResult } from "../model/report.js";
import type { Task } from "../model/task.js";
import type { VerifyOptions } from "../run/options.js";
import { verifyProject } from "../run/verify.js";
import { type Exchange, withRepeats } from "../util/http.js";

/** A run of `verify`, with what the guard has to know of it that the report does not say. */
export interface Trial {
  report: Report;
  /** Each row of the report that ran or skipped a drill's scenario, or judged a `fail` step or a `hold` in one. */
  rows: { scenario: Scenario; row: ScenarioResult }[];
  exchanges: Exchange[];
  /** The requests that exploring took up. */
  explored: RequestStep[];
}

/** Says of the run's own findings which came from the base, where recording again cannot help. */
function attribute(report: Report, rows: Trial["rows"]): Report {
  const fromBase = new Set(rows.filter(({ scenario }) => scenario.fromBase).map(({ row }) => row.id));
  const next = "This is the step as the base has it, so no edit to the drill helps. Fix the service.";
  const findings = report.findings.map((finding) =>
    finding.rule === "mismatch" && fromBase.has(finding.scenario ?? "") ? { ...finding, next } : finding,
  );
  return { ...report, findings };
}

function scenarioOf(task: Task): Scenario | undefined {
  if (task.kind === "scenario") return task.scenario;
  const isReplay = task.kind === "explore" && (task.path.only || task.path.onlyRace);
  return isReplay ? task.path.steps[task.position]?.scenario : undefined;
}

/** Runs a project that holds scenarios of the base's. */
export async function runTrial(project: Project, options: VerifyOptions): Promise<Trial> {
  let history: Pick<History, "observations" | "skipped"> = { observations: [], skipped: [] };
  const onHistory = (given: History): void => {
    history = given;
  };
  const report = await verifyProject(project, { ...options, onHistory });
  // The report lists its rows in this order.
  const rows = [...history.observations, ...history.skipped].flatMap(({ task }, index) => {
    const row = report.scenarios[index];
    const scenario = scenarioOf(task);
    return scenario && row ? { scenario, row } : [];
  });
  const exchanges = history.observations.flatMap(({ events }) =>
    events.flatMap((event) => (event.kind === "exchange" && !event.sentTo ? withRepeats(event) : [])),
  );
  const explored = history.observations.flatMap(({ task }) =>
    task.kind === "explore" && !scenarioOf(task) ? task.step : [],
  );
  return { report: attribute(report, rows), rows, exchanges, explored };
}
