/**
 * What exploring the branch leaves unsaid of the base. A request is explored from the state that the steps before it
 * leave, and a route only where it first does a thing. So a new step can change the base's trials, or take them over.
 */

import type { Project, ReadFile } from "../model/config.js";
import type { Drill, RequestStep, Step } from "../model/drill.js";
import { canonical, type Loosening } from "../policy/change.js";
import { areOnOneRoute } from "../run/explored.js";
import { actsOf, signatureOf } from "../steps/compare/acts.js";
import { respellStep } from "../steps/compare/variables.js";
import { capturesOf, hasScenarios } from "./as-on-base.js";

export interface Displacement extends Loosening {
  /** The base's drills and traffic, on the branch's service. */
  base: Project;
  /** The part of `base` whose trials were not made, given the branch's requests that were `explored`. */
  unexplored(explored: RequestStep[]): Project | undefined;
}

const stepsOf = ({ scenarios }: Drill): Step[] => scenarios.flatMap(({ steps }) => steps);

const namesCapturedBy = (steps: Step[]): string[] => steps.flatMap((step) => Object.keys(capturesOf(step)));

/** A line for each act, with its captures of these `names`. What it pins has no part in exploring. */
function courseOf(lists: Step[][], names: string[], read: ReadFile): string[] {
  return lists.flatMap((steps, index) =>
    actsOf(
      steps.map((step) => respellStep(step)),
      read,
    ).map(({ does, step }) =>
      canonical([index, does, Object.entries(capturesOf(step)).filter(([name]) => names.includes(name))]),
    ),
  );
}

/** Whether `now` does all that `was` does, before it does anything else. */
function beginsWith(now: Step[][], was: Step[][], { config, read }: Project): boolean {
  const names = namesCapturedBy([...config.before, ...was.flat()]);
  const lines = courseOf(now, names, read);
  return courseOf(was, names, read).every((line, index) => line === lines[index]);
}

const listsOf = ({ scenarios }: Drill): Step[][] => scenarios.map(({ steps }) => steps);

/** For each of the base's files, the branch's that begins with it. */
function homesOf(base: Project, branch: Project): Map<Drill, Drill | undefined> {
  const homeOf = (drill: Drill): Drill | undefined =>
    branch.drills.find(
      (own) => own.file === drill.scenarios[0]?.at.file && beginsWith(listsOf(own), listsOf(drill), base),
    );
  return new Map(base.drills.filter((drill) => hasScenarios([drill])).map((drill) => [drill, homeOf(drill)]));
}

/** A file with no home is given whole. Any other is given as far as a request whose route a newcomer got to first. */
function displaced(
  homes: Map<Drill, Drill | undefined>,
  branch: Project,
  explored: RequestStep[],
  read: ReadFile,
): Drill[] {
  const sentEarlier = new Set<string>();
  const aheadOnBase = new Set<Step>();
  const isFirst = (step: Step): boolean =>
    actsOf([step], read).some((act) => sentEarlier.size < sentEarlier.add(signatureOf(act)).size);
  return [...homes].flatMap(([drill, home]): Drill[] => {
    const firsts = stepsOf(drill).filter(isFirst);
    if (!home) return [drill];
    const ahead = branch.drills.slice(0, branch.drills.indexOf(home)).flatMap(stepsOf);
    const taken = explored.filter((step) => ahead.includes(step) && !aheadOnBase.has(step));
    for (const step of stepsOf(home).slice(0, stepsOf(drill).length)) aheadOnBase.add(step);
    const isTaken = (step: Step): boolean =>
      step.kind === "request" && firsts.includes(step) && taken.some((other) => areOnOneRoute(other, step));
    const scenarios = drill.scenarios.slice(0, drill.scenarios.findLastIndex(({ steps }) => steps.some(isTaken)) + 1);
    return scenarios.length > 0 ? [{ ...drill, scenarios }] : [];
  });
}

/** `hadScenarios` is false for a base of which `traffic` is explored. Unset if nothing of the base's is left to explore. */
export function findDisplacement(base: Project, branch: Project, hadScenarios: boolean): Displacement | undefined {
  const { traffic } = base.config;
  if (hadScenarios ? !hasScenarios(base.drills) : traffic.length === 0) return undefined;
  const homes = homesOf(base, branch);
  const own = hasScenarios(branch.drills) ? branch.drills.map(listsOf) : [[branch.config.traffic]];
  const names = namesCapturedBy(own.flat(2));
  return {
    what: "Exploring finds a fault with the base's steps, and none with what the branch added, moved or renamed",
    now: own.map((lists) => courseOf(lists, names, base.read)),
    unshown: true,
    at: { file: branch.config.file },
    base,
    unexplored(explored) {
      if (!hadScenarios)
        return !hasScenarios(branch.drills) && beginsWith([branch.config.traffic], [traffic], base) ? undefined : base;
      const drills = displaced(homes, branch, explored, base.read);
      return drills.length > 0 ? { ...base, drills } : undefined;
    },
  };
}
