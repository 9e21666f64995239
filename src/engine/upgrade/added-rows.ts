import type { Step } from "../../model/drill.js";
import type { Deploy } from "./deploy.js";
import { isNamedLikeLedger } from "./ledger.js";
import type { Setting } from "./setting.js";

function withAnyId(step: Step): Step {
  return step.kind === "request" ? { ...step, ignore: [...(step.ignore ?? []), "$..id"] } : step;
}

/** After a migration that adds a row, the next id is another, and no caller minds. So the release's drills then take any. */
export function allowingForRows(setting: Setting, { log }: Deploy): Setting {
  if (!log.statements.some(({ words, tables }) => words[0] === "insert" && !tables.every(isNamedLikeLedger)))
    return setting;
  const drills = setting.task.drills.map((file) =>
    file.map((task) => ({ ...task, scenario: { ...task.scenario, steps: task.scenario.steps.map(withAnyId) } })),
  );
  return { ...setting, task: { ...setting.task, drills } };
}
