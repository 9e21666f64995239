/** How long a trial waits. */

import { timeoutOf } from "../../criteria/answers.js";
import { countNamesakes, isSameCall } from "../../criteria/call-faults.js";
import type { Config } from "../../model/config.js";
import type { CallFault, Trial } from "../../model/explore.js";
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

/** How long the service is watched after a call has failed that it does not wait for: it may try again, or exit. */
export const AFTERMATH_MS = 1500;

export function hasAftermath(fault: CallFault, { clean, showsJobs }: Stop): boolean {
  if (fault.worker && showsJobs) return false;
  const isLoose = clean.calls.some((call) => isSameCall(call, fault) && !call.isAwaited);
  return isLoose && (fault.way === "error" || fault.way === "lost");
}

/** Enough for all that goes well. What it is not enough for is a suspect, and gets `patient` in a fresh world. */
export function hasty({ step, clean, pollMs }: Stop, config: Config): Patience {
  const answer = Math.min(timeoutOf(step, config), 700 + 5 * clean.exchange.answer.ms);
  return { answer, effects: 40 + 2 * pollMs, transaction: 100, recovery: 50 };
}

export function patient({ step, pollMs }: Stop, config: Config): Patience {
  const { service } = config;
  return {
    answer: timeoutOf(step, config),
    effects: service.detectWithin + 2 * pollMs,
    transaction: Math.min(service.recoverWithin, 8000),
    recovery: service.recoverWithin,
  };
}

/** Whether an outside effect's answer was lost, and the service has done nothing about that yet. */
export function mayBeRepeatedLater({ fault, first: { calls } }: Trial, { clean, showsJobs }: Stop): boolean {
  if (fault.worker && showsJobs) return false;
  const isEffect = clean.effects.some(({ kind, dependency }) => kind === "call" && dependency === fault.dependency);
  const isWrite = calls.some((call) => call.way && call.isWrite);
  return (
    fault.way === "lost" && isEffect && isWrite && countNamesakes(calls, fault) <= countNamesakes(clean.calls, fault)
  );
}
