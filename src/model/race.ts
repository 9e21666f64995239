/** Two requests at once, and one after the other. Nothing here is redacted yet. */
import type { RequestStep } from "./drill.js";
import type { Effect } from "./effect.js";
import type { CallName, Reading, SeenCall } from "./explore.js";
import type { Crash, ExchangeEvent } from "./history.js";

/** One of the two requests of a pair. 0 is the one that is being explored. */
export type Side = 0 | 1;

export interface Pair {
  steps: [RequestStep, RequestStep];
  /** Whether both have the same `${{ uuid }}`, as the two sends of a double click do. */
  sharesUuid: boolean;
  /** How often the first is sent beforehand, so that only one more fits a limit. */
  lead: number;
  /** Set if the second is in no drill: it is the first as the stranger sends it, for a second thing, or with fewer fields. */
  twin?: "stranger" | "sibling" | "fewer";
  /** What is sent beforehand to make that second thing. */
  groundwork?: RequestStep[];
}

/** The call before which one request is held. */
export interface Hold extends CallName {
  side: Side;
}

/** What came of a pair. A request that was not sent has no exchange. */
export interface Outcome extends Reading {
  exchanges: [ExchangeEvent | undefined, ExchangeEvent | undefined];
}

/** One after the other. */
export interface SerialRun {
  first: Side;
  /** After the lead, after the first request, and after both. */
  outcomes: [none: Outcome, alone: Outcome, both: Outcome];
  calls: [SeenCall[], SeenCall[]];
}

/**
 * How far other requests got while one was held: they `answered`, or waited for a `lock` in a store, or waited inside
 * the `service`, or lay `unread` before it, or were still `busy` when the hold had to end.
 */
export type Progress = "answered" | "lock" | "service" | "unread" | "busy";

export interface Interleaving extends Outcome {
  hold: Hold;
  exchanges: [ExchangeEvent, ExchangeEvent];
  /** In the order in which they went to their servers. */
  calls: (SeenCall & { side: Side })[];
  /** How many of them had gone when the hold began, and when it ended. */
  heldBetween: [number, number];
  heldMs: number;
  progress: Progress;
  crash?: Crash;
  log: string[];
}

export interface RaceSymptom {
  kind: "effects" | "both-won" | "same-value" | "loser-fails" | "saved-by-check" | "deadlock" | "no-answer" | "crash";
  isMild: boolean;
  /** Tables and calls, or else a few words. Sorted. */
  atStake: string[];
  /** Against the legal outcome that is nearest. */
  missing: Effect[];
  extra: Effect[];
  differing?: Record<string, string[]>;
}

export interface RaceProof {
  pair: Pair;
  run: Interleaving;
  symptom: RaceSymptom;
  /** One for each order. */
  serial: SerialRun[];
}
