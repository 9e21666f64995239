import type { Project } from "../../model/config.js";
import type { Scenario } from "../../model/drill.js";
import { signatureOf } from "./compare/acts.js";
import type { Sides } from "./compare/request.js";
import type { Fate } from "./compare/scenarios.js";
import { compareSteps, type StepComparison } from "./compare/steps.js";
import { findShadows } from "./compare/stubs.js";
import type { Loosening } from "./loosening.js";
import { approvedSteps, scenariosToReplay } from "./replay.js";

/**
 * New steps in `before`, and routes put ahead of the base's in a stub. They reach every drill, so no replay beside the
 * branch's drills is free of them.
 */
export interface Preparation extends Loosening {
  /** The base's drills and traffic, on the branch's service without those additions. */
  without: Project;
}

export function findPreparation(
  base: Project,
  branch: Project,
  fates: Map<Scenario, Fate>,
  sides: Sides,
): Preparation | undefined {
  const { config } = branch;
  const compare = (list: "before" | "traffic"): StepComparison =>
    compareSteps(base.config[list], config[list], { subject: list, at: { file: config.file }, isSetup: true }, sides);
  const steps = compare("before");
  const paired = new Set(steps.pairs.values());
  const added = steps.branch.filter((act) => !paired.has(act));
  const stubs = config.dependencies.map((dependency) => {
    const was = base.config.dependencies.find(({ name }) => name === dependency.name);
    return { dependency, isNew: !was, ...findShadows(was?.stub ?? [], dependency.stub ?? []) };
  });
  const shadowed = stubs.filter(({ ahead }) => ahead.length > 0);
  const at = added[0]?.step.at ?? shadowed[0]?.dependency.at;
  if (!at) return undefined;

  const drills = base.drills
    .map((drill) => ({ file: drill.file, scenarios: scenariosToReplay(drill, fates, true), budgets: [] }))
    .filter(({ scenarios }) => scenarios.length > 0);
  const traffic = approvedSteps(compare("traffic")).filter((step) => step.kind === "request");
  const before = approvedSteps(steps, [drills, traffic]);
  const additions = [
    ...(before.length === config.before.length ? [] : ["the steps that the branch added to before"]),
    ...shadowed.map(({ dependency }) => `the routes that the branch put first in the stub of ${dependency.name}`),
  ];
  if (drills.length === 0 || additions.length === 0) return undefined;

  const dependencies = stubs.map(({ dependency, isNew, restored }) => ({
    ...dependency,
    stub: dependency.stub && restored,
    // Nothing of the base's has to use a dependency that is new.
    critical: dependency.critical && !isNew,
  }));
  return {
    what: `The base's drills pass only with ${additions.join(" and ")}`,
    now: [added.map(signatureOf), shadowed.map(({ ahead }) => ahead)],
    unshown: true,
    at,
    without: { ...branch, config: { ...config, dependencies, before, traffic }, drills, read: sides.read },
  };
}
