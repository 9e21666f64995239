/** The release's code and drills, on the branch's schema. */
import { InconclusiveError } from "../../core/errors.js";
import { routeOf } from "../../effects/places.js";
import type { ScenarioTask } from "../../model/task.js";
import type { Trouble, UpgradeFindings } from "../../model/upgrade.js";
import { confirmed, cutsShort, type FileRun, isFelt, type TroubleContext } from "../../upgrade/troubles.js";
import { settleAll } from "../../util/limiter.js";
import type { Stage } from "../../world/stage.js";
import type { World } from "../../world/world.js";
import { deploy, migrate } from "./deploy.js";
import { AT_START, type Interlude, replay } from "./replay.js";
import { mayBlameSeed, SetUpCannotRerun } from "./rerun.js";
import type { Setting } from "./setting.js";

export type OldCode = Pick<UpgradeFindings, "troubles" | "refusedStart" | "gaps">;

type Run = (tasks: ScenarioTask[]) => Promise<FileRun>;

class OldCodeTrial {
  readonly gaps: string[] = [];
  /** How many files the release fails on its own schema, other than as it has accepted, and so say nothing of the branch's. */
  broken = 0;

  constructor(
    private readonly setting: Setting,
    private readonly context: TroubleContext,
  ) {}

  on(stage: Stage, interlude?: Interlude): Run {
    return (tasks) => this.setting.limit(() => replay(stage, tasks, this.context, interlude));
  }

  async troublesOf(run: Run, tasks: ScenarioTask[], known?: FileRun): Promise<Trouble[]> {
    const first = known ?? (await run(tasks));
    if (first.troubles.length === 0) return [];
    const [second, control] = await settleAll([run(tasks), this.on(this.setting.base.stage)(tasks)]);
    const troubles = confirmed(first, second, control);
    const stop = control.troubles.find(cutsShort);
    if (stop) {
      const route = stop.request && routeOf(stop.request.step);
      const { accepted = [] } = this.setting.base.stage.shared.project;
      if (!accepted.some((entry) => entry.rule === "mismatch" && entry.route === route)) this.broken++;
      this.gaps.push(
        `The base's code fails ${stop.at.file}:${stop.at.line} on its own schema too, so what follows that step was not tried on the branch's.`,
      );
    }
    if (troubles.some(({ refusals }) => refusals.length === 0)) await this.#blameSeed(tasks, troubles, control);
    return troubles;
  }

  /** A seed that runs twice may double its rows, which is not what a deploy does. */
  async #blameSeed(tasks: ScenarioTask[], troubles: Trouble[], control: FileRun): Promise<void> {
    const { setting } = this;
    const { base, oneByOne } = setting;
    if (!mayBlameSeed(setting)) return;
    const beforeStart = (world: World): Promise<unknown> => oneByOne(() => migrate(base.stage, world));
    const twice = await this.on(base.stage, { beforeStart })(tasks);
    const [spoilt] = confirmed({ troubles, refusals: [] }, twice, control).filter(isFelt);
    if (spoilt)
      throw new SetUpCannotRerun(
        setting,
        `on the base too, ${spoilt.at.file} fails once it has been run a second time`,
      );
  }
}

/**
 * `migrated` lends worlds of the release's code whose databases the branch has migrated. If that code declines to start
 * on them, its drills run on an instance that was started before the migration.
 */
export async function runOldCode(setting: Setting, migrated: Stage, context: TroubleContext): Promise<OldCode> {
  const { task, base, branch, oneByOne } = setting;
  const trial = new OldCodeTrial(setting, context);
  const files = task.drills.length > 0 ? task.drills : [[]];
  const afterRollback = trial.on(migrated);
  const firsts = await settleAll(files.map(afterRollback));
  const isStopped = firsts.every(({ troubles }) => troubles.some(({ place }) => place === AT_START));
  const [stopped] = isStopped ? await trial.troublesOf(afterRollback, [], firsts[0]) : [];
  if (stopped?.refusals.length) return { troubles: [stopped], gaps: [] };

  // A tool may decline a database that has a migration which it does not know. Instances that are running meet it anyway.
  const { port, migrate: command, setup } = branch.config.service;
  const starts = !port || port !== base.config.service.port;
  if (stopped && !starts && !(command ?? setup)) {
    throw new InconclusiveError(
      "The base does not start on the branch's schema, and with `service.port` it cannot run while the branch migrates.",
      {
        log: stopped.log,
        next: "Set `service.migrate` to a command that migrates without listening, or have the service take `PORT`.",
      },
    );
  }
  const afterStart = (world: World): Promise<unknown> => oneByOne(() => deploy(branch.stage, world, { starts }));
  const inRollout = trial.on(base.stage, { afterStart });
  const troubles = await settleAll(
    files.map((tasks, index) =>
      stopped ? trial.troublesOf(inRollout, tasks) : trial.troublesOf(afterRollback, tasks, firsts[index]),
    ),
  );
  if (trial.broken === files.length && troubles.flat().length === 0) {
    throw new InconclusiveError(
      `${task.release.ref} fails every one of its own drill files, so it cannot be tried on the branch's schema.`,
      {
        next: `${trial.gaps[0]} If it needs packages or a build of its own, set \`service.install\`.`,
      },
    );
  }
  return { troubles: troubles.flat(), refusedStart: stopped, gaps: trial.gaps };
}
