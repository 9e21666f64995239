/** One drill file of the release's, against the release's code, in a world of its own. */
import { StartError } from "../../core/errors.js";
import type { Result, ScenarioObservation } from "../../model/history.js";
import type { ScenarioTask } from "../../model/task.js";
import { type FileRun, NO_SYMPTOMS, type TroubleContext, troublesIn } from "../../upgrade/troubles.js";
import type { Stage } from "../../world/stage.js";
import type { World } from "../../world/world.js";
import { runBefore } from "../lifecycle/before.js";
import { runInOrder } from "../lifecycle/between-tasks.js";
import { awaitReady } from "../lifecycle/ready.js";
import type { Session } from "../session.js";
import { runScenario } from "../tasks/scenario.js";
import { sessionIn } from "./boot.js";
import { StatementLog } from "./statements.js";

/** The `place` of a service that does not get as far as its first scenario. */
export const AT_START = "start";

export interface Interlude {
  beforeStart?(world: World): Promise<unknown>;
  afterStart?(world: World): Promise<unknown>;
}

async function runFile(session: Session, tasks: ScenarioTask[], seen: Map<string, ScenarioObservation>): Promise<void> {
  const keep = (result: Result): void => void (result.kind === "scenario" && seen.set(result.task.id, result));
  await runBefore(session);
  await runInOrder(session, tasks, (task, isLast) => runScenario(session, task, isLast), keep);
  await session.effects?.pause();
}

export function replay(
  stage: Stage,
  tasks: ScenarioTask[],
  context: TroubleContext,
  { beforeStart, afterStart }: Interlude = {},
): Promise<FileRun> {
  return stage.inWorld(async (world) => {
    await beforeStart?.(world);
    return StatementLog.during(world, context.config, async ({ refusals }) => {
      const seen = new Map<string, ScenarioObservation>();
      let place = AT_START;
      try {
        await stage.starting(() => world.start());
        const session = sessionIn(stage, world);
        await awaitReady(session);
        if (afterStart) await afterStart(world).then(() => refusals.splice(0));
        place = "before";
        await runFile(session, tasks, seen);
        return { troubles: troublesIn([...seen.values()], refusals, context), refusals };
      } catch (error) {
        if (!(error instanceof StartError)) throw error;
        const { at = context.config.service.at, log = [] } = error.details;
        const stopped = { ...NO_SYMPTOMS, place, at, mishap: error.message, refusals, log };
        return { troubles: [...troublesIn([...seen.values()], [], context), stopped], refusals };
      }
    });
  });
}
