/** The findings of `explore`. The engine has left only symptoms that came again in a fresh world. */

import { timeoutOf } from "../criteria/answers.js";
import { culpritOf, describeCallFault } from "../criteria/call-faults.js";
import { routeOf } from "../effects/places.js";
import { sizeOfGap } from "../explore/usual-effects.js";
import type { ExploreObservation, ExploreRule, Symptom, Trial } from "../model/explore.js";
import type { Note } from "../model/report.js";
import { describeDuration } from "../util/duration.js";
import { groupBy, unique } from "../util/group.js";
import { describeAnswer } from "../util/http.js";
import { type Charge, type Evidence, observed } from "./rule.js";
import { describeGap, showCourse, showGap } from "./show-trial.js";

const CRASH_LOG =
  "Read the log, and handle that error. In Node every client needs an `error` listener, even one that is checked out of a node-postgres pool.";
const GIVE_BACK =
  "End the transaction and give the connection back on every path, in a `finally`. The `ROLLBACK` can fail too.";

const ANSWER_SUCCESS = "Once the work is committed, log what an optional dependency fails to do, and answer as usual.";

const FOR_JOBS = {
  "no-recovery": "After any failure, have the worker end its transaction and replace a connection that is broken.",
  "lost-write": "Let the job fail, and have the queue try it again. Take it off the queue only once it is done.",
  "duplicate-effect":
    "A job is run again after any failure, so each of its steps has to bear that: send an idempotency key, and write with a unique key.",
};

interface Proven {
  seen: ExploreObservation;
  symptom: Symptom;
  proof: Trial;
}

function describeNoRecovery({ leftOpen, repeats, retry, isWorkerStuck }: Trial): string {
  if (isWorkerStuck) return "leaves the worker stuck: sent again with no fault, its job is not done";
  if (leftOpen)
    return `leaves a transaction on ${leftOpen.dependency} open: ${describeDuration(leftOpen.ms)} later it has not ended`;
  const answer = retry ? describeAnswer(retry.exchange.answer) : "no answer";
  if (!repeats) return `goes on failing: sent again with no fault, it still gets ${answer}`;
  const stranded = repeats.stranded > 1 ? `, and ${repeats.stranded} more connections stay open` : "";
  return `does not give back what it holds: after ${repeats.count} such failures it gets ${answer} with no fault${stranded}`;
}

function describeSymptom({ symptom, proof, seen }: Proven, { config }: Evidence): string {
  const { first, retry, crash } = proof;
  const answers = `answers ${describeAnswer(first.exchange.answer)}`;
  const gap = describeGap(symptom);
  const again = retry && `${answers}. Sent again it answers ${describeAnswer(retry.exchange.answer)}`;
  switch (symptom.rule) {
    case "crash":
      return `takes ${crash?.subject.replace(/^./, (first) => first.toLowerCase())} down: it ${crash?.description}`;
    case "no-deadline":
      return `gets no answer within ${describeDuration(timeoutOf(seen.task.step, config))}`;
    case "no-recovery":
      return describeNoRecovery(proof);
    case "lost-write":
      return `${again ?? `still ${answers}`}, but ${describeGap({ ...symptom, extra: [] })}`;
    case "fails-open":
      return `goes on without that ${symptom.isMild ? "lookup" : "check"}, and ${answers}`;
    case "duplicate-effect":
      return again ? `${again} and is stored once, but ${gap}` : `${answers}, but ${gap}`;
    case "partial-write":
      if (symptom.wasDone)
        return `has done all its work, and ${again}${sizeOfGap(symptom) > 0 ? " and does it twice" : ""}`;
      return again
        ? `${again} and is left half done: ${gap}`
        : `${answers} in place of ${describeAnswer(seen.clean.exchange.answer)}, and ${gap}`;
  }
}

/** Those with something at stake in common have one cause, as have the half-done writes of one request. */
function byCause(proven: Proven[]): [Proven, ...Proven[]][] {
  return proven.reduce<[Proven, ...Proven[]][]>((causes, one) => {
    const overlaps = (cause: Proven[]): boolean =>
      cause.some(
        ({ seen, symptom }) =>
          (seen === one.seen && symptom.rule === "partial-write") ||
          symptom.atStake.some((place) => one.symptom.atStake.includes(place)),
      );
    const [first, ...rest] = causes.filter(overlaps).flat();
    return [...causes.filter((cause) => !overlaps(cause)), first ? [first, ...rest, one] : [one]];
  }, []);
}

function chargeOf(cause: [Proven, ...Proven[]], evidence: Evidence): Charge {
  const [{ seen, symptom, proof }] = cause;
  const { rule, isMild } = symptom;
  // Of two workers on one queue, either may have got the job.
  const { worker = proof.fault.worker } = proof.first.calls.find(({ way }) => way) ?? {};
  const fault = { ...proof.fault, worker };
  const route = routeOf(seen.task.step);
  const atStake = unique(cause.flatMap((one) => one.symptom.atStake)).sort();
  // An accepted finding goes by this, so it must not depend on which trial speaks for the cause.
  const dependency = symptom.cause ?? atStake[0]?.split(".")[0];
  const isAboutEffects = sizeOfGap(symptom) > 0;
  const isAnyRoute = rule === "no-deadline" && isMild;
  const next: Partial<Record<ExploreRule, string>> = {
    crash: CRASH_LOG,
    "partial-write": symptom.wasDone && ANSWER_SUCCESS,
    "no-recovery": proof.leftOpen || proof.repeats ? GIVE_BACK : undefined,
    ...(worker && FOR_JOBS),
  };
  return {
    rule,
    mild: isMild,
    message: `When ${describeCallFault(fault)}, ${route} ${describeSymptom(cause[0], evidence)}.`,
    at: seen.task.at,
    seen: { ...seen, log: isAboutEffects ? [] : proof.log.filter((line) => rule === "crash" || !/^\s+at /.test(line)) },
    dependency,
    fault: dependency === fault.dependency ? fault.way : undefined,
    route: isAnyRoute ? undefined : route,
    atStake,
    failing:
      rule === "lost-write"
        ? unique(cause.map((one) => culpritOf(one.proof.fault, one.seen.clean.calls))).sort()
        : undefined,
    detail: showCourse(proof, evidence.redactor),
    diff: showGap(symptom, proof, evidence.redactor),
    next: next[rule],
    replay: seen.task.path.only ? undefined : evidence.replayOf?.(seen, fault),
  };
}

/** `no-recovery`, for a request that needs no fault to leave a transaction open. */
function leftOpenAnyway(evidence: Evidence): Charge[] {
  const leaking = observed(evidence, "explore").flatMap((seen) => (seen.leftOpen ? { seen, ...seen.leftOpen } : []));
  const byRoute = groupBy(leaking, ({ seen, dependency, isReused }) =>
    JSON.stringify([routeOf(seen.task.step), dependency, isReused]),
  );
  return [...byRoute.values()].map(([{ seen, dependency, ms, isReused }]) => {
    const route = routeOf(seen.task.step);
    const fate = isReused ? "and a later request finds itself in it" : "and its connection is not used again";
    return {
      rule: "no-recovery",
      mild: isReused,
      message: `With no fault on, ${route} leaves a transaction on ${dependency} open for over ${describeDuration(ms)}, ${fate}.`,
      next: GIVE_BACK,
      detail: showCourse({ first: seen.clean }, evidence.redactor),
      atStake: ["an open transaction, with no fault on"],
      at: seen.task.at,
      seen,
      dependency,
      route,
    };
  });
}

export function failedCalls(evidence: Evidence): Charge[] {
  const proven = observed(evidence, "explore").flatMap((seen) =>
    seen.trials.flatMap(({ verdict }): Proven[] =>
      verdict.kind === "finding" && verdict.proof ? [{ seen, symptom: verdict.symptom, proof: verdict.proof }] : [],
    ),
  );
  const alike = groupBy(proven, ({ seen: { task }, symptom }) =>
    JSON.stringify([symptom.rule, symptom.cause, symptom.isMild, routeOf(task.step), task.path.only && task.id]),
  );
  return [
    ...leftOpenAnyway(evidence),
    ...[...alike.values()].flatMap(byCause).map((cause) => chargeOf(cause, evidence)),
  ];
}

/** What could not be failed, read or compared. */
export function notesOnExploring(evidence: Evidence): Note[] {
  const all = observed(evidence, "explore");
  const unsteady = all
    .filter((seen) => seen.unsteady.length > 0)
    .map(({ task, unsteady: slots }) => ({
      message: `With no fault on, ${routeOf(task.step)} does not always do the same, so exploring left out: ${slots.join(", ")}.`,
      ...task.at,
    }));
  return [
    ...unique(all.flatMap(({ gaps }) => gaps)).map((message) => ({ message, file: evidence.config.file })),
    ...unsteady,
    ...all.flatMap(({ task, whyFresh }) =>
      whyFresh
        ? {
            message: `${routeOf(task.step)} took a fresh world for each trial, which is slow: ${whyFresh}.`,
            ...task.at,
          }
        : [],
    ),
  ];
}
