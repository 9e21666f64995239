/** Has the release's drills fill a database, for the branch to migrate. */
import { hasFailed } from "../../criteria/scenario.js";
import type { Step } from "../../model/drill.js";
import type { ScenarioTask } from "../../model/task.js";
import type { Refusal } from "../../model/upgrade.js";
import type { Stage } from "../../world/stage.js";
import type { World } from "../../world/world.js";
import { runBefore } from "../lifecycle/before.js";
import { runScenario } from "../tasks/scenario.js";
import { startUp } from "./boot.js";
import { StatementLog } from "./statements.js";

/** What leaves rows, with no fault to wait for. */
const FILLING: Step["kind"][] = ["request", "run", "wait", "together", "restart"];

export interface Filling {
  /** Every name in the statements that the requests caused, in lower case. */
  served: Set<string>;
  refusals: Refusal[];
  /** The files that did not get their usual statuses after the others, as when both sign up one user. */
  left: ScenarioTask[][];
}

/** The files share one database, so an answer's body may well differ from its recording. */
function asFiller(task: ScenarioTask): ScenarioTask[] {
  const { steps } = task.scenario;
  if (!steps.every(({ kind }) => FILLING.includes(kind))) return [];
  const loosened = steps.map((step): Step => {
    if (step.kind !== "request" || step.expect?.eventually !== undefined) return step;
    return { ...step, recorded: undefined, expect: { status: step.expect?.status ?? step.recorded?.status } };
  });
  return [{ ...task, scenario: { ...task.scenario, steps: loosened } }];
}

/** Leaves the service stopped. The first file has had its turn, however that went. */
export async function fill(stage: Stage, world: World, files: ScenarioTask[][]): Promise<Filling> {
  const { config } = stage.shared.project;
  const session = await StatementLog.during(world, config, (log) => startUp(stage, world, log));
  return StatementLog.during(world, config, async (log) => {
    await runBefore(session);
    const left = new Set<ScenarioTask[]>();
    for (const file of files) {
      for (const task of file.flatMap(asFiller)) {
        await session.begin();
        if (session.crashed || hasFailed(await runScenario(session, task, false))) left.add(file);
      }
    }
    await session.effects?.pause();
    await world.stop();
    return {
      refusals: log.refusals,
      served: new Set(log.statements.flatMap(({ words }) => words)),
      left: files.slice(1).filter((file) => left.has(file)),
    };
  });
}
