/** What `explore` does to a request, and what comes of it. Nothing here is redacted yet. */

import type { FAILED_CALL_RULES } from "../core/rules.js";
import type { CallFailure, CallOutcome } from "./call.js";
import type { Effect, WaitingJob } from "./effect.js";
import type { Crash, ExchangeEvent, Trace } from "./history.js";
import type { OtherTrial } from "./other-trial.js";
import type { ExploreTask } from "./task.js";

/** One of a request's calls, by what stays the same from one send to the next. */
export interface CallName {
  dependency: string;
  /** `INSERT INTO ledger`, `POST /charges`. */
  call: string;
  /** Which of the request's calls of that name it is, from 1. */
  nth: number;
  /** The worker that makes it, for a job of the request's. Workers may share a queue, so any other's fits too. */
  worker?: string;
}

export interface CallFault extends CallName {
  way: CallFailure;
  /** Set if each time that the service tries the call again fails too. */
  retries?: boolean;
}

export interface SeenCall extends CallName {
  /** The call with none of its values. */
  gist: string;
  /** Whether it may change something. */
  isWrite: boolean;
  /** The tables that it writes, without their schema. */
  tables: string[];
  isInTransaction: boolean;
  /** When it came, counted from the reply. */
  afterReplyMs: number;
  /** Infinite if it has not ended. */
  tookMs: number;
  /** Whether it had ended by the time of the reply. */
  isAwaited: boolean;
  /** It is a worker's, or came after the reply, once a poller within the service had looked at what the request wrote. */
  isBackground: boolean;
  /** Set on the one that was failed. */
  way?: CallFailure;
  outcome?: CallOutcome;
}

/** One sending of a request. */
export interface Send {
  exchange: ExchangeEvent;
  calls: SeenCall[];
}

/** The effects that count: none that is ignored, or a habit of the service's. */
export interface Reading {
  waiting?: WaitingJob[];
  effects: Effect[];
  /** In ms since 1970. */
  now: number;
}

/** With no fault on. After a second send in a row, the effects are those of both. */
export interface CleanRun extends Send, Reading {}

export interface Baseline<Run extends Reading = CleanRun> {
  /** The first is from a world in which nothing had been explored. */
  once: [Run, ...Run[]];
  twice: Run[];
}

export interface OpenTransaction {
  dependency: string;
  /** For how long after the reply it was seen to stay open. */
  ms: number;
}

/** What came of failing one call, or of failing it over and over. */
export interface Trial {
  fault: CallFault;
  isDelivered: boolean;
  first: Send;
  /** The last time that the caller sent it again. */
  retry?: Send;
  /** Unset if it did not get that far. */
  reading?: Reading;
  /** Why nothing can be made of it. */
  obstacle?: string;
  /** Set if the call was a worker's whose queue cannot be looked into. */
  isQueueHidden?: boolean;
  /** Set if the call was a worker's, and the job of the next request was not done. */
  isWorkerStuck?: boolean;
  crash?: Crash;
  leftOpen?: OpenTransaction;
  /** How often it was failed in a row, and how many more connections to stores were open after that. */
  repeats?: { count: number; stranded: number };
  /** The last lines that the service printed. */
  log: string[];
}

export type ExploreRule = (typeof FAILED_CALL_RULES)[number];

/** What is wrong with a trial. */
export interface Symptom {
  rule: ExploreRule;
  /** The rule's lesser case. */
  isMild: boolean;
  /** The dependency whose failure is the cause. Unset where any failure at that point would do the same. */
  cause?: string;
  /** Tables and calls, or else the dependency. Sorted. */
  atStake: string[];
  /** Against one clean send. */
  missing: Effect[];
  extra: Effect[];
  /** Set if nothing is amiss but the answer: all the work was done, and the caller was told that it had failed. */
  wasDone?: true;
  /** By slot, as `db.users changed`: the columns that differ, where an extra effect stands in for a missing one. */
  differing?: Record<string, string[]>;
}

export type TrialVerdict =
  | { kind: "passed"; text: string }
  | { kind: "undecided" | "not tried"; text: string }
  /** Only the trial that showed it again in a fresh world is kept. The others have that one's cause. */
  | { kind: "finding"; text: string; symptom: Symptom; proof?: Trial };

export interface ExploreObservation extends Trace {
  kind: "explore";
  task: ExploreTask;
  clean: CleanRun;
  trials: { fault: CallFault; verdict: TrialVerdict }[];
  others: (OtherTrial & Required<Pick<OtherTrial, "verdict">>)[];
  /** Whether some trial looked wrong, and the exploring ended before that was confirmed or cleared. */
  hasSuspect: boolean;
  /** With no fault on. It `isReused` if the next request gets the same connection. */
  leftOpen?: OpenTransaction & { isReused: boolean };
  /** The steps before it that it may need, by their places in the path. */
  groundwork: { position: number; status?: number | null }[];
  /** The places whose effects differ between clean runs, and so were not compared. */
  unsteady: string[];
  /** What it calls that could not be failed or read, each as a sentence. */
  gaps: string[];
  /** Why a restore was not enough between its trials. */
  whyFresh?: string;
  /** Why it was not explored to the end. */
  unfinished?: string;
  /** That was because the service did not behave as before, with no fault on. */
  isAstray: boolean;
}
