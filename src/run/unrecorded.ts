/**
 * A scenario stops at a known mismatch, so `record` cannot pin the steps after it. `verify` does without them for as long
 * as the scenario stops there, and asks for their recording once it does not.
 */
import { hasFailed } from "../criteria/scenario.js";
import { routeOf } from "../effects/places.js";
import type { AcceptedEntry } from "../model/accepted.js";
import type { Project } from "../model/config.js";
import type { Scenario, Step } from "../model/drill.js";
import type { History } from "../model/history.js";
import { requireComparisons } from "../plan/drills.js";

export function isUnpinned(step: Step): boolean {
  return step.kind === "request" && !step.expect && !step.recorded;
}

/** The scenario up to its first unpinned request, if an accepted mismatch may stop it before that. */
export function recordedPart(scenario: Scenario, entries: AcceptedEntry[] = []): Scenario {
  const first = scenario.steps.findIndex(isUnpinned);
  const steps = scenario.steps.slice(0, Math.max(0, first));
  const mayStop = (step: Step): boolean =>
    step.kind === "request" && entries.some(({ rule, route }) => rule === "mismatch" && route === routeOf(step));
  return steps.some(mayStop) ? { ...scenario, steps, unrecorded: scenario.steps.slice(first) } : scenario;
}

export function withoutUnrecorded(project: Project): Project {
  const drills = project.drills.map((drill) => ({
    ...drill,
    scenarios: drill.scenarios.map((scenario) => recordedPart(scenario, project.accepted)),
  }));
  return { ...project, drills };
}

/** Throws the usual error for an unpinned request, if a scenario got as far as one. */
export function requireRecordings({ observations }: History): void {
  for (const seen of observations) {
    if (seen.kind !== "scenario" || hasFailed(seen)) continue;
    const { scenario, at } = seen.task;
    const steps = scenario.unrecorded;
    if (steps) requireComparisons([{ file: at.file, scenarios: [{ ...scenario, steps }], budgets: [] }]);
  }
}
