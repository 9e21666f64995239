/**
 * A run at a caller's pace cannot tell whose an effect is: it may trail an earlier request, or come from a timer. So a
 * difference is held against a step only if it is no habit of the service's, and comes again in two slower runs.
 */
import { causeOf } from "../../criteria/effects.js";
import { hasFailed } from "../../criteria/scenario.js";
import type { Config } from "../../model/config.js";
import type { EffectDifference, Habits, JudgedEffects, Pace } from "../../model/effect.js";
import type { Result, ScenarioObservation, StepResult } from "../../model/history.js";
import type { ScenarioTask } from "../../model/task.js";
import { NATURAL, type Watching } from "./pace.js";
import { verdictOn } from "./step-watch.js";

const PATIENT: Pace = { ...NATURAL, quietMs: 250, lingerMs: 500 };

/** What a request causes stays with its step when the start is put off, and what a timer causes does not. */
const DELAYS_MS = [0, 900];

export interface Stagehand {
  config: Config;
  listen(isEnough: (habits: Habits) => boolean): Promise<Habits>;
  /** Runs the tasks in a fresh world. */
  rerun(tasks: ScenarioTask[], watching: Watching): Promise<Result[]>;
}

/** The scenarios of one world, in order. */
type Run = ScenarioObservation[];

type Watched = StepResult & { effects: JudgedEffects };

function stepsOf(run: Run): Watched[] {
  return run.flatMap(({ steps }) => steps).filter((step): step is Watched => !!step.effects);
}

/** Where the status is wrong, that is the finding. */
function differs({ effects, differences }: Watched): boolean {
  return effects.differences.length > 0 && !differences.some(({ where }) => where === "status");
}

/** Whether the rerun took the same course, as it may not if the drill's timing matters. */
function isAlike(first: Run, again: Run): boolean {
  const course = (run: Run): string =>
    JSON.stringify(run.map((seen) => [hasFailed(seen), seen.steps.map(({ exchange }) => exchange.answer.status)]));
  return course(first) === course(again);
}

async function rerunTwice(first: Run, pace: Pace, habits: Habits, { rerun }: Stagehand): Promise<Run[]> {
  const tasks = first.map(({ task }) => task);
  const runs = await Promise.all(
    DELAYS_MS.map((delayMs) => rerun(tasks, { pace: { ...pace, delayMs }, habits, isRerun: true })),
  );
  return runs
    .map((results) => results.filter((result) => result.kind === "scenario"))
    .filter((again) => isAlike(first, again));
}

async function confirm(whole: Run, habits: Habits, stagehand: Stagehand): Promise<void> {
  const first = whole.slice(0, whole.findLastIndex((seen) => stepsOf([seen]).some(differs)) + 1);
  const patient = await rerunTwice(first, PATIENT, habits, stagehand);
  const reruns = (patient.length > 0 ? patient : await rerunTwice(first, NATURAL, habits, stagehand)).map(stepsOf);
  if (reruns.length === 0) return;

  const steps = stepsOf(first);
  const suspected = new Set(steps.filter(differs).flatMap(({ effects }) => effects.differences.map(causeOf)));
  const confirmed = steps.map((_, index) => {
    const inEach = reruns.map((run) => run[index]?.effects.differences ?? []);
    const isInAll = (difference: EffectDifference): boolean =>
      inEach.every((all) => all.map(causeOf).includes(causeOf(difference)));
    return (inEach[0] ?? []).filter((difference) => suspected.has(causeOf(difference)) && isInAll(difference));
  });
  const charged = new Set(confirmed.flat().map(causeOf));
  for (const [index, step] of steps.entries()) {
    const unrepeated = differs(step)
      ? step.effects.differences.filter((difference) => !charged.has(causeOf(difference)))
      : [];
    // The slower run knows better whose each effect is.
    step.effects = {
      ...(reruns[0]?.[index]?.effects ?? step.effects),
      differences: confirmed[index] ?? [],
      unrepeated,
    };
  }
}

/** Leaves in each step's `effects` only the differences that are the step's own doing. */
export async function confirmEffects(runs: Run[], stagehand: Stagehand): Promise<void> {
  const doubtful = runs.flatMap(stepsOf).filter(differs);
  if (doubtful.length === 0) return;
  const explain = ({ effects: background }: Habits): boolean => {
    for (const step of doubtful)
      Object.assign(step.effects, verdictOn(step, step.effects, stagehand.config, background));
    return !doubtful.some(differs);
  };
  const habits = await stagehand.listen((sofar) => sofar.effects.length > 0 && explain(sofar));
  await Promise.all(runs.filter((run) => stepsOf(run).some(differs)).map((run) => confirm(run, habits, stagehand)));
}
