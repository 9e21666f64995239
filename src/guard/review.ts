/** The branch against the base, before anything runs: what was loosened, and what is to judge the code. */
import { loadRevision, type Revision } from "../contract/index.js";
import { levelOf } from "../core/rules.js";
import type { Project } from "../model/config.js";
import type { Drill } from "../model/drill.js";
import type { Loosening } from "../policy/change.js";
import { compareKeys, tightenKeys } from "../policy/policy.js";
import { CONFIG_KEYS } from "../project/keys/config.js";
import { withoutUnrecorded } from "../run/unrecorded.js";
import { asOnBase, hasScenarios } from "./as-on-base.js";
import { withBaseNames } from "./base-names.js";
import { readBoth, withBaseRequests } from "./base-requests.js";
import { compareAccepted } from "./compare/accepted.js";
import { compareBudgets } from "./compare/budgets.js";
import { compareDocuments } from "./compare/openapi.js";
import { compareScenarios, linesOf } from "./compare/scenarios.js";
import { compareWiring } from "./compare/wiring.js";
import { type Displacement, findDisplacement } from "./displacement.js";
import { findPreparation, type Preparation } from "./preparation.js";
import { FROM_BASE, isRunAnyway, scenariosToReplay } from "./replay.js";
import { sentByBase } from "./sent-by-base.js";

/** A file of the base that the branch runs in another order, or with more in it. */
export interface Rearrangement extends Loosening {
  /** The base's scenarios, with any loosening taken as approved. */
  replay: Drill;
}

/** An edit to the OpenAPI document, which may allow more than a comparison can see. */
export interface DocumentEdit extends Loosening {
  /** What judges the exchanges of `approved`. */
  revision: Revision;
}

export interface Review {
  loosenings: Loosening[];
  /** These are loosenings only if their replay fails where the branch's drills pass. */
  rearrangements: Rearrangement[];
  /** Likewise, if `before` or a stub has additions that reach every drill. */
  preparation?: Preparation;
  /** Likewise, where there is exploring, and the branch's may not stand for the base's. */
  displacement?: Displacement;
  /** Likewise, if the OpenAPI document was edited. */
  documentEdit?: DocumentEdit;
  /** The branch with all that the base asks of it. */
  strict: Project;
  /** The same, less what `loosenings` give up. */
  approved: Project;
}

/** `explore` is false for a run that explores only if its gate says so. */
export async function review(original: Project, branch: Project, explore = true): Promise<Review> {
  const base = withBaseRequests(original, branch);
  const read = readBoth(base, branch);
  const context = {
    read,
    requestTimeout: branch.config.service.requestTimeout,
    baseDependencies: base.config.dependencies,
  };
  const diffs = compareScenarios(base.drills, branch.drills, context);
  const budgets = compareBudgets(base.drills, branch.drills, context);
  const documents = await compareDocuments(base, branch);
  const configs = { base: base.config, branch: branch.config, context };
  const settings = [
    ...compareKeys(CONFIG_KEYS, configs).map((change) => ({
      ...change,
      at: change.at ?? { file: branch.config.file },
    })),
    ...compareWiring(base, branch),
  ];

  const replayOf = (drill: Drill, isApproved: boolean): Drill[] => {
    const all = scenariosToReplay(drill, diffs, isApproved, branch.accepted);
    const scenarios = isRunAnyway(all, branch.drills, context) ? [] : all;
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
        now: homes.map(({ scenarios }) => scenarios.map((scenario) => linesOf(scenario, context))),
        unshown: true,
        at: replay.scenarios[0]?.at ?? { file: drill.file },
        replay,
      };
    }),
  );

  const config = settings.length > 0 ? tightenKeys(CONFIG_KEYS, configs) : branch.config;
  const { edited } = documents;
  const terms = edited && {
    ...edited,
    wasSentByBase: sentByBase(base.config, branch.config, [...diffs.values()], context),
  };
  const strictRevision = terms && (await loadRevision({ ...terms, isApproved: false }));
  // A base that only warned of breaches may have had some, and to document those is no loosening.
  const isBinding = terms?.branch && levelOf(base.config, "contract") === "error";
  const revision = isBinding ? await loadRevision({ ...terms, isApproved: true }) : undefined;
  const withReplays = (replays: Drill[], revision?: Revision): Project => ({
    ...branch,
    read,
    contract: revision,
    drills: [...branch.drills, ...replays],
  });
  const comparison = { base, branch, diffs, budgets, context };
  const plain = withBaseNames(asOnBase(comparison), original);
  const isExplored = explore || plain.config.gate.includes("explore");
  return {
    loosenings: [
      ...settings,
      ...[...diffs.values()].flatMap(({ loosenings }) => loosenings),
      ...[...budgets.values()].flat(),
      ...documents.loosenings,
      ...compareAccepted(base.accepted, branch.accepted),
    ],
    rearrangements,
    preparation: findPreparation(comparison, plain),
    displacement: isExplored ? findDisplacement(plain, branch, hasScenarios(base.drills)) : undefined,
    documentEdit: revision && {
      what: "The OpenAPI document was edited to allow an answer that the base's forbids",
      now: edited?.contents,
      unshown: true,
      at: { file: revision.root.span.file },
      revision,
    },
    strict: {
      ...withoutUnrecorded(
        withReplays(
          base.drills.flatMap((drill) => replayOf(drill, false)),
          strictRevision,
        ),
      ),
      // The base's line numbers would point at the wrong lines of the file on disk.
      accepted: base.accepted?.map((entry) => ({ ...entry, at: { file: entry.at.file } })),
      config: strictRevision ? { ...config, openapi: config.openapi ?? base.config.openapi } : config,
    },
    approved: withReplays(
      rearrangements.map(({ replay }) => replay),
      revision,
    ),
  };
}
