/** Runs a plan: worlds side by side, and then whatever has to have the machine to itself. */

import { setTimeout as sleep } from "node:timers/promises";
import { StartError } from "../core/errors.js";
import type { Habits } from "../model/effect.js";
import type {
  ColdObservation,
  History,
  ProgressEvent,
  Result,
  ScenarioObservation,
  Skipped,
} from "../model/history.js";
import type { ColdTask, Exploration, Plan, ProbeName, Task, UpgradeTask, WorldTask } from "../model/task.js";
import { createLimiter, type Limiter } from "../util/limiter.js";
import type { WorldContext } from "../world/context.js";
import { Stage } from "../world/stage.js";
import type { Target } from "../world/target.js";
import { confirmEffects } from "./effects/confirm.js";
import { learnHabits } from "./effects/habits.js";
import { NATURAL, NO_HABITS, type Watching } from "./effects/pace.js";
import { runBefore } from "./lifecycle/before.js";
import { afterTask } from "./lifecycle/between-tasks.js";
import { warmUp } from "./lifecycle/boot.js";
import { looksSuspicious } from "./lifecycle/ready.js";
import { dropLeftovers } from "./observers/leftovers.js";
import { Session, type SessionContext } from "./session.js";
import { runBudget } from "./tasks/budget.js";
import { type FreshStart, runCold } from "./tasks/cold.js";
import { runLeak } from "./tasks/leak.js";
import { findNeighbours } from "./tasks/neighbours.js";
import { runOutage } from "./tasks/outage.js";
import { runScenario } from "./tasks/scenario.js";
import type { SetUpLog } from "./upgrade/boot.js";

export interface EngineOptions extends WorldContext {
  /** A cap on worlds at once. */
  jobs: number;
  /** How many more may be open, as long as they only wait. */
  idleJobs: number;
  recording: boolean;
  /** A rerun that is given no habits learns them first. */
  watching: Partial<Watching>;
  /** For a plan with an upgrade: what the stage's `setup` sent. */
  setUp?: SetUpLog;
  onProgress(event: ProgressEvent): void;
}

/** Runs one plan, once. */
export class Engine {
  readonly #results = new Map<Task, Result>();
  readonly #suspects = new Set<ProbeName>();
  readonly #shared: SessionContext;
  readonly #limit: Limiter;
  /** For a world that will do little but wait. */
  readonly #limitIdle: Limiter;
  #watching: Watching;
  #explored: Result[] = [];
  #error: unknown;

  /** `venue` makes the worlds, or is the one system that all scenarios run against. */
  constructor(
    private readonly venue: Stage | Target,
    private readonly options: EngineOptions,
  ) {
    this.#shared = { ...options, connected: new Set() };
    const { jobs, idleJobs, watching } = options;
    const [open, atWork] = [Math.min(jobs + idleJobs, venue instanceof Stage ? venue.capacity : 1), jobs].map(
      createLimiter,
    ) as [Limiter, Limiter];
    this.#limit = (work) => open(() => atWork(work));
    this.#limitIdle = (work) => open(() => work(() => {}));
    this.#watching = { pace: NATURAL, isRerun: false, ...watching, habits: watching.habits ?? NO_HABITS };
  }

  async run(plan: Plan): Promise<History> {
    const { onProgress, watching } = this.options;
    const planned = [...plan.worlds.flat(), ...(plan.upgrade ? [plan.upgrade] : []), ...plan.timed];
    onProgress({ kind: "planned", count: planned.length });
    const keep = (result: Result): void => void this.#results.set(result.task, result);
    if (watching.isRerun && !watching.habits) {
      await this.#guarded(async () => {
        this.#watching = { ...this.#watching, habits: await this.#listen(() => false) };
      });
    }
    const runWorld = (tasks: WorldTask[], onIdle: () => void): Promise<void> =>
      this.#runWorld(tasks, keep, this.#watching, onIdle);
    const drillsDone = Promise.all(
      plan.worlds.map((tasks) => this.#limit((onIdle) => this.#guarded(() => runWorld(tasks, onIdle)))),
    ).then(() => (watching.isRerun ? undefined : this.#guarded(() => this.#confirmBlame(plan))));
    const { upgrade } = plan;
    // The rehearsal's own error must not keep the drills from their verdict.
    const rehearsed = upgrade && this.#tracked(upgrade, () => this.#rehearse(upgrade, drillsDone)).then(keep);
    await Promise.allSettled([drillsDone, rehearsed]);

    for (const result of [...this.#results.values()]) {
      if (result.kind !== "scenario") continue;
      await this.#guarded(async () => {
        const passesAfter = await findNeighbours(result, this.#results, (tasks) => this.#tryOut(tasks));
        if (passesAfter) keep({ ...result, passesAfter });
      });
    }
    for (const task of plan.onSuspicion.filter(({ probeName }) => this.#suspects.has(probeName))) {
      await this.#guarded(() => this.#confirm(task));
    }
    const { exploration } = plan;
    if (exploration) await this.#guarded(() => this.#explore(exploration));
    for (const task of plan.timed) {
      const run = (): Promise<Result> =>
        task.kind === "cold" ? this.#runCold(task) : runBudget(this.#freshStart, task);
      await this.#guarded(async () => keep(await this.#tracked(task, run)));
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
      connected: [...this.#shared.connected],
      habits: this.#watching.habits,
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

  async #tracked({ id, name }: Task, work: () => Promise<Result>): Promise<Result> {
    this.options.onProgress({ kind: "started", id, name });
    try {
      return await work();
    } finally {
      this.options.onProgress({ kind: "finished", id, name });
    }
  }

  readonly #freshStart: FreshStart = (use, overrides) => this.#inSession(use, this.#watching, overrides);

  #inSession<T>(
    use: (session: Session) => Promise<T>,
    watching: Watching,
    overrides: Record<string, string> = {},
  ): Promise<T> {
    const stage = this.venue;
    if (!(stage instanceof Stage)) return use(new Session(this.#shared, stage));
    return stage.inWorld(async (world) => {
      world.starts.overrides = overrides;
      await stage.starting(() => world.start());
      return use(new Session(this.#shared, world, watching));
    });
  }

  async #runWorld(
    tasks: WorldTask[],
    keep: (result: Result) => void,
    watching: Watching,
    onIdle = (): void => {},
  ): Promise<void> {
    // All but drills start from the same baseline, so each would only meet the same error.
    if (this.#error && tasks.every(({ kind }) => kind !== "scenario")) return;
    await this.#inSession(async (session) => {
      if (session.ownWorld) for (const suspect of await warmUp(session)) this.#suspects.add(suspect);
      else await runBefore(session);
      const delayMs = watching.habits.startUpMs + watching.pace.delayMs;
      if (delayMs > 0) await sleep(delayMs, undefined, { signal: session.signal });
      for (const task of tasks) {
        const isLast = task === tasks.at(-1);
        await session.begin();
        const result = await this.#tracked(task, () => {
          if (task.kind === "scenario") return runScenario(session, task, isLast);
          return task.kind === "outage" ? runOutage(session, task) : runLeak(session, task);
        });
        keep(result);
        await afterTask(session, result, isLast, keep);
      }
      await session.effects?.finish(onIdle);
    }, watching);
  }

  #listen(isEnough: (habits: Habits) => boolean): Promise<Habits> {
    this.options.onProgress({ kind: "phase", text: "Listening for background work" });
    return this.#freshStart(async (session) => {
      await warmUp(session);
      return learnHabits(session, isEnough);
    });
  }

  /** Makes sure that the effects and scans which would fail a step are that step's own. */
  async #confirmBlame({ worlds }: Plan): Promise<void> {
    const scenariosOf = (tasks: WorldTask[]): ScenarioObservation[] =>
      tasks.flatMap((task) => this.#results.get(task) ?? []).filter((result) => result.kind === "scenario");
    const runs = worlds.map(scenariosOf);
    const { config, accepted } = this.options.project;
    const rerun = (tasks: WorldTask[], watching: Watching): Promise<Result[]> =>
      this.#limit((onIdle) => this.#tryOut(tasks, watching, onIdle));
    await confirmEffects(runs, {
      config,
      mayBeKnown: !!accepted?.some(({ rule }) => rule === "effects-changed"),
      listen: (isEnough) => this.#listen(isEnough),
      rerun,
    });
    await Promise.all(
      runs.map((run) =>
        dropLeftovers(run, config, (tasks, leftovers) => rerun(tasks, { ...this.#watching, isRerun: true, leftovers })),
      ),
    );
  }

  async #rehearse(task: UpgradeTask, drillsDone: Promise<unknown>): Promise<Result> {
    const { venue: stage } = this;
    const { setUp } = this.options;
    if (!(stage instanceof Stage) || !setUp) throw new Error("an upgrade needs a service that firedrill starts");
    const { runUpgrade } = await import("./upgrade/rehearse.js");
    return runUpgrade(task, { stage, setUp, limit: this.#limit, drillsDone });
  }

  async #explore(exploration: Exploration): Promise<void> {
    const { venue: stage } = this;
    if (!(stage instanceof Stage)) throw new Error("exploring needs a service that firedrill starts");
    const { explore } = await import("./explore/explore.js");
    const [shared, limit, limitIdle] = [this.#shared, this.#limit, this.#limitIdle];
    const { results, error } = await explore(exploration, { ...this.options, stage, shared, limit, limitIdle });
    this.#explored = results;
    if (error) throw error;
  }

  #runCold(task: ColdTask): Promise<ColdObservation> {
    return runCold(this.#freshStart, task, this.options.project.config.service.probeTimeout);
  }

  /** A start among other worlds proves nothing, so a probe that looked wrong there is reported only if it does alone too. */
  async #confirm(task: ColdTask): Promise<void> {
    this.options.onProgress({ kind: "phase", text: `Starting alone, to time ${task.probe.path}` });
    const cold = await this.#runCold(task);
    const { probeTimeout } = this.options.project.config.service;
    if (looksSuspicious({ ...cold, exchange: cold.first }, probeTimeout)) this.#results.set(task, cold);
  }

  /** Runs the tasks in a world of their own, and leaves their results out of the run's. */
  async #tryOut(tasks: WorldTask[], watching = this.#watching, onIdle?: () => void): Promise<Result[]> {
    const results = new Map<Task, Result>();
    await this.#runWorld(tasks, (result) => results.set(result.task, result), watching, onIdle);
    return [...results.values()];
  }
}
