/** The three things that are done at a spot: clean sends, one failed call, and one failure over and over. */
import { timedOut } from "../../criteria/answers.js";
import { changesElsewhere } from "../../criteria/effects.js";
import { UnreadableState } from "../../dependencies/state.js";
import { judgeTrial, REPEATS } from "../../explore/judge.js";
import type { Standard } from "../../explore/judge-effects.js";
import { isStillDown, toldBy } from "../../explore/told.js";
import { outlineOf } from "../../explore/usual-effects.js";
import type { Call } from "../../model/call.js";
import type { Config } from "../../model/config.js";
import type { CallFault, CleanRun, Trial } from "../../model/explore.js";
import { Round, type Spot } from "./round.js";
import { Shield } from "./shield.js";
import { until } from "./until.js";
import type { Stop } from "./visit.js";

/** How long each thing is waited for, in ms. */
export interface Patience {
  answer: number;
  /** For effects to become the usual ones. */
  effects: number;
  /** For a transaction to end. Under the 10 s after which node-postgres drops an idle connection, and so hides it. */
  transaction: number;
  /** For the request to work again. */
  recovery: number;
}

/** Enough for all that goes well. What it is not enough for is a suspect, and gets `patient` in a fresh world. */
export function hasty({ step, clean, pollMs }: Stop, { service }: Config): Patience {
  const answer = Math.min(step.timeout ?? service.requestTimeout, 700 + 5 * clean.exchange.answer.ms);
  return { answer, effects: 40 + 2 * pollMs, transaction: 100, recovery: 50 };
}

export function patient({ step, pollMs }: Stop, { service }: Config): Patience {
  return {
    answer: step.timeout ?? service.requestTimeout,
    effects: service.detectWithin + 2 * pollMs,
    transaction: Math.min(service.recoverWithin, 8000),
    recovery: service.recoverWithin,
  };
}

/** One clean send, and with `isTwice` a second. `onCalls` is told what the log had of each. */
export function sendCleanly(
  spot: Spot,
  stop: Stop,
  isTwice: boolean,
  onCalls?: (calls: Call[]) => void,
): Promise<CleanRun[]> {
  const { config, signal } = spot.session;
  return Round.play(spot, async (round) => {
    const runs: CleanRun[] = [];
    for (const isSecond of isTwice ? [false, true] : [false]) {
      const { exchange, calls } = await round.send(hasty(stop, config).answer * 3);
      onCalls?.(round.watch.raw);
      let reading = await round.read();
      const isWhole = async (): Promise<boolean> => {
        reading = await round.read();
        return !isSecond && outlineOf(reading) === outlineOf(stop.clean);
      };
      const isWaiting = isSecond ? stop.pollMs > 0 : outlineOf(reading) !== outlineOf(stop.clean);
      if (isWaiting) await until(isWhole, stop.pollMs || hasty(stop, config).effects, signal);
      runs.push({ exchange, calls, ...reading });
      if (exchange.answer.status === null) break;
    }
    return runs;
  });
}

export interface Attempting {
  spot: Spot;
  stop: Stop;
  standard: Standard;
  patience: Patience;
  /** Is told when there is little left to do but wait. */
  onIdle?(): void;
  onCalls?(calls: Call[], isFailed: boolean): void;
}

/** As a caller would, for as long as the service is at fault. */
async function sendAgain(
  round: Round,
  trial: Trial,
  { spot, standard, patience, onIdle, onCalls }: Attempting,
): Promise<void> {
  const { session } = spot;
  let count = 0;
  const hasRecovered = async (): Promise<boolean> => {
    trial.retry = await round.send(patience.answer);
    onCalls?.(round.watch.raw, false);
    const { answer } = trial.retry.exchange;
    if (session.crashed || timedOut(answer) || round.watch.openOn) return true;
    trial.reading = await round.read();
    if (++count === 3) onIdle?.();
    // With rows left behind, it is the data that the request fails on, and that does not pass.
    return (
      !isStillDown(answer, standard.usual.baseline, trial.reading) || (count >= 3 && trial.reading.effects.length > 0)
    );
  };
  await until(hasRecovered, patience.recovery, session.signal);
}

async function failOnce(round: Round, trial: Trial, attempting: Attempting): Promise<void> {
  const { spot, stop, standard, patience, onIdle } = attempting;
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
  if (timedOut(answer) || session.crashed || (await isLeftOpen())) return;
  if (toldBy(answer, standard.usual.baseline) === "failure") await sendAgain(round, trial, attempting);
  if (session.crashed || (trial.retry && (await isLeftOpen()))) return;

  const isWell = (): boolean => !!trial.reading && judgeTrial(trial, standard) === undefined;
  trial.reading ??= await round.read();
  if (isWell()) return;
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
async function failRepeatedly(trial: Trial, openBefore: number, attempting: Attempting): Promise<void> {
  const { spot, stop, onIdle } = attempting;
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
  await Round.play(spot, (round) => sendAgain(round, trial, attempting));
  const stranded = (): number => openToStores(spot) - openBefore;
  await until(() => stranded() < REPEATS / 2, attempting.patience.transaction, session.signal);
  trial.repeats = { count, stranded: stranded() };
}

export async function runTrial(fault: CallFault, isRepeated: boolean, attempting: Attempting): Promise<Trial> {
  const { spot, patience, onCalls } = attempting;
  const { session } = spot;
  const [shield, openBefore] = [new Shield(session), openToStores(spot)];
  const trial = await Round.play(spot, async (round) => {
    const { isDelivered, ...first } = await round.send(patience.answer, fault);
    const trial: Trial = { fault, isDelivered, first, log: [] };
    onCalls?.(round.watch.raw, isDelivered);
    try {
      if (isDelivered)
        await (isRepeated ? failRepeatedly(trial, openBefore, attempting) : failOnce(round, trial, attempting));
    } catch (error) {
      if (!(error instanceof UnreadableState)) throw error;
      trial.obstacle = `its effects could not be read: ${error.message}`;
    }
    return trial;
  }).finally(() => shield.lower());
  if (shield.shielded)
    trial.obstacle = `the service then called ${shield.shielded}, which firedrill did not start, and was cut off`;
  return { ...trial, log: session.logTail(), ...(session.crashed && (await session.postMortem(spot.step.at))) };
}
