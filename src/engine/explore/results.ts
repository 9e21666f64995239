/** What the history keeps of an exploration. */

import { isRepeatable } from "../../criteria/answers.js";
import { isReplay } from "../../criteria/call-faults.js";
import type { CleanRun, ExploreObservation, TrialVerdict } from "../../model/explore.js";
import type { Result, Skipped } from "../../model/history.js";
import { plural } from "../../util/text.js";
import { exploreTask } from "./choose.js";
import type { Case, Inquiry } from "./inquiry.js";
import type { Survey } from "./survey.js";
import type { Skip } from "./walk.js";

function verdictOf({ verdict, suspicion }: Case, whyOpen: string): TrialVerdict {
  if (verdict) return verdict;
  if (suspicion)
    return { kind: "undecided", text: `it looked like ${suspicion.rule}, and was not confirmed: ${whyOpen}` };
  return { kind: "not tried", text: whyOpen };
}

/** Of the earlier scenarios, those that only read are no part of what a request stands on. */
function groundworkOf({ task: { path, position }, survey }: Inquiry): ExploreObservation["groundwork"] {
  const cleanAt = (index: number): CleanRun | undefined => survey.stops.find((stop) => stop.position === index)?.clean;
  const isIdle = (index: number): boolean => {
    const { step } = path.steps[index] ?? {};
    if (step?.kind !== "request") return step?.kind !== "run";
    return isRepeatable(step) && !cleanAt(index)?.calls.some(({ isWrite }) => isWrite);
  };
  const before = [...path.steps.slice(0, position).keys()];
  const needed = new Set(
    [...before.filter((index) => !isIdle(index)), position].map((index) => path.steps[index]?.scenario),
  );
  const isSkipped = (index: number): boolean =>
    survey.skips.some(({ from, to, isAstray }) => index >= from && index < to && isAstray);
  return before
    .filter((index) => needed.has(path.steps[index]?.scenario) && !isSkipped(index))
    .map((index) => ({ position: index, status: cleanAt(index)?.exchange.answer.status }));
}

const UNKNOWN_STRANGER = "nothing shows that the service takes the stranger for a signed-in user";

function othersOf({ errands }: Inquiry, whyOpen: string, isRecognised: boolean): ExploreObservation["others"] {
  return errands
    .flatMap(({ trials }) => trials)
    .map((trial) => {
      const { kind, verdict, isSuspect } = trial;
      if (kind === "stranger" && verdict?.kind === "passed" && !isRecognised)
        return { ...trial, isRecognised, verdict: { kind: "undecided", text: UNKNOWN_STRANGER } };
      const open = isSuspect
        ? ({ kind: "undecided", text: `it looked wrong, and that was not confirmed: ${whyOpen}` } as const)
        : ({ kind: "not tried", text: whyOpen } as const);
      return { ...trial, isRecognised: undefined, verdict: verdict ?? open };
    });
}

function whyFresh({ hasBaseline, cases, stop }: Inquiry): string | undefined {
  if (hasBaseline || !cases.some(({ verdict }) => verdict && verdict.kind !== "not tried")) return undefined;
  return stop.isRestorable
    ? "on the same data, it acts otherwise once the process has seen it"
    : "it changes a schema, or a store that cannot be restored";
}

function observationOf(inquiry: Inquiry, whyCutShort: string, isRecognised: boolean): ExploreObservation {
  const { task, stop, cases, ms, standard } = inquiry;
  const whyOpen = inquiry.unfinished ?? whyCutShort;
  const trials = cases
    .filter(({ isRepeated }) => !isRepeated)
    .map((single) => {
      const verdict = verdictOf(single, whyOpen);
      const repeated = cases.find(({ fault, isRepeated }) => isRepeated && fault === single.fault);
      const again = repeated && verdict.kind === "passed" ? verdictOf(repeated, whyOpen) : undefined;
      return { fault: single.fault, verdict: again && again.kind !== "not tried" ? again : verdict };
    });
  const isOpen =
    inquiry.open.length > 0 || inquiry.errands.some((errand) => errand.trials.some(({ verdict }) => !verdict));
  return {
    kind: "explore",
    task,
    clean: stop.clean,
    trials,
    others: othersOf(inquiry, whyOpen, isRecognised),
    hasSuspect:
      cases.some(({ verdict, suspicion }) => suspicion && !verdict) ||
      inquiry.errands.some((errand) => errand.trials.some(({ verdict, isSuspect }) => isSuspect && !verdict)),
    groundwork: groundworkOf(inquiry),
    unsteady: [...standard.usual.unsteady],
    gaps: stop.gaps,
    whyFresh: whyFresh(inquiry),
    leftOpen: inquiry.leftOpen,
    unfinished: inquiry.unfinished ?? (isOpen ? whyCutShort : undefined),
    isAstray: inquiry.unfinished !== undefined,
    started: 0,
    ms,
    events: [],
    log: [],
    bypassed: [],
  };
}

/** One row stands for all the requests that were skipped together. */
function rowOf({ path }: Survey, { from, to, reason, isAstray }: Skip): Skipped[] {
  const left = path.steps
    .flatMap(({ step }, position) => (step.kind === "request" ? { step, position } : []))
    .filter(({ position }) => position >= Math.max(from, isReplay(path) ? path.steps.length - 1 : 0) && position < to);
  const [first, ...others] = left;
  if (!first) return [];
  const subject = others.length > 0 ? `it and ${plural(others.length, "later request")} were` : "it was";
  const task = exploreTask(path, first.position, first.step);
  return [{ kind: "skipped", task, reason: `${subject} not explored, since ${reason}`, isAstray }];
}

/** A request that was taken up only for its rivals, none of which turned out to get in its way. */
function cameToNothing({ cases, errands, task, unfinished }: Inquiry): boolean {
  const isEmpty = cases.length === 0 && errands.length > 0 && errands.every(({ trials }) => trials.length === 0);
  return isEmpty && !unfinished && !task.path.onlyRace;
}

export function resultsOf(surveys: Survey[], inquiries: Inquiry[], whyCutShort: string): Result[] {
  const isRecognised = inquiries.some(({ errands }) =>
    errands.some(({ trials }) =>
      trials.some((trial) => trial.kind === "stranger" && (trial.isRecognised || trial.proof?.isPublic === false)),
    ),
  );
  return surveys.flatMap((survey) => {
    const rest = { from: survey.position, to: survey.path.steps.length, reason: whyCutShort, isAstray: false };
    return [
      ...inquiries
        .filter((inquiry) => inquiry.survey === survey && !cameToNothing(inquiry))
        .map((inquiry) => observationOf(inquiry, whyCutShort, isRecognised)),
      ...[...survey.skips, rest].flatMap((skip) => rowOf(survey, skip)),
    ];
  });
}
