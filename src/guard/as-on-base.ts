/** The base's drills and settings for the branch's service: with what was approved, and without what was only added. */
import { isDeepStrictEqual } from "node:util";
import { findShadows } from "../dependencies/http/stub/policy.js";
import type { StubRoute } from "../dependencies/http/stub/route.js";
import type { Config, DependencyConfig, Project } from "../model/config.js";
import type { Budget, Drill, Scenario, Step } from "../model/drill.js";
import type { Loosening } from "../policy/change.js";
import type { GuardContext } from "../policy/policy.js";
import { respell } from "../policy/respell.js";
import { compareSteps, type StepComparison } from "../steps/compare/lists.js";
import type { ScenarioDiff } from "./compare/scenarios.js";
import { approvedSteps, scenariosToReplay } from "./replay.js";

export interface Comparison {
  /** With the branch's names for what `before` captures. */
  base: Project;
  branch: Project;
  diffs: Map<Scenario, ScenarioDiff>;
  budgets: Map<Budget, Loosening[]>;
  context: GuardContext;
}

export function hasScenarios(drills: Drill[]): boolean {
  return drills.some(({ scenarios }) => scenarios.length > 0);
}

export function compareList(
  list: "before" | "traffic",
  { base, branch: { config }, context }: Comparison,
  steps: Step[] = config[list],
): StepComparison {
  return compareSteps(base.config[list], steps, { subject: list, at: { file: config.file }, isSetup: true }, context);
}

export function capturesOf(step: Step): Record<string, string> {
  return (step.kind === "request" && step.capture) || {};
}

/** The branch's `before`, less each new capture of a name that a step of the base's still captures. */
export function withoutRecaptures(comparison: Comparison): Step[] {
  const inherited = new Map(
    [...compareList("before", comparison).pairs].map(([was, now]) => [
      now.step.at,
      Object.keys(capturesOf(now.step)).filter((name) => name in capturesOf(was.step)),
    ]),
  );
  const taken = [...inherited.values()].flat();
  return comparison.branch.config.before.map((step) => {
    const isOwn = ([name]: [string, string]): boolean =>
      !taken.includes(name) || !!inherited.get(step.at)?.includes(name);
    const capture = Object.fromEntries(Object.entries(capturesOf(step)).filter(isOwn));
    return step.kind !== "request" || isDeepStrictEqual(capture, capturesOf(step)) ? step : { ...step, capture };
  });
}

function stubIn(dependency: DependencyConfig | undefined): StubRoute[] | undefined {
  return dependency?.type === "http" ? dependency.stub : undefined;
}

/** The routes that the branch put ahead of the base's in a dependency's stub, and the stub with the base's first. */
export function shadowsIn(dependency: DependencyConfig, base: Config): ReturnType<typeof findShadows> {
  const was = base.dependencies.find(({ name }) => name === dependency.name);
  return findShadows(stubIn(was) ?? [], stubIn(dependency) ?? []);
}

export function asOnBase(comparison: Comparison): Project {
  const { base, branch, diffs, budgets, context } = comparison;
  const { config } = branch;
  const drills = base.drills
    .map((drill) => ({
      file: drill.file,
      scenarios: scenariosToReplay(drill, diffs, true, branch.accepted),
      budgets: drill.budgets
        .filter((budget) => !budgets.get(budget)?.length)
        .map((budget) => ({ ...budget, at: { file: drill.file } })),
    }))
    .filter((drill) => drill.scenarios.length + drill.budgets.length > 0);
  const traffic = approvedSteps(compareList("traffic", comparison)).filter((step) => step.kind === "request");
  // The base is not held to a stranger or to exploring that it did not have.
  const stranger = base.config.stranger && config.stranger;
  const gate = config.gate.filter((check) => check !== "explore" || base.config.gate.includes(check));
  const steps = compareList("before", comparison, withoutRecaptures(comparison));
  const before = approvedSteps(steps, [drills, traffic, respell(stranger)]);
  const dependencies = config.dependencies.map((dependency) => ({
    ...dependency,
    ...(stubIn(dependency) && { stub: shadowsIn(dependency, base.config).restored }),
    // Nothing of the base's has to use a dependency that is new.
    critical: dependency.critical && base.config.dependencies.some(({ name }) => name === dependency.name),
  }));
  const settings = { ...config, dependencies, before, traffic, stranger, gate };
  return { ...branch, config: settings, drills, read: context.read };
}
