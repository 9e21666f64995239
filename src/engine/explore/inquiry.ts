import { countNamesakes, isSameCall } from "../../criteria/call-faults.js";
import { isOutside } from "../../criteria/effects.js";
import type { Standard } from "../../explore/excuses.js";
import { judgeTrial } from "../../explore/judge.js";
import type { Judgement } from "../../explore/judge-effects.js";
import { A_WORKERS, type PlannedTrial } from "../../explore/plan-trials.js";
import { UsualEffects } from "../../explore/usual-effects.js";
import type { Config } from "../../model/config.js";
import type { Habits } from "../../model/effect.js";
import type { CallFault, CleanRun, ExploreObservation, Symptom, Trial, TrialVerdict } from "../../model/explore.js";
import type { ExploreTask } from "../../model/task.js";
import { describeAnswer } from "../../util/http.js";
import type { Chosen } from "./choose.js";
import type { Errand } from "./errand.js";
import { hasAftermath } from "./patience.js";
import type { Survey } from "./survey.js";
import type { Stop } from "./visit.js";

/** One way of failing one call, once or over and over, on its way to a verdict. */
export interface Case {
  fault: CallFault;
  isRepeated: boolean;
  /** Set if the warm world cannot settle it. */
  needsFreshWorld: boolean;
  /** What the last trial of it looked like, while that is not confirmed. */
  suspicion?: Symptom;
  verdict?: TrialVerdict;
}

/** `500, then 201`. */
export function describeAnswers({ first, retry, repeats }: Trial): string {
  const answers = describeAnswer(first.exchange.answer) + (repeats ? ` ${repeats.count} times` : "");
  return retry ? `${answers}, then ${describeAnswer(retry.exchange.answer)}` : answers;
}

/** All that is known of one request while it is explored. */
export class Inquiry {
  readonly cases: Case[];
  /** Set once it has been sent cleanly often enough to judge a trial. */
  hasBaseline = false;
  /** Why it cannot be explored any further. */
  unfinished: string | undefined;
  leftOpen: ExploreObservation["leftOpen"];
  ms = 0;
  #usual: UsualEffects;

  readonly task: ExploreTask;
  readonly survey: Survey;
  readonly stop: Stop;
  readonly errands: Errand[];
  /** Those that a warm world may take up, and that none has yet. */
  readonly warmErrands: Errand[];

  constructor(
    { task, survey, stop, planned, errands }: Chosen,
    private readonly surroundings: { config: Config; habits: Habits; onTried(inquiry: Inquiry, one: Case): void },
  ) {
    this.task = task;
    this.survey = survey;
    this.stop = stop;
    this.errands = errands;
    this.warmErrands = errands.filter(({ isRestorable }) => isRestorable);
    this.#usual = new UsualEffects({ once: [stop.clean], twice: [] });
    const caseOf = ({ fault, whyNot }: PlannedTrial, isRepeated: boolean): Case => ({
      fault,
      isRepeated,
      needsFreshWorld: !stop.isRestorable || fault.way === "hang" || (!isRepeated && hasAftermath(fault, stop)),
      verdict: whyNot === undefined ? undefined : { kind: "not tried", text: whyNot },
    });
    const repeated = planned.filter(({ isRepeated, fault }) => isRepeated && !fault.worker);
    this.cases = [...planned.map((trial) => caseOf(trial, false)), ...repeated.map((trial) => caseOf(trial, true))];
  }

  get standard(): Standard {
    const { config, habits } = this.surroundings;
    return { usual: this.#usual, dependencies: config.dependencies, habits };
  }

  /** The cases that have no verdict yet. To repeat a failure is of use only if to make it once was harmless. */
  get open(): Case[] {
    const isDue = ({ fault }: Case): boolean =>
      this.cases.some((one) => one.fault === fault && !one.isRepeated && one.verdict?.kind === "passed");
    return this.unfinished ? [] : this.cases.filter((one) => !one.verdict && (!one.isRepeated || isDue(one)));
  }

  /** The next that the warm world may settle. */
  get nextWarm(): Case | undefined {
    return this.open.find(({ needsFreshWorld }) => !needsFreshWorld);
  }

  get hasWarmWork(): boolean {
    return this.nextWarm !== undefined || (this.warmErrands.length > 0 && !this.unfinished);
  }

  /** A warm world is of no use for it. */
  leaveToFreshWorlds(): void {
    for (const one of this.cases) one.needsFreshWorld = true;
    this.warmErrands.length = 0;
  }

  /** Takes in the runs of `sendCleanly`, a list for each time. */
  learn(runs: CleanRun[][]): void {
    const { once, twice } = this.#usual.baseline;
    this.#usual = new UsualEffects({
      once: [...once, ...runs.flatMap((pair) => pair.slice(0, 1))],
      twice: [...twice, ...runs.flatMap((pair) => pair.slice(1))],
    });
    this.stop.unsteady = this.#usual.unsteady;
    // A worker may have been so quick in the survey that its calls came before the reply.
    const all = this.#usual.baseline.once;
    for (const one of this.task.path.only ? [] : this.open) {
      const { length } = all.filter(({ calls }) =>
        calls.some((call) => call.isBackground && !call.worker && isSameCall(call, one.fault)),
      );
      if (2 * length > all.length) one.verdict = { kind: "not tried", text: A_WORKERS };
    }
  }

  repeatAlso(fault: CallFault): void {
    const isKnown = this.cases.some((one) => one.fault === fault && one.isRepeated);
    if (!isKnown && !fault.worker && this.surroundings.config.rules["no-recovery"] !== "off")
      this.cases.push({ fault, isRepeated: true, needsFreshWorld: false });
  }

  /** Settles the case, unless the trial gives cause for suspicion. */
  enter(one: Case, trial: Trial): Judgement {
    const judgement = judgeTrial(trial, this.standard);
    const doubt = one.suspicion?.rule === "crash" ? "the service once exited after it, and did not again" : undefined;
    if (typeof judgement === "object") Object.assign(one, { suspicion: judgement, needsFreshWorld: true });
    else if (judgement ?? doubt) one.verdict = { kind: "undecided", text: judgement ?? doubt ?? "" };
    else one.verdict = { kind: "passed", text: describeAnswers(trial) };
    if (one.verdict?.kind === "passed") this.#followRetries(one, trial);
    this.surroundings.onTried(this, one);
    return judgement;
  }

  /** A client library that tries again by itself hides what the handler does with an error, until every try fails. */
  #followRetries({ fault, isRepeated }: Case, { first }: Trial): void {
    const wasRetried = countNamesakes(first.calls, fault) > countNamesakes(this.stop.clean.calls, fault);
    if (
      isOutside(fault.dependency, this.standard.dependencies) &&
      wasRetried &&
      fault.way === "error" &&
      !fault.retries &&
      !fault.worker &&
      !isRepeated &&
      !this.task.path.only
    )
      this.cases.push({ fault: { ...fault, retries: true }, isRepeated: false, needsFreshWorld: true });
  }
}
