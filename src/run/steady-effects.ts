/**
 * Finds two runs of each file that its effects can be pinned from. At a caller's pace, work that follows a reply lands
 * in a later step. So a file that has effects is run again, ever more slowly, until the runs agree on whose each one is.
 */

import { changesElsewhere, hasEffects, pollGap } from "../criteria/effects.js";
import { pinnable } from "../effects/exclusions.js";
import { disagreements, occasional, type Run } from "../effects/steadiness.js";
import { NO_HABITS } from "../engine/effects/pace.js";
import { isAddition } from "../match/json.js";
import type { Both } from "../match/noise/known.js";
import { compareRecorded } from "../match/response.js";
import type { Config } from "../model/config.js";
import type { Recorded, RequestStep } from "../model/drill.js";
import type { Habits, Pace } from "../model/effect.js";
import type { History, StepResult } from "../model/history.js";
import type { Plan, WorldTask } from "../model/task.js";
import type { Job } from "./job.js";
import { scopeAt } from "./reconcile.js";

/** Longer than the slowest pace, so that every run sees all that any could. */
const LINGER_MS = 1600;

/** The two runs that answers are pinned from. The delay keeps a poller from falling into the same step in both. */
export function naturalPaces({ dependencies }: Config): Both<Pace> {
  const pace = { quietMs: 0, lingerMs: LINGER_MS, delayMs: 0 };
  return [pace, { ...pace, delayMs: dependencies.some(hasEffects) ? 350 : 0 }];
}

const SLOWER: Pace[] = [
  { quietMs: 250, lingerMs: LINGER_MS, delayMs: 0 },
  { quietMs: 400, lingerMs: LINGER_MS, delayMs: 500 },
  { quietMs: 1200, lingerMs: LINGER_MS, delayMs: 0 },
  { quietMs: 1500, lingerMs: LINGER_MS, delayMs: 700 },
];

/** What the first two paces differ by. Work of an earlier request that is in one step in both trails by more in one. */
const TRAIL_MS = 150;

/** The request steps of one file in one run. */
type Steps = StepResult[];

export interface SteadyFile {
  pair: Both<Steps>;
  /** The signatures of the effects that cannot be pinned. */
  unsteady: Set<string>;
}

export interface Steadied {
  files: SteadyFile[];
  habits: Habits;
}

function stepsOf({ observations }: History, tasks: WorldTask[]): Steps {
  return observations.flatMap((seen) => (seen.kind === "scenario" && tasks.includes(seen.task) ? seen.steps : []));
}

/** One file's runs so far. The first two are at a caller's pace. */
class FileRuns {
  constructor(
    readonly tasks: WorldTask[],
    private readonly runs: Steps[],
    private readonly job: Job,
    private readonly recordings: Map<RequestStep, Recorded>,
  ) {}

  isDone = false;
  #habits = NO_HABITS;

  get hasEffects(): boolean {
    return this.runs.some((steps) => this.#effectsOf(steps).flat().length > 0);
  }

  /** A run that got other answers is of no use: there the drill's own timing matters. */
  add(steps: Steps, habits: Habits): void {
    this.#habits = habits;
    const isAlike = steps.length === this.runs[0]?.length && steps.every((result) => this.#answersAsRecorded(result));
    if (isAlike) this.runs.push(steps);
    const random = this.#occasional();
    const compared = this.runs.length === 3 ? this.runs : this.runs.slice(-2);
    const agree = [...this.#disagreements(compared)].every((signature) => random.has(signature));
    this.isDone = !isAlike || (agree && !compared.some((run) => this.#mayBeMisplaced(run)));
  }

  result(): SteadyFile {
    const [first = [], second = first] = this.runs.length > 3 ? this.runs.slice(-2) : this.runs;
    return {
      pair: [first, second],
      unsteady: new Set([...this.#occasional(), ...this.#disagreements([first, second])]),
    };
  }

  /** An effect that comes long after a reply may be that of an earlier request. */
  #mayBeMisplaced(steps: Steps): boolean {
    const effects = this.#effectsOf(steps);
    const isLate = ({ step, effects: seen }: StepResult): boolean =>
      !!step.expect?.eventually || !!seen?.wasLate || (seen?.trailMs ?? 0) > TRAIL_MS;
    return steps.some((result, index) => !!effects[index]?.length && isLate(result));
  }

  /** How often a request with `eventually` is sent is chance, so what it causes is too. */
  #disagreements(runs: Steps[]): Set<string> {
    const sentOnce = (steps: Steps): Run =>
      this.#effectsOf(steps).filter((_, index) => !steps[index]?.step.expect?.eventually);
    return disagreements(runs.map(sentOnce), Date.now());
  }

  /** At a caller's pace, a world may close before a poller has got to its jobs. */
  #occasional(): Set<string> {
    const runs = this.runs.map((steps) => this.#effectsOf(steps));
    const tables = runs.flat(2).flatMap((effect) => (effect.kind === "call" ? [] : effect.table.name));
    return occasional(pollGap(this.#habits, tables) > LINGER_MS / 2 ? runs.slice(2) : runs, Date.now());
  }

  #effectsOf(steps: Steps): Run {
    const { dependencies } = this.job.project.config;
    return steps.map(({ effects, exchange }) => {
      const working = dependencies.filter(
        (dependency) => !changesElsewhere(dependency) || !exchange.faults[dependency.name],
      );
      return effects ? pinnable(effects.all, working, this.#habits.effects, effects.now) : [];
    });
  }

  #answersAsRecorded(result: StepResult): boolean {
    const { step, exchange, differences } = result;
    const recorded = this.recordings.get(step);
    // A step that shows a known finding is not recorded, and has only to fail as it did.
    const hasFailedBefore = this.runs[0]?.some((first) => first.step === step && first.differences.length > 0);
    if (hasFailedBefore) return differences.length > 0;
    if (differences.length > 0 || exchange.answer.status === null) return false;
    return (
      !recorded || compareRecorded(recorded, exchange.answer, { ...step, scope: scopeAt(result) }).every(isAddition)
    );
  }
}

/** `natural` are the two runs that gave `recordings`. */
export async function steadyEffects(
  job: Job,
  plan: Plan,
  natural: Both<History>,
  recordings: Map<RequestStep, Recorded>,
): Promise<Steadied> {
  const files = plan.worlds.map(
    (tasks) =>
      new FileRuns(
        tasks,
        natural.map((run) => stepsOf(run, tasks)),
        job,
        recordings,
      ),
  );
  let habits: Habits | undefined;
  for (const pace of SLOWER) {
    const open = files.filter(({ isDone, hasEffects }) => !isDone && hasEffects);
    if (open.length === 0) break;
    const run = await job.run({ ...plan, worlds: open.map(({ tasks }) => tasks) }, { pace, habits, isRerun: true });
    if (run.error) throw run.error;
    habits = run.habits ?? NO_HABITS;
    for (const file of open) file.add(stepsOf(run, file.tasks), habits);
  }
  return { files: files.map((file) => file.result()), habits: habits ?? NO_HABITS };
}
