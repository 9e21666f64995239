/** What an exploration has to have shown, for a run with no finding to be a pass. Each check throws if it has not. */

import { InconclusiveError } from "../core/errors.js";
import { isReplay } from "../criteria/call-faults.js";
import { routeOf } from "../effects/places.js";
import type { Config } from "../model/config.js";
import type { History } from "../model/history.js";
import { hasVerdict } from "./explored.js";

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
