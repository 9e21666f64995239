import { UsageError } from "../core/errors.js";
import type { Config } from "../model/config.js";
import type { Drill, Scenario } from "../model/drill.js";
import type { Plan, ScenarioTask } from "../model/task.js";
import { stepType } from "../steps/index.js";
import { describeRequest } from "../util/http.js";
import { aloneTask, budgetTask, coldTasks, floorTasks, scenarioTask, uniqueIds } from "./tasks.js";

export interface DrillPlanning {
  floor: boolean;
  cold: boolean;
  budgets: boolean;
  /** The service is already running, so nothing can be broken, restarted or looked into. */
  running: boolean;
}

function whySkipped({ steps }: Scenario): string | undefined {
  const need = steps.map((step) => stepType(step).needsWorld(step)).find(Boolean);
  return need && `it has ${need}, and under --url the service is not ours`;
}

/** The floor in one world, and each drill file in another. */
export function planDrills(config: Config, drills: Drill[], { floor, cold, budgets, running }: DrillPlanning): Plan {
  const floorWorld = floor ? floorTasks(config) : [];
  const unique = uniqueIds();
  const files = drills.map(({ scenarios }) => scenarios.map(scenarioTask).map(unique));
  const timed = budgets ? drills.flatMap((drill) => drill.budgets.map(budgetTask).map(unique)) : [];

  if (running) {
    const reasons = new Map(files.flat().map((task) => [task, whySkipped(task.scenario)]));
    const skipped = [
      ...[...floorWorld, ...timed].map((task) => ({ task, reason: "under --url the service is not ours to break" })),
      ...[...reasons].flatMap(([task, reason]) => (reason ? { task, reason } : [])),
    ];
    const worlds = files.map((tasks) => tasks.filter((task) => !reasons.get(task)));
    return { worlds: worlds.filter((tasks) => tasks.length > 0), timed: [], onSuspicion: [], skipped };
  }

  // The first scenario of a file is alone already.
  const eachAlone = (tasks: ScenarioTask[]): ScenarioTask[][] =>
    tasks.slice(1).map(({ scenario }, index) => [unique(aloneTask(scenario, tasks.slice(0, index + 2)))]);
  return {
    worlds: [floorWorld, ...files, ...(cold ? files.flatMap(eachAlone) : [])].filter((tasks) => tasks.length > 0),
    timed: [...(cold ? coldTasks(config) : []), ...timed],
    onSuspicion: cold ? [] : coldTasks(config),
    skipped: [],
  };
}

/** Whether an entry of `expect` holds the answer to nothing. */
function saysNothing([key, value]: [string, unknown]): boolean {
  return (
    key === "eventually" ||
    (key !== "json" && key !== "effects" && typeof value === "object" && Object.keys(value ?? {}).length === 0)
  );
}

/** A pass is proof only if something was compared. */
export function requireComparisons(drills: Drill[]): void {
  for (const { steps, at, name } of drills.flatMap(({ scenarios }) => scenarios)) {
    const requests = steps.filter((step) => step.kind === "request");
    if (requests.length === 0 && !steps.some(({ kind }) => kind === "together"))
      throw new UsageError(`The scenario "${name}" sends no request, so it proves nothing.`, { at });
    // A replay is judged by the rules of `explore`, which compare it with clean runs.
    const judged = requests.filter((request) => steps[steps.indexOf(request) - 1]?.kind !== "fail");
    const bare = judged.find(({ expect = {}, recorded }) => !recorded && Object.entries(expect).every(saysNothing));
    if (!bare) continue;
    throw new UsageError(
      `${describeRequest(bare)} has nothing under "expect" or "recorded" to compare its answer with.`,
      {
        at: bare.at,
        next: "Run `firedrill record`, or add an `expect`.",
      },
    );
  }
}
