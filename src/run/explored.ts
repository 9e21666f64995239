/** An exploration as a report shows it. */

import { InconclusiveError } from "../core/errors.js";
import { isReplay } from "../criteria/call-faults.js";
import { routeOf } from "../effects/places.js";
import type { Config } from "../model/config.js";
import type { RequestStep } from "../model/drill.js";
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

const RULE_OF = {
  race: "race",
  stranger: "owner-unchecked",
  growth: "unbounded-query",
  drain: "no-drain",
  redelivery: "duplicate-effect",
} as const;

function requestOf({ task, trials, others }: ExploreObservation): ExploredRequest {
  const byCall = groupBy(trials, ({ fault }) =>
    JSON.stringify([fault.dependency, fault.call, fault.nth, fault.worker]),
  );
  const calls = [...byCall.values()].map((own) => {
    const { dependency, call, nth, worker } = own[0].fault;
    return {
      dependency,
      call,
      nth,
      ...(worker && { worker }),
      ways: waysOf(own),
    };
  });
  const cells = others.map(({ kind, name, verdict }) => ({
    kind,
    name,
    verdict: verdict.kind,
    text: verdict.text,
    ...(verdict.kind === "finding" && { rule: RULE_OF[kind] }),
  }));
  return { route: routeOf(task.step), scenario: task.id, calls, others: cells };
}

export function exploredIn({ observations }: History): ExploredRequest[] {
  return observations.flatMap((seen) => (seen.kind === "explore" ? requestOf(seen) : []));
}

/** Exploring may then take either request for both. */
export function areOnOneRoute(a: RequestStep, b: RequestStep): boolean {
  return routeOf(a) === routeOf(b);
}

/** Whether some trial was made, and nothing could be said of it. */
export function hasUndecided({ observations }: History): boolean {
  return observations.some(
    (seen) =>
      seen.kind === "explore" && [...seen.trials, ...seen.others].some(({ verdict }) => verdict.kind === "undecided"),
  );
}

/** Whether some trial was made, and what came of it judged. */
export function hasVerdict({ trials, others }: ExploreObservation): boolean {
  return [...trials, ...others].some(({ verdict }) => verdict.kind === "passed" || verdict.kind === "finding");
}

/** A `fail` step or a `hold` that could not be judged is a check that cannot fail. */
export function requireReplaysJudged({ observations }: History): void {
  for (const seen of observations) {
    if (seen.kind !== "explore" || !isReplay(seen.task.path) || hasVerdict(seen)) continue;
    const why = [...seen.trials, ...seen.others][0]?.verdict.text ?? "the request does not always make this call";
    const subject = seen.task.path.only ? 'The request after this "fail" step' : 'This "together" step';
    throw new InconclusiveError(`${subject} could not be judged: ${why}.`, { at: seen.task.at });
  }
}

/** What looked wrong is no finding until it is confirmed, and no pass either. */
export function requireNoSuspect({ observations }: History): void {
  for (const seen of observations) {
    if (seen.kind !== "explore" || !seen.hasSuspect) continue;
    const why = seen.unfinished ? `: ${seen.unfinished}` : "";
    throw new InconclusiveError(`A trial of ${routeOf(seen.task.step)} looked wrong, and was not confirmed${why}.`, {
      at: seen.task.at,
      next: "Raise `--max-time`, or explore that drill alone.",
    });
  }
}

/** A stranger who is not signed in is turned away from everything, whatever the service checks. */
export function requireStranger({ observations }: History, { file }: Config): void {
  const trials = observations.flatMap((seen) => (seen.kind === "explore" ? seen.others : []));
  const strangers = trials.filter(({ kind }) => kind === "stranger");
  if (2 * strangers.filter(({ isOwner }) => isOwner).length > strangers.length)
    throw new InconclusiveError(
      "The stranger is the very user who sends the drills' requests, so ownership is not proved.",
      {
        at: { file },
        next: "Sign the stranger in first in `before`, so that the cookies which the drills get are the owner's. If the service ignores a second sign-in, send that with a `cookie` header that names no session.",
      },
    );
  if (!strangers.some(({ isRecognised }) => isRecognised === false)) return;
  throw new InconclusiveError("The service never took the stranger for a signed-in user, so ownership is not proved.", {
    at: { file },
    next: "See that `stranger.headers` sign in a user who exists, and who may make at least one of the drills' requests.",
  });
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
