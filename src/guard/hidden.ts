/** Additions that hide a failure: the base's drills fail without them, and the branch's pass with them. */
import type { Finding, Note, Report } from "../model/report.js";
import { fails } from "../run/conclude.js";
import type { VerifyOptions } from "../run/options.js";
import { noDrills } from "../run/selection.js";
import { verifyProject } from "../run/verify.js";
import { exploreBase } from "./explore-base.js";
import { findingOf } from "./findings.js";
import type { Preparation } from "./preparation.js";
import type { Rearrangement, Review } from "./review.js";
import type { Trial } from "./trial.js";

/** `unknown` where the replay failed and the branch's own version is in another shard. */
function hidesFailure({ replay }: Rearrangement, { rows }: Trial): boolean | "unknown" {
  const isFailed = ({ row }: Trial["rows"][number]): boolean => row.status === "failed";
  // A scenario with unrecorded steps is run as a shorter copy.
  const replayed = rows.filter(({ scenario }) =>
    replay.scenarios.some(({ at, name }) => at === scenario.at && name === scenario.name),
  );
  const homes = replayed.filter(isFailed).map(({ scenario }) => scenario.at.file);
  if (homes.length === 0) return false;
  const own = rows.filter(({ scenario }) => !scenario.fromBase && homes.includes(scenario.at.file));
  return own.length === 0 ? "unknown" : !own.some(isFailed);
}

/** What went wrong, a line each. */
function failuresIn({ findings, error }: Report, strict = false): string[] {
  const errors = findings.filter((finding) => fails(finding, strict));
  // A base that has only its floor has nothing else to fail.
  const stopped = error && error.message !== noDrills().message ? [error.message] : [];
  return [...errors.map(({ rule, message }) => `${rule}: ${message}`), ...stopped];
}

/** `isExplored` is false where nothing of the base's is left to explore. */
function runWithout({ without }: Preparation, isExplored: boolean, options: VerifyOptions): Promise<Report> {
  const { jobs, signal, onProgress, budgets, maxTime } = options;
  const drills = without.drills.filter(({ scenarios }) => budgets || scenarios.length > 0);
  const config = {
    ...without.config,
    gate: without.config.gate.filter((check) => check !== "explore" && check !== "upgrade"),
  };
  const exploring = isExplored && { explore: true, maxTime };
  return verifyProject({ ...without, config, drills }, { jobs, signal, onProgress, budgets, ...exploring });
}

/** The base's run speaks only for what it came to, so the verdict has to say where it stopped. */
function notesOnGaps({ scenarios }: Report, own: Report): Note[] {
  const reasonsIn = (rows: Report["scenarios"]): string[] =>
    rows.flatMap(({ status, reason }) => (status === "skipped" && reason ? reason : []));
  const told = reasonsIn(own.scenarios);
  const reason = reasonsIn(scenarios).find((one) => !told.includes(one));
  return reason ? [{ message: `The base's drills were not all run without the additions. Of one, ${reason}.` }] : [];
}

/** Runs the base's drills once more, as far as the run beside the branch's does not speak for them. */
async function rerun(
  { preparation, displacement }: Review,
  trial: Trial,
  options: VerifyOptions,
): Promise<{ failure?: Finding; gaps: Note[] }> {
  const report = preparation
    ? await runWithout(preparation, displacement !== undefined, options)
    : displacement && (await exploreBase(displacement, trial.explored, options));
  options.signal?.throwIfAborted();
  const suspect = preparation ?? displacement;
  if (!suspect || !report) return { gaps: [] };
  const detail = failuresIn(report, options.strict && !preparation);
  if (detail.length === 0) return { gaps: notesOnGaps(report, trial.report) };
  const file = preparation ? undefined : report.findings.find((finding) => fails(finding, options.strict))?.file;
  return { failure: { ...findingOf(suspect), ...(file && { file }), detail }, gaps: [] };
}

/**
 * `digest` is what would approve the additions. Beside the loosenings, it covers the new steps and routes, the files of
 * an edited OpenAPI document, and each drill file that differs from the base's by more than an addition at its end.
 * Where there is exploring, it covers what every drill sends.
 */
export async function findHidden(
  found: Review,
  trial: Trial,
  digest: string,
  options: VerifyOptions,
): Promise<{ findings: Finding[]; notes: Note[]; hasGaps?: boolean }> {
  const { rearrangements, documentEdit } = found;
  const next = `Make the service pass without the additions. If they are meant, a maintainer approves ${digest}.`;
  const those = (verdict: true | "unknown"): Rearrangement[] =>
    rearrangements.filter((edit) => hidesFailure(edit, trial) === verdict);
  const excuses =
    documentEdit && trial.exchanges.some((one) => documentEdit.revision.excuses(one)) ? [documentEdit] : [];
  const findings = [...those(true), ...excuses].map((edit): Finding => ({ ...findingOf(edit), next }));
  const notes = those("unknown").map(({ replay, at }) => ({
    message: `${replay.file} fails as the base has it. If the branch's version passes in its own shard: ${next}`,
    ...at,
  }));

  const isWholeRun = !options.paths?.length && options.grep === undefined && options.url === undefined;
  if (!trial.report.ok || !isWholeRun || (options.shard?.index ?? 1) !== 1) return { findings, notes };
  const { failure, gaps } = await rerun(found, trial, options);
  if (failure) findings.push({ ...failure, next });
  return { findings, notes: [...notes, ...gaps], hasGaps: gaps.length > 0 };
}
