/** Additions that hide a failure: the base's drills fail without them, and the branch's pass with them. */
import type { Finding, Note } from "../model/report.js";
import type { VerifyOptions } from "../run/options.js";
import { noDrills } from "../run/selection.js";
import { verifyProject } from "../run/verify.js";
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

/** What goes wrong without the additions, a line each. */
async function failuresWithout({ without }: Preparation, options: VerifyOptions): Promise<string[]> {
  const { jobs, signal, onProgress, budgets } = options;
  const drills = without.drills.filter(({ scenarios }) => budgets || scenarios.length > 0);
  const { findings, error } = await verifyProject({ ...without, drills }, { jobs, signal, onProgress, budgets });
  signal?.throwIfAborted();
  const errors = findings.filter(({ severity }) => severity === "error");
  // A base that has only its floor has nothing else to fail.
  const stopped = error && error.message !== noDrills().message ? [error.message] : [];
  return [...errors.map(({ rule, message }) => `${rule}: ${message}`), ...stopped];
}

/** `digest` is what would approve the additions. */
export async function findHidden(
  { rearrangements, preparation, documentEdit }: Review,
  trial: Trial,
  digest: string,
  options: VerifyOptions,
): Promise<{ findings: Finding[]; notes: Note[] }> {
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
  if (preparation && trial.report.ok && isWholeRun && (options.shard?.index ?? 1) === 1) {
    const detail = await failuresWithout(preparation, options);
    if (detail.length > 0) findings.push({ ...findingOf(preparation), next, detail });
  }
  return { findings, notes };
}
