/** `verify --base`: the merge base judges the branch, and the branch cannot change the judge. */
import { existsSync } from "node:fs";
import { posix, resolve } from "node:path";
import { UsageError } from "../core/errors.js";
import type { Project } from "../model/config.js";
import type { Report } from "../model/report.js";
import type { Release } from "../model/upgrade.js";
import type { Loosening } from "../policy/change.js";
import { findConfig } from "../project/discover.js";
import { loadProject } from "../project/load.js";
import { conclude, emptyDraft, failedReport, failureOf } from "../run/conclude.js";
import type { VerifyOptions } from "../run/options.js";
import { verifyProject } from "../run/verify.js";
import { Base } from "./base.js";
import { digestOf } from "./digest.js";
import { findingOf } from "./findings.js";
import { Repository } from "./git.js";
import { compareHelpers } from "./helpers/index.js";
import { judge } from "./judge.js";
import { releaseOf } from "./release.js";
import { type Review, review } from "./review.js";

export interface GuardOptions extends VerifyOptions {
  /** A git ref. What counts is the commit at which the branch left it. */
  base: string;
  /** Digests that a maintainer has approved. */
  approve?: string[];
}

/** The error of a project with no config, and a finding if the base had one. */
function withoutConfig(error: UsageError, options: GuardOptions): Report {
  const { cwd = process.cwd(), config } = options;
  const repository = Repository.find(cwd);
  if (!repository) throw error;
  const base = new Base(repository, options.base);
  const here = base.pathOf(cwd);
  const named = config && posix.relative(repository.top, resolve(repository.top, here, config));
  const path = named ? base.configAt(named) : base.nearestConfig(here);
  if (!path || existsSync(resolve(repository.top, path))) throw error;
  const deletion = { what: `${path} was deleted`, at: { file: posix.basename(path) } };
  const draft = { ...emptyDraft("verify"), findings: [findingOf(deletion)], digest: digestOf(path, [deletion]) };
  // Approved or not, there is nothing left that could pass.
  if (draft.digest && options.approve?.includes(draft.digest)) throw error;
  return conclude(draft, { failure: failureOf(error) });
}

function findMove(was: string, now: string): Loosening[] {
  if (posix.dirname(was) === posix.dirname(now)) return [];
  const what = `${was} gave way to ${now}, so the service is started in another folder`;
  return [{ what, at: { file: posix.basename(now) } }];
}

async function guard(branch: Project, options: GuardOptions): Promise<Report> {
  const base = new Base(Repository.open(branch.root), options.base);
  const path = posix.join(base.pathOf(branch.root), branch.config.file);
  const searchedFrom = options.config === undefined ? base.pathOf(options.cwd ?? process.cwd()) : undefined;
  const earlier = base.predecessorOf(path, searchedFrom);
  if (!earlier) {
    const report = await verifyProject(branch, { ...options, release: () => `${base.ref} has no config` });
    const message = `${base.ref} has no ${path} yet, so only the branch's own drills were run.`;
    return { ...report, notes: [...report.notes, { message }], digest: null };
  }

  const { project, unreadable, notes, listing } = base.load(earlier, branch.root);
  const found: Review = project
    ? await review(project, branch, options.explore ?? false)
    : { loosenings: [], rearrangements: [], strict: branch, approved: branch };
  const helpers = project ? compareHelpers(project, branch, listing) : [];
  const loosenings = [...findMove(earlier, path), ...unreadable, ...found.loosenings, ...helpers];
  const release = (): Release | string =>
    project ? releaseOf(base, project, earlier) : `the config of ${base.ref} is not valid`;
  const reviewed = { ...found, loosenings, branch, baseConfig: project?.config, configPath: earlier };
  const report = await judge(reviewed, { ...options, release });
  return { ...report, notes: [...report.notes, ...notes] };
}

/** The merge gate with the base's drills and settings beside the branch's. Never throws, and writes nothing. */
export async function verifyAgainstBase(options: GuardOptions): Promise<Report> {
  try {
    try {
      findConfig(options.cwd ?? process.cwd(), options.config);
    } catch (error) {
      if (error instanceof UsageError) return withoutConfig(error, options);
    }
    return await guard(loadProject(options), options);
  } catch (error) {
    return failedReport("verify", error);
  }
}
