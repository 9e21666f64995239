/** An exploration as a report shows it. */
import { InconclusiveError } from "../core/errors.js";
import { routeOf } from "../effects/places.js";
import type { ExploreObservation, TrialVerdict } from "../model/explore.js";
import type { History } from "../model/history.js";
import type { ExploredCall, ExploredRequest, TrialCell } from "../model/report.js";
import { groupBy } from "../util/group.js";

function cellOf(verdict: TrialVerdict): TrialCell {
  return {
    verdict: verdict.kind,
    ...(verdict.kind === "finding" && { rule: verdict.symptom.rule }),
    text: verdict.text,
  };
}

/** An `error` that is given to each retry too shares a cell with the single one, if it has more to tell. */
function waysOf(trials: ExploreObservation["trials"]): ExploredCall["ways"] {
  const telling = trials.filter(
    ({ fault, verdict }) => !fault.retries || verdict.kind !== "passed" || trials.length === 1,
  );
  return Object.fromEntries(telling.map(({ fault, verdict }) => [fault.way, cellOf(verdict)]));
}

function requestOf({ task, trials }: ExploreObservation): ExploredRequest {
  const byCall = groupBy(trials, ({ fault }) => JSON.stringify([fault.dependency, fault.call, fault.nth]));
  const calls = [...byCall.values()].map((own) => {
    const { dependency, call, nth } = own[0].fault;
    return {
      dependency,
      call,
      nth,
      ways: waysOf(own),
    };
  });
  return { route: routeOf(task.step), scenario: task.id, calls };
}

export function exploredIn({ observations }: History): ExploredRequest[] {
  return observations.flatMap((seen) => (seen.kind === "explore" ? requestOf(seen) : []));
}

/** Whether some trial was made, and nothing could be said of it. */
export function hasUndecided({ observations }: History): boolean {
  return observations.some(
    (seen) => seen.kind === "explore" && seen.trials.some(({ verdict }) => verdict.kind === "undecided"),
  );
}

/** Whether some fault was delivered, and what came of it judged. */
export function hasVerdict({ trials }: Pick<ExploreObservation, "trials">): boolean {
  return trials.some(({ verdict }) => verdict.kind === "passed" || verdict.kind === "finding");
}

/** A `fail` step that could not be judged is a check that cannot fail. */
export function requireFailStepsJudged({ observations }: History): void {
  for (const seen of observations) {
    if (seen.kind !== "explore" || !seen.task.path.only || hasVerdict(seen)) continue;
    const message = `The request after this "fail" step could not be judged: ${seen.trials[0]?.verdict.text}.`;
    throw new InconclusiveError(message, { at: seen.task.at });
  }
}

export function requireTrials({ observations, skipped }: History): void {
  if (observations.some((seen) => seen.kind === "explore" && hasVerdict(seen))) return;
  const [reason] = [
    ...skipped.flatMap(({ task, reason }) => (task.kind === "explore" ? reason : [])),
    ...observations.flatMap((seen) => (seen.kind === "explore" ? (seen.unfinished ?? seen.gaps) : [])),
  ];
  throw new InconclusiveError("No call was failed, so exploring proved nothing.", {
    next: reason
      ? `The first request: ${reason.replace(/\.?$/, ".")}`
      : "It takes a request, other than a probe, that calls a dependency which firedrill starts.",
  });
}

/** A request that does not work with no fault on was not explored. `isExplained` says where a finding tells of that. */
export function requireOnCourse(
  { observations, skipped }: History,
  isExplained = (_file: string): boolean => false,
): void {
  const astray = [
    ...skipped.filter(({ isAstray }) => isAstray),
    ...observations.flatMap((seen) =>
      seen.kind === "explore" && seen.isAstray
        ? { task: seen.task, reason: `it was not explored to the end: ${seen.unfinished}` }
        : [],
    ),
  ].find(({ task }) => !isExplained(task.at.file));
  if (!astray) return;
  throw new InconclusiveError(`A request could not be relied on: ${astray.reason}.`, {
    at: astray.task.at,
    next: "Exploring starts from requests that work each time from a fresh start. `firedrill verify` shows what is wrong with a drill.",
  });
}
