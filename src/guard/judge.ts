/** Runs what the approvals leave of the base, and gives the verdict. */

import { levelOf } from "../core/rules.js";
import type { Config, Project } from "../model/config.js";
import type { Finding, Note, Report } from "../model/report.js";
import { conclude } from "../run/conclude.js";
import type { JobOptions } from "../run/job.js";
import type { VerifyOptions } from "../run/options.js";
import { verifyProject } from "../run/verify.js";
import { digestOf } from "./digest.js";
import { findingOf, redactorFor, staleApproval } from "./findings.js";
import { findHidden } from "./hidden.js";
import type { Review } from "./review.js";
import { runTrial } from "./trial.js";

export interface ReviewedBranch extends Review {
  branch: Project;
  /** Unset if it is not valid. */
  baseConfig?: Config;
  /** Where the base has its config, from the top of the repository. */
  configPath: string;
}

type Options = VerifyOptions & Pick<JobOptions, "release"> & { approve?: string[] };

/** The run's report with the guard's findings first, and its verdict drawn again. */
function amend(
  report: Report,
  added: { findings: Finding[]; notes: Note[]; digest: string | null },
  options: Options,
): Report {
  const { version: _version, ok: _ok, exitCode, error, ...draft } = report;
  const { findings, notes, digest } = added;
  const amended = { ...draft, findings: [...findings, ...draft.findings], notes: [...notes, ...draft.notes], digest };
  const concluded = conclude(amended, { strict: options.strict, failure: error ? { exitCode, error } : undefined });
  // The guard can only make a verdict worse.
  return concluded.ok && !report.ok ? { ...concluded, ok: false, exitCode } : concluded;
}

function asNotes(lead: string, findings: Finding[]): Note[] {
  return findings.map(({ message, file, line }) => ({ message: `${lead}: ${message}`, file, line }));
}

export async function judge(found: ReviewedBranch, options: Options): Promise<Report> {
  const { loosenings, rearrangements, preparation, displacement, documentEdit, branch, baseConfig, configPath } = found;
  const approvals = (options.approve ?? []).map((digest) => digest.trim().toLowerCase()).filter(Boolean);
  const redactor = redactorFor([branch.config, ...(baseConfig ? [baseConfig] : [])]);
  const isFirstShard = (options.shard?.index ?? 1) === 1;
  const listed = isFirstShard ? loosenings.map((loosening) => findingOf(loosening, redactor)) : [];
  const stale = (wanted: string): Finding[] =>
    isFirstShard && approvals.length > 0 ? [staleApproval(approvals, wanted)] : [];

  const digest = digestOf(configPath, loosenings);
  // Also covers the additions, which only a run shows to be loosenings. It needs no run, so every shard accepts it.
  const suspects = [...rearrangements, preparation, displacement, documentEdit].filter((edit) => edit !== undefined);
  const wider = digestOf(configPath, [...loosenings, ...suspects]);

  // Only the base's setting counts.
  const level = baseConfig ? levelOf(baseConfig, "weakened") : "error";
  if (level !== "error") {
    const findings = level === "warning" ? listed.map((finding): Finding => ({ ...finding, severity: level })) : [];
    const notes = level === "off" ? asNotes("Allowed, since the base has `weakened` off", listed) : [];
    return amend(await verifyProject(branch, options), { findings, notes, digest }, options);
  }

  if (wider !== null && wider !== digest && approvals.includes(wider)) {
    const notes = [
      ...asNotes("Approved", listed),
      { message: "Approved: the branch's drills and OpenAPI document stand in for the base's." },
    ];
    return amend(await verifyProject(branch, options), { findings: [], notes, digest: wider }, options);
  }

  if (digest !== null && !approvals.includes(digest)) {
    const { report } = await runTrial(found.strict, options);
    return amend(report, { findings: [...stale(digest), ...listed], notes: [], digest }, options);
  }

  const trial = await runTrial(found.approved, options);
  const hidden = wider === null ? { findings: [], notes: [] } : await findHidden(found, trial, wider, options);
  const report = hidden.hasGaps ? { ...trial.report, complete: false } : trial.report;
  const notes = [...asNotes("Approved", listed), ...hidden.notes];
  if (wider !== null && hidden.findings.length > 0) {
    const findings = [...(digest === null ? stale(wider) : []), ...hidden.findings];
    return amend(report, { findings, notes, digest: wider }, options);
  }
  if (isFirstShard && digest === null && approvals.length > 0) {
    notes.push({ message: "Nothing was loosened, so the approval was not needed." });
  }
  return amend(report, { findings: [], notes, digest }, options);
}
