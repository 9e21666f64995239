import { isTolerated } from "../criteria/tolerance.js";
import { findShadows, type StubRoute } from "../dependencies/http/stub-key.js";
import type { Config, DependencyConfig, Project } from "../model/config.js";
import type { Budget, Scenario } from "../model/drill.js";
import { floorTasks } from "../plan/tasks.js";
import type { Loosening } from "../policy/change.js";
import type { GuardContext } from "../policy/policy.js";
import { type Act, signatureOf } from "../steps/compare/acts.js";
import { compareSteps, type StepComparison } from "../steps/compare/lists.js";
import type { ScenarioDiff } from "./compare/scenarios.js";
import { approvedSteps, scenariosToReplay } from "./replay.js";

/**
 * New steps in `before`, routes put ahead of the base's in a stub, and new traffic where an outage is tolerated. They
 * reach every drill or the floor, so no replay beside the branch's drills is free of them.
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

function stubIn(dependency: DependencyConfig | undefined): StubRoute[] | undefined {
  return dependency?.type === "http" ? dependency.stub : undefined;
}

export function findPreparation(
  base: Project,
  branch: Project,
  diffs: Map<Scenario, ScenarioDiff>,
  budgets: Map<Budget, Loosening[]>,
  context: GuardContext,
): Preparation | undefined {
  const { config } = branch;
  const compare = (list: "before" | "traffic"): StepComparison =>
    compareSteps(base.config[list], config[list], { subject: list, at: { file: config.file }, isSetup: true }, context);
  const [steps, requests] = [compare("before"), compare("traffic")];
  const added = addedIn(steps);
  const riders = ridesOutOutage(base.config) && ridesOutOutage(config) ? addedIn(requests) : [];
  const stubs = config.dependencies.map((dependency) => {
    const was = base.config.dependencies.find(({ name }) => name === dependency.name);
    return { dependency, isNew: !was, ...findShadows(stubIn(was) ?? [], stubIn(dependency) ?? []) };
  });
  const shadowed = stubs.filter(({ ahead }) => ahead.length > 0);
  const at = added[0]?.step.at ?? shadowed[0]?.dependency.at ?? riders[0]?.step.at;
  if (!at) return undefined;

  const drills = base.drills
    .map((drill) => ({
      file: drill.file,
      scenarios: scenariosToReplay(drill, diffs, true, branch.accepted),
      budgets: drill.budgets
        .filter((budget) => !budgets.get(budget)?.length)
        .map((budget) => ({ ...budget, at: { file: drill.file } })),
    }))
    .filter((drill) => drill.scenarios.length + drill.budgets.length > 0);
  const traffic = approvedSteps(requests).filter((step) => step.kind === "request");
  const before = approvedSteps(steps, [drills, traffic]);
  const additions = [
    ...(before.length === config.before.length ? [] : ["the steps that the branch added to before"]),
    ...shadowed.map(({ dependency }) => `the routes that the branch put first in the stub of ${dependency.name}`),
    ...(riders.length > 0 ? ["the requests that the branch added to traffic"] : []),
  ];
  // The floor needs no drill.
  const isRun = drills.length > 0 || floorTasks(base.config).length > 0;
  if (!isRun || additions.length === 0) return undefined;

  const dependencies = stubs.map(({ dependency, isNew, restored }) => ({
    ...dependency,
    ...(stubIn(dependency) && { stub: restored }),
    // Nothing of the base's has to use a dependency that is new.
    critical: dependency.critical && !isNew,
  }));
  return {
    what: `The base's drills pass only with ${additions.join(" and ")}`,
    now: [added.map(signatureOf), shadowed.map(({ ahead }) => ahead), ...riders.map(signatureOf)],
    unshown: true,
    at,
    without: { ...branch, config: { ...config, dependencies, before, traffic }, drills, read: context.read },
  };
}
