/** The paths that are explored. */
import type { Project } from "../model/config.js";
import type { Drill } from "../model/drill.js";
import type { Path } from "../model/task.js";

function stepsOf({ scenarios }: Drill): Path["steps"] {
  return scenarios.flatMap((scenario) => scenario.steps.map((step) => ({ step, scenario })));
}

function isOwn({ scenarios }: Drill): boolean {
  return scenarios.some(({ fromBase }) => !fromBase);
}

/** One for each file. */
function pathsOfDrills(drills: Drill[]): Path[] {
  return drills.map((drill) => ({ steps: stepsOf(drill) })).filter(({ steps }) => steps.length > 0);
}

/**
 * The `selected` drills, or `traffic` if the project has no scenario. A route is explored once, so beside the branch's
 * drills the base's would be passed over: the guard explores those in a run of their own.
 */
export function pathsToExplore({ drills, config: { traffic } }: Project, selected: Drill[]): Path[] {
  if (drills.some(isOwn)) return pathsOfDrills(selected.filter(isOwn));
  if (drills.some(({ scenarios }) => scenarios.length > 0)) return pathsOfDrills(selected);
  return traffic.length > 0 ? [{ steps: traffic.map((step) => ({ step })) }] : [];
}

/**
 * One for each `fail` step, and each `together` step that holds one of two requests: the steps before it, and its
 * request. What that pins is meant for when the call fails.
 */
export function pathsOfReplays(drills: Drill[]): Path[] {
  return pathsOfDrills(drills).flatMap(({ steps }) =>
    steps.flatMap(({ step, scenario }, index): Path[] => {
      if (step.kind === "together") {
        const {
          requests: [first, other, ...more],
          hold,
        } = step;
        const before = steps.slice(0, index);
        return hold && other && more.length === 0
          ? [{ steps: [...before, { step: first, scenario }], onlyRace: { hold, other } }]
          : [];
      }
      const request = steps[index + 1]?.step;
      if (step.kind !== "fail" || request?.kind !== "request") return [];
      const bare = { ...request, expect: undefined, recorded: undefined, capture: undefined };
      return [{ steps: [...steps.slice(0, index), { step: bare, scenario }], only: step.fault }];
    }),
  );
}
