/** Runs a plan: worlds side by side, and then whatever has to have the machine to itself. */

import { StartError } from "../core/errors.js";
import type { ColdObservation, History, Result, ScenarioObservation, Skipped } from "../model/history.js";
import type { ColdTask, Exploration, Plan, Task, UpgradeTask, WorldTask } from "../model/task.js";
import type { Stage } from "../world/stage.js";
import type { Target } from "../world/target.js";
import { confirmEffects } from "./effects/confirm.js";
import type { Watching } from "./effects/pace.js";
import { looksSuspicious } from "./lifecycle/ready.js";
import { dropLeftovers } from "./observers/leftovers.js";
import { runBudget } from "./tasks/budget.js";
import { runCold } from "./tasks/cold.js";
import { findNeighbours } from "./tasks/neighbours.js";
import type { SetUpLog } from "./upgrade/boot.js";
import { type WorldOptions, Worlds } from "./worlds.js";

export interface EngineOptions extends WorldOptions {
  /** For a plan with an upgrade: what the stage's `setup` sent. */
  setUp?: SetUpLog;
}

/** Runs one plan, once. */
export class Engine {
  readonly #results = new Map<Task, Result>();
  readonly #worlds: Worlds;
  #explored: Result[] = [];
  #error: unknown;

  constructor(
    venue: Stage | Target,
    private readonly options: EngineOptions,
  ) {
    this.#worlds = new Worlds(venue, options);
  }

  async run(plan: Plan): Promise<History> {
    const { onProgress, watching } = this.options;
    const worlds = this.#worlds;
    const planned = [...plan.worlds.flat(), ...(plan.upgrade ? [plan.upgrade] : []), ...plan.timed];
    onProgress({ kind: "planned", count: planned.length });
    const keep = (result: Result): void => void this.#results.set(result.task, result);
    if (watching.isRerun && !watching.habits) {
      await this.#guarded(async () => {
        worlds.watching = { ...worlds.watching, habits: await worlds.listen(() => false) };
      });
    }
    const runWorld = async (tasks: WorldTask[], onIdle: () => void): Promise<void> => {
      // All but drills start from the same baseline, so each would only meet the same error.
      if (this.#error && tasks.every(({ kind }) => kind !== "scenario")) return;
      await worlds.run(tasks, keep, worlds.watching, onIdle);
    };
    const drillsDone = Promise.all(
      plan.worlds.map((tasks) => worlds.limit((onIdle) => this.#guarded(() => runWorld(tasks, onIdle)))),
    ).then(() => (watching.isRerun ? undefined : this.#guarded(() => this.#confirmBlame(plan))));
    const { upgrade } = plan;
    // The rehearsal's own error must not keep the drills from their verdict.
    const rehearsed = upgrade && worlds.tracked(upgrade, () => this.#rehearse(upgrade, drillsDone)).then(keep);
    await Promise.allSettled([drillsDone, rehearsed]);

    for (const result of [...this.#results.values()]) {
      if (result.kind !== "scenario") continue;
      await this.#guarded(async () => {
        const passesAfter = await findNeighbours(result, this.#results, (tasks) => worlds.tryOut(tasks));
        if (passesAfter) keep({ ...result, passesAfter });
      });
    }
    for (const task of plan.onSuspicion.filter(({ probeName }) => worlds.suspects.has(probeName))) {
      await this.#guarded(() => this.#confirmSuspect(task));
    }
    const { exploration } = plan;
    if (exploration) await this.#guarded(() => this.#explore(exploration));
    for (const task of plan.timed) {
      const run = (): Promise<Result> =>
        task.kind === "cold" ? this.#runCold(task) : runBudget(worlds.freshStart, task);
      await this.#guarded(async () => keep(await worlds.tracked(task, run)));
    }
    await this.#guarded(async () => rehearsed);
    return this.#historyOf(planned, plan);
  }

  /** The results in the order of the plan. */
  #historyOf(planned: Task[], plan: Plan): History {
    const results = [
      ...planned.map(
        (task): Result => this.#results.get(task) ?? { kind: "skipped", task, reason: "an error ended its run" },
      ),
      ...plan.onSuspicion.flatMap((task) => this.#results.get(task) ?? []),
      ...this.#explored,
    ];
    return {
      observations: results.filter((result) => result.kind !== "skipped"),
      skipped: [
        ...results.filter((result) => result.kind === "skipped"),
        ...plan.skipped.map((skip): Skipped => ({ kind: "skipped", ...skip })),
      ],
      connected: [...this.#worlds.shared.connected],
      habits: this.#worlds.watching.habits,
      error: this.#error,
    };
  }

  /** Keeps the first error. Other worlds may still give a verdict, unless the service does not start at all. */
  async #guarded(work: () => Promise<void>): Promise<void> {
    if (this.#error instanceof StartError || this.options.signal.aborted) return;
    try {
      await work();
    } catch (error) {
      this.#error ??= error;
    }
  }

  /** Makes sure that the effects and scans which would fail a step are that step's own. */
  async #confirmBlame({ worlds }: Plan): Promise<void> {
    const scenariosOf = (tasks: WorldTask[]): ScenarioObservation[] =>
      tasks.flatMap((task) => this.#results.get(task) ?? []).filter((result) => result.kind === "scenario");
    const runs = worlds.map(scenariosOf);
    const { config, accepted } = this.options.project;
    const rerun = (tasks: WorldTask[], watching: Watching): Promise<Result[]> =>
      this.#worlds.limit((onIdle) => this.#worlds.tryOut(tasks, watching, onIdle));
    await confirmEffects(runs, {
      config,
      mayBeKnown: !!accepted?.some(({ rule }) => rule === "effects-changed"),
      listen: (isEnough) => this.#worlds.listen(isEnough),
      rerun,
    });
    await Promise.all(
      runs.map((run) =>
        dropLeftovers(run, config, (tasks, leftovers) =>
          rerun(tasks, { ...this.#worlds.watching, isRerun: true, leftovers }),
        ),
      ),
    );
  }

  async #rehearse(task: UpgradeTask, drillsDone: Promise<unknown>): Promise<Result> {
    const { stage, limit } = this.#worlds;
    const { setUp } = this.options;
    if (!setUp) throw new Error("an upgrade needs the log of the stage's setup");
    const { runUpgrade } = await import("./upgrade/rehearse.js");
    return runUpgrade(task, { stage, setUp, limit, drillsDone });
  }

  async #explore(exploration: Exploration): Promise<void> {
    const { stage, shared, limit, limitIdle } = this.#worlds;
    const { explore } = await import("./explore/explore.js");
    const { results, error } = await explore(exploration, { ...this.options, stage, shared, limit, limitIdle });
    this.#explored = results;
    if (error) throw error;
  }

  #runCold(task: ColdTask): Promise<ColdObservation> {
    return runCold(this.#worlds.freshStart, task, this.options.project.config.service.probeTimeout);
  }

  /**
   * A start among other worlds proves nothing, so a probe that looked wrong there is reported only if it does alone
   * too. Without `--cold`, this is the only cold start that `verify` times.
   */
  async #confirmSuspect(task: ColdTask): Promise<void> {
    this.options.onProgress({ kind: "phase", text: `Starting alone, to time ${task.probe.path}` });
    const cold = await this.#runCold(task);
    const { probeTimeout } = this.options.project.config.service;
    if (looksSuspicious({ ...cold, exchange: cold.first }, probeTimeout)) this.#results.set(task, cold);
  }
}
