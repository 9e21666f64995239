import { isTolerated } from "../criteria/tolerance.js";
import type { Config, Project } from "../model/config.js";
import { floorTasks } from "../plan/tasks.js";
import type { Loosening } from "../policy/change.js";
import { type Act, signatureOf } from "../steps/compare/acts.js";
import type { StepComparison } from "../steps/compare/lists.js";
import { type Comparison, compareList, hasScenarios, shadowsIn, withoutRecaptures } from "./as-on-base.js";

/**
 * New steps and captures in `before`, routes put ahead of the base's in a stub, and new traffic where an outage is
 * tolerated. They reach every drill or the floor, so no replay beside the branch's drills is free of them.
 */
export interface Preparation extends Loosening {
  /** The base's drills and traffic, on the branch's service without those additions. */
  without: Project;
}

function addedIn({ branch, pairs }: StepComparison): Act[] {
  const paired = new Set(pairs.values());
  return branch.filter((act) => !paired.has(act));
}

/** Whether the floor is content with any one request that works, so that a new one could do it for the base's. */
function ridesOutOutage(config: Config): boolean {
  return config.traffic.length > 0 && config.dependencies.some((one) => one.critical && isTolerated(one, "down"));
}

export function findPreparation(comparison: Comparison, without: Project): Preparation | undefined {
  const { base, branch } = comparison;
  const { config } = branch;
  const steps = compareList("before", comparison);
  const plain = withoutRecaptures(comparison);
  const recapturing = config.before.filter((step) => !plain.includes(step)).map(({ at }) => at);
  const inserted = addedIn(steps);
  const added = steps.branch.filter((act) => inserted.includes(act) || recapturing.includes(act.step.at));
  const isRidden = ridesOutOutage(base.config) && ridesOutOutage(config);
  const riders = isRidden ? addedIn(compareList("traffic", comparison)) : [];
  const shadowed = config.dependencies
    .map((dependency) => ({ dependency, ...shadowsIn(dependency, base.config) }))
    .filter(({ ahead }) => ahead.length > 0);
  const at = added[0]?.step.at ?? shadowed[0]?.dependency.at ?? riders[0]?.step.at;
  if (!at) return undefined;

  const inBefore = without.config.before.length < config.before.length ? "steps" : recapturing.length > 0 && "captures";
  const additions = [
    ...(inBefore ? [`the ${inBefore} that the branch added to before`] : []),
    ...shadowed.map(({ dependency }) => `the routes that the branch put first in the stub of ${dependency.name}`),
    ...(riders.length > 0 ? ["the requests that the branch added to traffic"] : []),
  ];
  // The floor needs no drill, and nor does exploring `traffic`.
  const exploresTraffic = !hasScenarios(base.drills) && without.config.traffic.length > 0;
  const isRun = without.drills.length > 0 || floorTasks(base.config).length > 0 || exploresTraffic;
  if (!isRun || additions.length === 0) return undefined;
  return {
    what: `The base's drills pass only with ${additions.join(" and ")}`,
    now: [added.map(signatureOf), shadowed.map(({ ahead }) => ahead), ...riders.map(signatureOf)],
    unshown: true,
    at,
    without,
  };
}
