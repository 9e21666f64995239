/** The paths that are explored. */
import type { Project } from "../model/config.js";
import type { Drill } from "../model/drill.js";
import type { Path } from "../model/task.js";

function stepsOf({ scenarios }: Drill): Path["steps"] {
  return scenarios.flatMap((scenario) => scenario.steps.map((step) => ({ step, scenario })));
}

/** One for each file. The guard's replays of the base would only go over the same routes again. */
function pathsOfDrills(drills: Drill[]): Path[] {
  const own = drills.filter(({ scenarios }) => scenarios.some(({ fromBase }) => !fromBase));
  return own.map((drill) => ({ steps: stepsOf(drill) }));
}

/** The `selected` drills, or `traffic` if the project has no scenario. */
export function pathsToExplore({ drills, config: { traffic } }: Project, selected: Drill[]): Path[] {
  if (drills.some(({ scenarios }) => scenarios.length > 0)) return pathsOfDrills(selected);
  return traffic.length > 0 ? [{ steps: traffic.map((step) => ({ step })) }] : [];
}

/** One for each `fail` step: the steps before it, and its request. */
export function pathsOfFailSteps(drills: Drill[]): Path[] {
  return pathsOfDrills(drills).flatMap(({ steps }) =>
    steps.flatMap(({ step }, index) =>
      step.kind === "fail"
        ? { steps: [...steps.slice(0, index), ...steps.slice(index + 1, index + 2)], only: step.fault }
        : [],
    ),
  );
}
