import type { Project } from "../../model/config.js";
import type { Scenario } from "../../model/drill.js";
import { signatureOf } from "./compare/acts.js";
import type { Sides } from "./compare/request.js";
import type { Fate } from "./compare/scenarios.js";
import { compareSteps, type StepComparison } from "./compare/steps.js";
import type { Loosening } from "./loosening.js";
import { approvedSteps, scenariosToReplay } from "./replay.js";

/** New steps in `before`. They reach every drill, so no replay beside the branch's drills is free of them. */
export interface Preparation extends Loosening {
  /** The base's drills and traffic, on the branch's service without those steps. */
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
  if (!added[0]) return undefined;

  const drills = base.drills
    .map((drill) => ({ file: drill.file, scenarios: scenariosToReplay(drill, fates, true), budgets: [] }))
    .filter(({ scenarios }) => scenarios.length > 0);
  const traffic = approvedSteps(compare("traffic")).filter((step) => step.kind === "request");
  const before = approvedSteps(steps, [drills, traffic]);
  if (drills.length === 0 || before.length === config.before.length) return undefined;

  // Nothing of the base's has to use a dependency that is new.
  const dependencies = config.dependencies.map((dependency) => ({
    ...dependency,
    critical: dependency.critical && base.config.dependencies.some(({ name }) => name === dependency.name),
  }));
  return {
    what: "The base's drills pass only with the steps that the branch added to before",
    now: added.map(signatureOf),
    unshown: true,
    at: added[0].step.at,
    without: { ...branch, config: { ...config, dependencies, before, traffic }, drills, read: sides.read },
  };
}
