import type { Attempt, Difference, ScenarioObservation, StepResult, WatchedStep } from "../model/history.js";

/** A scenario stops at the first step that differs, so only the last is looked at. */
export function hasFailed({
  steps,
  failure,
  crash,
}: Pick<ScenarioObservation, "steps" | "failure" | "crash">): boolean {
  return !!failure || !!crash || !!steps.at(-1)?.differences.length;
}

/** The dependencies under `needs` without which the request still got its answer. */
export function notNeeded({ without, exchange }: StepResult): string[] {
  return without
    .filter(
      ({ attempt }) => attempt.differences.length === 0 && attempt.exchange.answer.status === exchange.answer.status,
    )
    .map(({ dependency }) => dependency);
}

/** A request that got another status took another path, so what else differs is no finding of its own. */
export function statusDifference({ differences }: Pick<Attempt, "differences">): Difference | undefined {
  return differences.find(({ where }) => where === "status");
}

export function isWatched(step: StepResult): step is WatchedStep {
  return !!step.effects;
}
