/** The base is explored under its own names for its captures, so that no rename can change what is tried. */
import type { Project } from "../model/config.js";
import type { Scenario } from "../model/drill.js";
import { respell } from "../policy/respell.js";
import { findRenames, respellStep } from "../steps/compare/variables.js";
import { FROM_BASE } from "./replay.js";

/** `project` holds replays of `original`'s scenarios, in which captures have the branch's names. */
export function withBaseNames(project: Project, original: Project): Project {
  const { config } = project;
  const shared = findRenames(config.before, original.config.before);
  const renamed = (scenario: Scenario, file: string): Scenario => {
    const { steps = [] } =
      original.drills
        .find((drill) => drill.file === file)
        ?.scenarios.find(({ name }) => name + FROM_BASE === scenario.name) ?? {};
    const renames = new Map([...shared, ...findRenames(scenario.steps, steps)]);
    return { ...scenario, steps: scenario.steps.map((step) => respellStep(step, renames)) };
  };
  return {
    ...project,
    config: {
      ...config,
      before: config.before.map((step) => respellStep(step, shared)),
      traffic: config.traffic.map((step) => respellStep(step, shared)),
      stranger: respell(config.stranger, shared),
    },
    drills: project.drills.map(({ file, scenarios, budgets }) => ({
      file,
      scenarios: scenarios.map((scenario) => renamed(scenario, file)),
      budgets: budgets.map((budget) => respellStep(budget, shared)),
    })),
  };
}
