/**
 * Which of the base's drills run beside the branch's. Comparing files cannot tell an honest new step from one that
 * prepares the service for the steps after it. Running the base's drill without it can.
 */
import type { Span } from "../core/errors.js";
import type { AcceptedEntry } from "../model/accepted.js";
import type { Drill, Scenario, Step } from "../model/drill.js";
import { canonical } from "../policy/change.js";
import type { GuardContext } from "../policy/policy.js";
import { recordedPart } from "../run/unrecorded.js";
import { type Act, isFaulting, isIntervention } from "../steps/compare/acts.js";
import type { StepComparison } from "../steps/compare/lists.js";
import { linesOf, type ScenarioDiff } from "./compare/scenarios.js";
import { withBaseFields } from "./new-fields.js";

/** Ends the name of each scenario and budget that is the base's. It is for readers: code looks at `fromBase`. */
export const FROM_BASE = " (as on the base)";

/** Whether a request has anything to compare its answer with. `verify` refuses a scenario with one that has not. */
function isPinned(step: Step): boolean {
  return (
    step.kind === "request" && (!!step.recorded || Object.keys(step.expect ?? {}).some((key) => key !== "eventually"))
  );
}

/** Whether it is a request that needs a pin and has none. The rules of `explore` judge one that follows a `fail`. */
function isBare(step: Step, index: number, steps: Step[]): boolean {
  return step.kind === "request" && !isPinned(step) && steps[index - 1]?.kind !== "fail";
}

/** The base's line numbers would point at the wrong lines of the files on disk. */
function movedTo(at: Span, step: Step): Step {
  if (step.kind !== "together") return { ...step, at };
  const [first, ...others] = step.requests;
  return { ...step, at, requests: [{ ...first, at }, ...others.map((request) => ({ ...request, at }))] };
}

function baseSteps(scenario: Scenario, { steps, successor }: ScenarioDiff): Step[] {
  const at = successor?.at ?? { file: scenario.at.file };
  if (!steps) return scenario.steps.map((step) => movedTo(at, step));
  const successors = new Map(steps.base.map((act) => [act.step, steps.pairs.get(act)?.step]));
  return [...successors].map(([was, now]) =>
    now && was.kind === "request" && !isPinned(was) ? now : movedTo(now?.at ?? at, was),
  );
}

/**
 * The base's steps with the approved changes made to them. Of the additions, only those remain whose captures are used,
 * by these steps or by `afterwards`.
 */
export function approvedSteps({ branch, pairs, loosened }: StepComparison, afterwards: unknown = []): Step[] {
  const origins = new Map([...pairs].map(([was, now]) => [now, was]));
  const kept: Step[] = [];
  const feeds = ({ step }: Act): boolean =>
    step.kind === "request" &&
    Object.keys(step.capture ?? {}).some((name) => canonical([kept, afterwards]).includes(`vars.${name} `));
  for (const act of branch.toReversed()) {
    const was = origins.get(act)?.step;
    const { step } = act;
    if (was?.kind === "request" && step.kind === "request" && isPinned(was) && !loosened.has(act)) {
      kept.unshift(withBaseFields(was, { ...was, at: step.at, capture: step.capture }));
    } else if (was?.kind === "request" && step.kind === "request") {
      kept.unshift(withBaseFields(was, step));
    } else if (was || loosened.has(act) || feeds(act) || (isFaulting(act) && kept.length > 0)) {
      if (kept[0] !== step) kept.unshift(step);
    }
  }
  return kept;
}

/** Whether running `drill` does all that `scenarios` do, before it does anything else. */
function startsWith(drill: Drill, scenarios: string[][], context: GuardContext): boolean {
  return scenarios.every((lines, index) => {
    const other = drill.scenarios[index];
    if (!other) return false;
    const others = linesOf(other, context);
    // A restart, a command or a wait at the end could hide that the service does not recover by itself.
    const mayGoOn = index === scenarios.length - 1 && !other.steps.some((step) => isIntervention({ step }));
    return (mayGoOn || others.length === lines.length) && lines.every((line, i) => line === others[i]);
  });
}

/** The scenarios of one of the base's files as they are to be replayed. */
export function scenariosToReplay(
  drill: Drill,
  diffs: Map<Scenario, ScenarioDiff>,
  isApproved: boolean,
  accepted?: AcceptedEntry[],
): Scenario[] {
  return drill.scenarios.flatMap((scenario) => {
    const diff = diffs.get(scenario) ?? { loosenings: [] };
    const isRevised = isApproved && diff.loosenings.length > 0;
    const steps = isRevised ? diff.steps && approvedSteps(diff.steps) : baseSteps(scenario, diff);
    const at = diff.successor?.at ?? { file: drill.file };
    const replay: Scenario = { at, name: scenario.name + FROM_BASE, steps: steps ?? [], fromBase: true };
    const run = recordedPart(replay, accepted).steps;
    const sends = run.some(({ kind }) => kind === "request" || kind === "together");
    return sends && !run.some(isBare) ? replay : [];
  });
}

/** Whether one of the branch's files runs these scenarios in just this way, so that a replay would add nothing. */
export function isRunAnyway(scenarios: Scenario[], branch: Drill[], context: GuardContext): boolean {
  if (scenarios.some(({ steps }) => steps.some((step) => step.kind === "request" && step.onBase))) return false;
  const lines = scenarios.map((scenario) => linesOf(scenario, context));
  return branch.some((drill) => drill.file === scenarios[0]?.at.file && startsWith(drill, lines, context));
}
