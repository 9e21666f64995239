/** The branch against the base, before anything runs: what was loosened, and what is to judge the code. */
import type { Project } from "../../model/config.js";
import type { Drill } from "../../model/drill.js";
import { adopt, readBoth } from "./adopt.js";
import { compareBudgets } from "./compare/budgets.js";
import { compareConfig } from "./compare/config.js";
import { compareDocuments } from "./compare/openapi.js";
import { compareScenarios, linesOf } from "./compare/scenarios.js";
import type { Loosening } from "./loosening.js";
import { findPreparation, type Preparation } from "./preparation.js";
import { FROM_BASE, isRunAnyway, scenariosToReplay } from "./replay.js";
import { tighten } from "./tighten.js";

/** A file of the base that the branch runs in another order, or with more in it. */
export interface Rearrangement extends Loosening {
  /** The base's scenarios, with any loosening taken as approved. */
  replay: Drill;
}

export interface Review {
  loosenings: Loosening[];
  /** These are loosenings only if their replay fails where the branch's drills pass. */
  rearrangements: Rearrangement[];
  /** Likewise, if `before` has new steps. */
  preparation?: Preparation;
  /** The branch with all that the base asks of it. */
  strict: Project;
  /** The same, less what `loosenings` give up. */
  approved: Project;
  /** Whether `strict` has the base's OpenAPI document in place of the branch's. */
  hasBaseDocument: boolean;
}

export async function review(original: Project, branch: Project): Promise<Review> {
  const base = adopt(original, branch);
  const read = readBoth(base, branch);
  const sides = { read, requestTimeout: branch.config.service.requestTimeout };
  const fates = compareScenarios(base.drills, branch.drills, sides);
  const budgets = compareBudgets(base.drills, branch.drills, sides);
  const documents = await compareDocuments(base, branch);
  const settings = compareConfig(base, branch, sides);

  const replayOf = (drill: Drill, isApproved: boolean): Drill[] => {
    const all = scenariosToReplay(drill, fates, isApproved);
    const scenarios = isRunAnyway(all, branch.drills, sides) ? [] : all;
    const lost = drill.budgets
      .filter((budget) => !isApproved && budgets.get(budget)?.length)
      .map((budget) => ({ ...budget, name: budget.name + FROM_BASE, at: { file: drill.file } }));
    return scenarios.length + lost.length > 0 ? [{ file: drill.file, scenarios, budgets: lost }] : [];
  };
  const rearrangements = base.drills.flatMap((drill) =>
    replayOf(drill, true).map((replay): Rearrangement => {
      const homes = branch.drills.filter(({ file }) => replay.scenarios.some(({ at }) => at.file === file));
      return {
        what: `${drill.file} no longer passes as the base has it, only with what the branch added or moved`,
        now: homes.map(({ scenarios }) => scenarios.map((scenario) => linesOf(scenario, sides))),
        unshown: true,
        at: replay.scenarios[0]?.at ?? { file: drill.file },
        replay,
      };
    }),
  );

  const config = settings.length > 0 ? tighten(base.config, branch.config, sides) : branch.config;
  const earlier = documents.loosenings.length > 0 ? documents.baseFiles : undefined;
  const withReplays = (replays: Drill[]): Project => ({ ...branch, read, drills: [...branch.drills, ...replays] });
  return {
    loosenings: [
      ...settings,
      ...[...fates.values()].flatMap(({ loosenings }) => loosenings),
      ...[...budgets.values()].flat(),
      ...documents.loosenings,
    ],
    rearrangements,
    preparation: findPreparation(base, branch, fates, sides),
    strict: {
      ...withReplays(base.drills.flatMap((drill) => replayOf(drill, false))),
      config: earlier ? { ...config, openapi: base.config.openapi } : config,
      read: (file) => (earlier?.has(file) ? base.read(file) : read(file)),
    },
    approved: withReplays(rearrangements.map(({ replay }) => replay)),
    hasBaseDocument: earlier !== undefined,
  };
}
