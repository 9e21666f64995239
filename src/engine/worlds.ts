/** Opens the worlds of a run, no more at once than it may, and takes each through its tasks. */

import { setTimeout as sleep } from "node:timers/promises";
import type { Habits } from "../model/effect.js";
import type { ProgressEvent, Result } from "../model/history.js";
import type { ProbeName, Task, WorldTask } from "../model/task.js";
import { createLimiter, type Limiter } from "../util/limiter.js";
import type { WorldContext } from "../world/context.js";
import { Stage } from "../world/stage.js";
import type { Target } from "../world/target.js";
import { learnHabits } from "./effects/habits.js";
import { NATURAL, NO_HABITS, type Watching } from "./effects/pace.js";
import { runBefore } from "./lifecycle/before.js";
import { runInOrder } from "./lifecycle/between-tasks.js";
import { warmUp } from "./lifecycle/boot.js";
import { Session, type SessionContext } from "./session.js";
import type { FreshStart } from "./tasks/cold.js";
import { runLeak } from "./tasks/leak.js";
import { runOutage } from "./tasks/outage.js";
import { runScenario } from "./tasks/scenario.js";

export interface WorldOptions extends WorldContext {
  /** A cap on worlds at once. */
  jobs: number;
  /** How many more may be open, as long as they only wait. */
  idleJobs: number;
  recording: boolean;
  /** A rerun that is given no habits learns them first. */
  watching: Partial<Watching>;
  onProgress(event: ProgressEvent): void;
}

export class Worlds {
  readonly shared: SessionContext;
  readonly limit: Limiter;
  /** For a world that will do little but wait. */
  readonly limitIdle: Limiter;
  /** The probes whose first answer looked wrong in some world. */
  readonly suspects = new Set<ProbeName>();
  /** How a world watches effects, unless it is told otherwise. */
  watching: Watching;

  /** `venue` makes the worlds, or is the one system that all scenarios run against. */
  constructor(
    private readonly venue: Stage | Target,
    private readonly options: WorldOptions,
  ) {
    const { jobs, idleJobs, watching } = options;
    const open = createLimiter(Math.min(jobs + idleJobs, venue instanceof Stage ? venue.capacity : 1));
    const atWork = createLimiter(jobs);
    this.shared = { ...options, connected: new Set() };
    this.limit = (work) => open(() => atWork(work));
    this.limitIdle = (work) => open(() => work(() => {}));
    this.watching = { pace: NATURAL, isRerun: false, ...watching, habits: watching.habits ?? NO_HABITS };
  }

  /** For the work that a plan never has under `--url`. */
  get stage(): Stage {
    if (!(this.venue instanceof Stage)) throw new Error("this work needs a service that firedrill starts");
    return this.venue;
  }

  readonly freshStart: FreshStart = (use, overrides) => this.#inSession(use, this.watching, overrides);

  /** Runs the tasks in a fresh world. `onIdle` is told once that has nothing left to do but wait. */
  run(
    tasks: WorldTask[],
    keep: (result: Result) => void,
    watching = this.watching,
    onIdle = (): void => {},
  ): Promise<void> {
    return this.#inSession(async (session) => {
      if (session.ownWorld) for (const suspect of await warmUp(session)) this.suspects.add(suspect);
      else await runBefore(session);
      const delayMs = watching.habits.startUpMs + watching.pace.delayMs;
      if (delayMs > 0) await sleep(delayMs, undefined, { signal: session.signal });
      await runInOrder(
        session,
        tasks,
        (task, isLast) => this.tracked(task, () => runTask(session, task, isLast)),
        keep,
      );
      await session.effects?.finish(onIdle);
    }, watching);
  }

  /** The same, with the results left out of the run's. */
  async tryOut(tasks: WorldTask[], watching?: Watching, onIdle?: () => void): Promise<Result[]> {
    const results = new Map<Task, Result>();
    await this.run(tasks, (result) => results.set(result.task, result), watching, onIdle);
    return [...results.values()];
  }

  /** Learns the service's habits in a fresh world. */
  listen(isEnough: (habits: Habits) => boolean): Promise<Habits> {
    this.options.onProgress({ kind: "phase", text: "Listening for background work" });
    return this.freshStart(async (session) => {
      await warmUp(session);
      return learnHabits(session, isEnough);
    });
  }

  /** Reports the task's start and end as progress. */
  async tracked({ id, name }: Task, work: () => Promise<Result>): Promise<Result> {
    this.options.onProgress({ kind: "started", id, name });
    try {
      return await work();
    } finally {
      this.options.onProgress({ kind: "finished", id, name });
    }
  }

  #inSession<T>(
    use: (session: Session) => Promise<T>,
    watching: Watching,
    overrides: Record<string, string> = {},
  ): Promise<T> {
    const { venue } = this;
    if (!(venue instanceof Stage)) return use(new Session(this.shared, venue));
    return venue.inWorld(async (world) => {
      world.starts.overrides = overrides;
      await venue.starting(() => world.start());
      return use(new Session(this.shared, world, watching));
    });
  }
}

function runTask(session: Session, task: WorldTask, isLast: boolean): Promise<Result> {
  if (task.kind === "scenario") return runScenario(session, task, isLast);
  return task.kind === "outage" ? runOutage(session, task) : runLeak(session, task);
}
