/** What the history keeps of an exploration. */
import { isRepeatable } from "../../criteria/answers.js";
import type { ExploreObservation, TrialVerdict } from "../../model/explore.js";
import type { Result, Skipped } from "../../model/history.js";
import { plural } from "../../util/text.js";
import { exploreTask } from "./choose.js";
import type { Case, Inquiry } from "./inquiry.js";
import type { Survey } from "./survey.js";

function verdictOf({ verdict, suspicion }: Case, whyOpen: string): TrialVerdict {
  if (verdict) return verdict;
  if (suspicion)
    return { kind: "undecided", text: `it looked like ${suspicion.rule}, and was not confirmed: ${whyOpen}` };
  return { kind: "not tried", text: whyOpen };
}

/** Of the earlier scenarios, those that only read are no part of what a request stands on. */
function groundworkOf({ task: { path, position }, survey }: Inquiry): number[] {
  const isIdle = (index: number): boolean => {
    const { step } = path.steps[index] ?? {};
    const clean = survey.stops.find((stop) => stop.position === index)?.clean;
    if (step?.kind !== "request") return step?.kind !== "run";
    return isRepeatable(step) && !clean?.calls.some(({ isWrite }) => isWrite);
  };
  const before = [...path.steps.slice(0, position).keys()];
  const needed = new Set(
    [...before.filter((index) => !isIdle(index)), position].map((index) => path.steps[index]?.scenario),
  );
  return before.filter((index) => needed.has(path.steps[index]?.scenario));
}

function observationOf(inquiry: Inquiry, whyCutShort: string): ExploreObservation {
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
  return {
    kind: "explore",
    task,
    clean: stop.clean,
    trials,
    groundwork: groundworkOf(inquiry),
    unsteady: [...standard.usual.unsteady],
    gaps: stop.gaps,
    unfinished: inquiry.unfinished ?? (inquiry.open.length > 0 ? whyCutShort : undefined),
    ...{ started: 0, ms, events: [], log: [], bypassed: [] },
  };
}

/** One row stands for all the requests that a survey did not get to. */
function restOf({ path, stops, end }: Survey, whyCutShort: string): Skipped[] {
  const from = end?.position ?? (stops.at(-1)?.position ?? -1) + 1;
  const left = path.steps.flatMap(({ step }, position) =>
    position >= from && step.kind === "request" ? { step, position } : [],
  );
  const [first] = path.only ? left.slice(-1) : left;
  if (!first) return [];
  const others = path.only || left.length === 1 ? "" : `; nor were the ${plural(left.length - 1, "request")} after it`;
  const reason = `it was not explored, since ${end?.reason ?? whyCutShort}${others}`;
  return [{ kind: "skipped", task: exploreTask(path, first.position, first.step), reason, isAstray: end?.isAstray }];
}

export function resultsOf(
  surveys: Survey[],
  surveyed: Set<Survey>,
  inquiries: Inquiry[],
  whyCutShort: string,
): Result[] {
  return surveys.flatMap((survey) => [
    ...inquiries.filter((inquiry) => inquiry.survey === survey).map((inquiry) => observationOf(inquiry, whyCutShort)),
    ...(survey.end || !surveyed.has(survey) ? restOf(survey, whyCutShort) : []),
  ]);
}
