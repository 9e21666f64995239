/**
 * A run at a caller's pace cannot tell whose an effect is: it may trail an earlier request, or come from a timer. So a
 * difference is held against a step only if it is no habit of the service's, and comes there in two more runs. Those
 * are slower ones or, for a call or a missing row, ones at the same pace.
 */

import { causeOf } from "../../criteria/effects.js";
import { hasFailed, isWatched, statusDifference } from "../../criteria/scenario.js";
import { placeInSignature } from "../../effects/places.js";
import type { Config } from "../../model/config.js";
import type { EffectDifference, Habits, Pace } from "../../model/effect.js";
import type { Result, ScenarioObservation, WatchedStep } from "../../model/history.js";
import type { ScenarioTask } from "../../model/task.js";
import { NATURAL, type Watching } from "./pace.js";
import { verdictOn } from "./step-watch.js";

const PATIENT: Pace = { ...NATURAL, quietMs: 250, lingerMs: 500 };

/** What a request causes stays with its step when the start is put off, and what a timer causes does not. */
const DELAYS_MS = [0, 900];

/** What opens further worlds. */
export interface Runner {
  config: Config;
  /** Whether the project has accepted some `effects-changed`. */
  mayBeKnown: boolean;
  listen(isEnough: (habits: Habits) => boolean): Promise<Habits>;
  /** Runs the tasks in a fresh world. */
  rerun(tasks: ScenarioTask[], watching: Watching): Promise<Result[]>;
}

/** The scenarios of one world, in order. */
type Run = ScenarioObservation[];

function stepsOf(run: Run): WatchedStep[] {
  return run.flatMap(({ steps }) => steps).filter(isWatched);
}

function differs({ effects, differences }: WatchedStep): boolean {
  return effects.differences.length > 0 && !statusDifference({ differences });
}

/** Whether the rerun took the same course, as it may not if the drill's timing matters. */
function isAlike(first: Run, again: Run): boolean {
  const course = (run: Run): string =>
    JSON.stringify(run.map((seen) => [hasFailed(seen), seen.steps.map(({ exchange }) => exchange.answer.status)]));
  return course(first) === course(again);
}

async function rerunTwice(first: Run, pace: Pace, habits: Habits, { rerun }: Runner): Promise<Run[]> {
  const tasks = first.map(({ task }) => task);
  const runs = await Promise.all(
    DELAYS_MS.map((delayMs) => rerun(tasks, { pace: { ...pace, delayMs }, habits, isRerun: true })),
  );
  return runs
    .map((results) => results.filter((result) => result.kind === "scenario"))
    .filter((again) => isAlike(first, again));
}

/** For each step: the differences of the `suspected` causes that come there in at least two of the runs. */
function recurring(runs: WatchedStep[][], suspected: EffectDifference[]): EffectDifference[][] {
  const causes = new Set(suspected.map(causeOf));
  return (runs[0] ?? []).map((_, index) => {
    const inEach = runs.map((run) =>
      (run[index]?.effects.differences ?? []).filter((difference) => causes.has(causeOf(difference))),
    );
    const hasCause = (cause: string): EffectDifference[][] =>
      inEach.map((all) => all.filter((difference) => causeOf(difference) === cause)).filter(({ length }) => length > 0);
    return [...causes]
      .map(hasCause)
      .flatMap((found) => (found.length >= Math.min(2, runs.length) ? (found[0] ?? []) : []));
  });
}

/**
 * Whether the difference may be a fault that shows only in haste, as a debounced write does. A row that is extra, or
 * changed in another step, is what a job in progress looks like.
 */
function mayNeedHaste({ kind, wanted }: EffectDifference): boolean {
  return kind === "call" || (wanted !== undefined && kind !== "changed");
}

async function confirm(whole: Run, habits: Habits, runner: Runner): Promise<void> {
  const first = whole.slice(0, whole.findLastIndex((seen) => stepsOf([seen]).some(differs)) + 1);
  const steps = stepsOf(first);
  const suspected = steps.filter(differs).flatMap(({ effects }) => effects.differences);
  const patient = (await rerunTwice(first, PATIENT, habits, runner)).map(stepsOf);
  const slowly = recurring(patient, suspected);
  const isIn = (all: EffectDifference[][], difference: EffectDifference): boolean =>
    all.flat().some((other) => causeOf(other) === causeOf(difference));
  const open = suspected.filter(
    (difference) => patient.length === 0 || (!isIn(slowly, difference) && mayNeedHaste(difference)),
  );
  // A step that fails is finding enough, unless that finding may have been accepted.
  const natural =
    open.length > 0 && (slowly.flat().length === 0 || runner.mayBeKnown)
      ? (await rerunTwice(first, NATURAL, habits, runner)).map(stepsOf)
      : [];
  const reruns = [...patient, ...natural];
  if (reruns.length === 0) return;

  // What is pinned came in every run of `record`, so to lack it twice is enough. What is extra has to be so at one pace.
  const lacks = recurring(
    reruns,
    open.filter(({ wanted }) => wanted !== undefined),
  );
  const hastily = recurring(natural, open).map((found, index) => (found.length > 0 ? found : (lacks[index] ?? [])));
  const confirmed = steps.map((_, index) => [
    ...(slowly[index] ?? []),
    ...(natural.length > 0 ? (hastily[index] ?? []) : []),
  ]);
  for (const [index, step] of steps.entries()) {
    // Beside a finding, what else differed is most likely its doing.
    const unrepeated = differs(step) && confirmed.flat().length === 0 ? step.effects.differences : [];
    // The slower run knows better whose each effect is.
    const { effects } = (natural.length === 0 && patient[0]?.[index]) || step;
    step.effects = { ...effects, differences: confirmed[index] ?? [], unrepeated };
  }
}

/** Leaves in each step's `effects` only the differences that are the step's own doing. */
export async function confirmEffects(runs: Run[], runner: Runner): Promise<void> {
  const doubtful = runs.flatMap(stepsOf).filter(differs);
  if (doubtful.length === 0) return;
  const explain = ({ effects: habitual, startUp }: Habits): boolean => {
    // A heartbeat adds its row before it goes on to change it.
    const places = habitual.map(placeInSignature);
    const background = [...habitual, ...startUp.filter((signature) => places.includes(placeInSignature(signature)))];
    for (const step of doubtful) Object.assign(step.effects, verdictOn(step, step.effects, runner.config, background));
    return !doubtful.some(differs);
  };
  const habits = await runner.listen((sofar) => sofar.effects.length > 0 && explain(sofar));
  await Promise.all(runs.filter((run) => stepsOf(run).some(differs)).map((run) => confirm(run, habits, runner)));
}
