/** One call failed once, or over and over, and all that follows from it. */

import { timedOut } from "../../criteria/answers.js";
import { changesElsewhere } from "../../criteria/effects.js";
import { UnreadableState } from "../../dependencies/state.js";
import { leftWaiting, type Standard } from "../../explore/excuses.js";
import { judgeTrial, REPEATS } from "../../explore/judge.js";
import { askedToWait, isStillDown, toldBy } from "../../explore/told.js";
import type { Call } from "../../model/call.js";
import type { CallFault, Trial } from "../../model/explore.js";
import { describeDuration } from "../../util/duration.js";
import { until } from "../wait/until.js";
import { leavesNextJob } from "./next-job.js";
import { AFTERMATH_MS, hasAftermath, hasty, mayBeRepeatedLater, type Patience } from "./patience.js";
import { Round, type Spot } from "./round.js";
import { describeForeign } from "./shield.js";
import type { Stop } from "./visit.js";

export interface TrialContext {
  spot: Spot;
  stop: Stop;
  standard: Standard;
  patience: Patience;
  /** Whether clean runs have shown that the request does its work again once the stores are put back. */
  hasBaseline: boolean;
  /** Is told when there is little left to do but wait. */
  onIdle?(): void;
  onCalls?(calls: Call[], isFailed: boolean): void;
}

/** As a caller would, for as long as the service is at fault. */
async function sendAgain(
  round: Round,
  trial: Trial,
  { spot, stop, standard, patience, onIdle, onCalls }: TrialContext,
): Promise<void> {
  const { session } = spot;
  const started = performance.now();
  let count = 0;
  const hasRecovered = async (): Promise<boolean> => {
    trial.retry = await round.send(patience.answer);
    onCalls?.(round.watch.raw, false);
    const { answer } = trial.retry.exchange;
    if (session.crashed || timedOut(answer) || (round.watch.openOn && !stop.leavesOpen)) return true;
    trial.reading = await round.read();
    if (++count === 3) onIdle?.();
    const waitMs = askedToWait(answer, standard.usual.baseline);
    if (waitMs > session.config.service.recoverWithin) {
      trial.obstacle = `sent again, it was told to come back in ${describeDuration(waitMs)}`;
      return true;
    }
    if (performance.now() - started < waitMs + 1000 && waitMs > 0) return false;
    // With rows left behind, it is the data that the request fails on, and that does not pass.
    return (
      !isStillDown(answer, standard.usual.baseline, trial.reading) || (count >= 3 && trial.reading.effects.length > 0)
    );
  };
  await until(hasRecovered, patience.recovery, session.signal);
}

async function failOnce(round: Round, trial: Trial, context: TrialContext): Promise<void> {
  const { spot, stop, standard, patience, onIdle } = context;
  const { session } = spot;
  const { answer } = trial.first.exchange;
  const isLeftOpen = async (): Promise<boolean> => {
    const hasEnded = (): boolean => stop.leavesOpen || !round.watch.openOn || session.crashed;
    if (await until(hasEnded, 100, session.signal)) return false;
    onIdle?.();
    if (await until(hasEnded, patience.transaction - 100, session.signal)) return false;
    trial.leftOpen = { dependency: round.watch.openOn ?? "", ms: patience.transaction };
    return true;
  };
  const told = toldBy(answer, standard.usual.baseline);
  if (hasAftermath(trial.fault, stop) || (told !== "failure" && mayBeRepeatedLater(trial, stop))) {
    onIdle?.();
    await until(() => session.crashed, AFTERMATH_MS, session.signal);
  }
  if (timedOut(answer) || session.crashed || (await isLeftOpen())) return;
  if (told === "failure") await sendAgain(round, trial, context);
  if (session.crashed || (trial.retry && (await isLeftOpen()))) return;

  const isWell = (): boolean => !!trial.reading && judgeTrial(trial, standard) === undefined;
  trial.reading ??= await round.read();
  // Its jobs have had their time.
  if (isWell() || leftWaiting(trial.reading, standard)) return;
  onIdle?.();
  const hasSettled = async (): Promise<boolean> => {
    trial.reading = await round.read();
    return session.crashed || isWell();
  };
  await until(hasSettled, patience.effects, session.signal);
}

function openToStores({ session: { world, config } }: Spot): number {
  const stores = config.dependencies.filter((dependency) => !changesElsewhere(dependency));
  return stores.reduce((sum, { name }) => sum + world.instance(name).usage().open, 0);
}

/** A pool that loses a slot with each failure shows it only once it is empty. */
async function failRepeatedly(trial: Trial, openBefore: number, context: TrialContext): Promise<void> {
  const { spot, stop, onIdle } = context;
  const { session, checkpoint } = spot;
  const timeout = hasty(stop, session.config).answer;
  let count = 1;
  for (let last = trial.first; count < REPEATS && !session.crashed && !timedOut(last.exchange.answer); count++) {
    if (last.calls.some(({ isWrite, way }) => isWrite && way !== "error" && way !== "cut")) await checkpoint.restore();
    const sent = await Round.play(spot, (round) => round.send(timeout, trial.fault));
    if (!sent.isDelivered) break;
    last = sent;
  }
  if (session.crashed) return;
  await checkpoint.restore();
  if (count < REPEATS) onIdle?.();
  await Round.play(spot, (round) => sendAgain(round, trial, context));
  const stranded = (): number => openToStores(spot) - openBefore;
  await until(() => stranded() < count / 2, context.patience.transaction, session.signal);
  trial.repeats = { count, stranded: stranded() };
}

export async function runTrial(fault: CallFault, isRepeated: boolean, context: TrialContext): Promise<Trial> {
  const { spot, standard, patience, onCalls } = context;
  const { session } = spot;
  const [since, openBefore] = [performance.now(), openToStores(spot)];
  const trial = await Round.play(spot, async (round) => {
    const { isDelivered, ...first } = await round.send(patience.answer, fault);
    const { worker } = first.calls.find(({ way }) => way) ?? {};
    const isQueueHidden = !!worker && !session.jobs?.knowsQueueOf(worker);
    const trial: Trial = { fault, isDelivered, first, isQueueHidden, log: [] };
    onCalls?.(round.watch.raw, isDelivered);
    try {
      if (!isDelivered) return trial;
      await (isRepeated ? failRepeatedly(trial, openBefore, context) : failOnce(round, trial, context));
      // What is wrong already is told as it is.
      if (worker && context.hasBaseline && typeof judgeTrial(trial, standard) !== "object")
        trial.isWorkerStuck = await leavesNextJob(trial, spot, standard, patience);
    } catch (error) {
      if (!(error instanceof UnreadableState)) throw error;
      trial.obstacle = `its effects could not be read: ${error.message}`;
    }
    return trial;
  });
  const needed = session.shield.stoppedSince(since, "unusual");
  if (needed) trial.obstacle = `the service then called ${describeForeign(needed)}, and was cut off`;
  return { ...trial, log: session.logTail(since), ...(session.crashed && (await session.postMortem(spot.step.at))) };
}
