/** What the engine did and saw, as plain data. Rules turn it into findings. Nothing here is redacted yet. */

import type { Span } from "../core/errors.js";
import type { EndedExchange } from "../util/http.js";
import type { Json } from "../util/json.js";
import type { Unanswered } from "./call.js";
import type { RequestStep } from "./drill.js";
import type { Habits, JudgedEffects, WaitingJob } from "./effect.js";
import type { CallFault, ExploreObservation } from "./explore.js";
import type { Exposure } from "./exposure.js";
import type { Fault } from "./fault.js";
import type { Query } from "./query.js";
import type { BudgetTask, ColdTask, LeakTask, OutageTask, ScenarioTask, Task } from "./task.js";
import type { UpgradeObservation } from "./upgrade.js";

/** One way in which a response is not what was wanted, with the values as text. */
export interface Difference {
  /** `status`, `header location`, `$.items[0].sku`. */
  where: string;
  /** Unset for something that was added. */
  wanted?: string;
  /** Unset for something that is missing. */
  got?: string;
  hint?: string;
  /** What was wanted is under the step's `recorded`. */
  isFromRecording?: boolean;
}

/** The faults in force, by dependency. */
export type Faults = Readonly<Record<string, Fault>>;

export interface ExchangeEvent extends EndedExchange {
  kind: "exchange";
  at: Span;
  faults: Faults;
  /** Whether it was sent as the kubelet sends a probe. */
  probe: boolean;
  /** The dependency that answered, if it went to a presigned URL and not to the service. */
  sentTo?: string;
  /** Where a redirect sent it. */
  redirectedTo?: string;
}

export type Event =
  ExchangeEvent | { kind: "log" | "fault" | "heal" | "restart" | "run"; time: number; text: string; at?: Span };

export interface Crash {
  /** Which process: `The service`. */
  subject: string;
  /** `exited with code 1`. */
  description: string;
  /** The latest faults, and whether they had ended by then. */
  faults: Faults;
  healed: boolean;
  at: Span;
}

/** What every task yields. */
export interface Trace {
  started: number;
  ms: number;
  events: Event[];
  /** The last lines that the service printed. */
  log: string[];
  crash?: Crash;
  /** Dependencies to whose real address the service held a connection. */
  bypassed: string[];
  unanswered?: Unanswered[];
  /** Whether each has polled or worked so far in the run. It is `late` if it first polled after the wait for that. */
  heardOfWorkers?: { name: string; heard: "yes" | "late" | "never" }[];
}

/** A request step, as it was last sent. */
export interface Attempt {
  step: RequestStep;
  exchange: ExchangeEvent;
  /** What comparing gave. It is kept, since that can take seconds. */
  differences: Difference[];
  /** Fields that the response has and `recorded` does not. */
  additions: Difference[];
  /** The value of every `${{ name }}` at that moment, but for `env`. */
  values: Readonly<Record<string, Json>>;
  /** What `${{ env.X }}` read. */
  env: Readonly<Record<string, string | undefined>>;
}

export interface StepResult extends Attempt {
  queries: Query[];
  /** The call that a `fail` step made fail in it. */
  failed?: CallFault;
  /** Unset under `--url`. */
  effects?: JudgedEffects;
  /** The jobs that it queued, and that were waited for in vain. */
  waiting?: WaitingJob[];
  /** The secrets among the fields that the step's recording lacks. Unset if it lacks none. */
  exposure?: Exposure;
  /** For each dependency under `needs`: the request with that one down. */
  without: { dependency: string; attempt: Attempt }[];
  /** For a request to the ready probe that passed in an outage: its answer once it had had `detectWithin`. */
  settledReady?: ExchangeEvent;
  /** For a step with `maxLatency`: the quickest of the samples that could be taken. */
  bestMs: number;
}

/** A step in a world of firedrill's own, where effects can be read. */
export type WatchedStep = StepResult & { effects: JudgedEffects };

/** What a dependency's proxy saw of the service and its workers while a fault was on. */
export interface Contact {
  /** The fault met a connection or a call. A closed port counts no callers. */
  met: boolean;
  /** The service connected, or sent something. */
  called: boolean;
}

/** One fault of a drill's `fault` step. */
export interface AppliedFault extends Contact {
  at: Span;
  dependency: string;
  fault: Fault;
  /** For a closed port of which there is no other sign: whether the requests under it connect once it is open. */
  connectsAfterwards?: boolean;
}

/** Why a step could not be carried out. */
export interface StepFailure {
  message: string;
  /** What its command printed. */
  output: string[];
}

export interface ScenarioObservation extends Trace {
  kind: "scenario";
  task: ScenarioTask;
  /** Up to the first that failed. */
  steps: StepResult[];
  failure?: StepFailure & { at: Span };
  faults: AppliedFault[];
  /** The request lines that got a passing answer with no fault on. */
  worked: string[];
  /** Under `--cold`, when it fails alone and passes in its file: the scenarios after which it passes. */
  passesAfter?: string[];
}

export type TrafficOutcome = "ok" | "failed" | "timeout";

export interface TrafficResult extends Attempt {
  ok: boolean;
  /** Under a fault: how the request ended each time that it was sent, oldest first. */
  history?: TrafficOutcome[];
}

/** The settled answers in one state of the world. */
export interface Answers {
  live?: ExchangeEvent;
  ready?: ExchangeEvent;
  /** Only the requests that were sent: one that lacks a captured value is not. */
  traffic: TrafficResult[];
}

/** What became of a worker that outlived a fault. It is `unseen` if no request gave it a job. */
export interface WorkerFate {
  name: string;
  fate: "resumed" | "stuck" | "unseen";
  /** For one that is stuck though it may take jobs: the dependencies that they no longer reach. */
  without?: string[];
  /** For one that is stuck in part: the queues from which it takes no job, or else the calls that it no longer makes. */
  queues?: string[];
  calls?: string[];
}

export interface OutageObservation extends Trace {
  kind: "outage";
  task: OutageTask;
  healthy: Answers;
  during: Answers;
  /** Whether the fault met a connection or a call. */
  met: boolean;
  /** Whether the service has connected to the dependency at all. */
  connected: boolean;
  /** Under `down-at-boot`: that the service exited or did not listen, which is acceptable. */
  stayedDown?: string;
  /** Where ready timed out: its answer when it was given longer. */
  lateReady?: ExchangeEvent;
  /** The last answers, if the service did not recover. */
  unrecovered?: Answers;
  /** Unset unless the service has workers, and recovered. */
  workers?: WorkerFate[];
  /** Whether the fault was on something that a worker uses. */
  metWorker?: boolean;
}

export interface LeakObservation extends Trace {
  kind: "leak";
  task: LeakTask;
  probesPerBatch: number;
  /** By dependency: the connections open at the start and after each batch of probes. */
  open: Record<string, number[]>;
  /** The answers of the probes that fail when `Host` is a pod's address. They are not among the events. */
  podHostRefusals?: ExchangeEvent[];
}

export interface ColdObservation extends Trace {
  kind: "cold";
  task: ColdTask;
  /** The quickest first answer of the starts that were tried. */
  first: ExchangeEvent;
  /** Files under `tmp` that the probe wrote, and `command` dependencies that it ran. */
  wrote: string[];
  ran: string[];
}

/** A budget's request, made to outlast a limit of `limitMs`. */
export interface ForcedRequest {
  limitMs: number;
  attempt: Attempt;
}

export interface BudgetObservation extends Trace {
  kind: "budget";
  task: BudgetTask;
  samplesMs: number[];
  forced: ForcedRequest | { untested: string };
}

export interface Skipped {
  kind: "skipped";
  task: Task;
  reason: string;
  /** From `explore`: the drill did not take its usual course, with no fault on. */
  isAstray?: boolean;
}

export type Observation =
  | ScenarioObservation
  | OutageObservation
  | LeakObservation
  | ColdObservation
  | BudgetObservation
  | ExploreObservation
  | UpgradeObservation;

/** How a task ended. */
export type Result = Observation | Skipped;

export interface History {
  /** In the order of the plan. */
  observations: Observation[];
  skipped: Skipped[];
  /** The dependencies that the service connected to, in any world. */
  connected: string[];
  /** What the service does unasked, if the run had to find that out. */
  habits?: Habits;
  /** What ended the run early, or left it inconclusive. */
  error?: unknown;
}

export type ProgressEvent =
  | { kind: "phase"; text: string }
  | { kind: "planned"; count: number }
  | { kind: "started" | "finished"; id: string; name: string };
