/** What `--json` prints and the library returns. Fields are only ever added. Every string is already redacted. */
import type { ExitCode } from "../core/errors.js";
import type { RuleId } from "../core/rules.js";
import type { CallFailure } from "./call.js";

export interface Finding {
  rule: RuleId;
  severity: "error" | "warning";
  message: string;
  /** What to do about it. */
  next: string;
  /** The id of the scenario. */
  scenario?: string;
  dependency?: string;
  fault?: string;
  /** The request that it is about, with its ids masked: `POST /orders/*`. */
  route?: string;
  /** What it is about, which tells it from others on its route: `db.ledger`, `$.total is 11, not 12`. */
  atStake?: string[];
  /** For a lost write: the calls whose failure loses it. */
  failing?: string[];
  /** For an N+1: how many different calls are made for each row. */
  perRow?: number;
  /** The same for findings of this rule that one fix will clear, where the rule can tell. */
  cause?: string;
  /** Relative to the project's folder. */
  file?: string;
  line?: number;
  /** Lines that start with `- ` (wanted), `+ ` (got) or two spaces. */
  diff?: string[];
  /** Evidence, such as the body that the caller got. */
  detail?: string[];
  /** The last lines that the service printed in its scenario, up to the end of its step. */
  log?: string[];
  /** From `explore`: the text of a drill file that shows it again. */
  replay?: string;
}

/** A finding that `firedrill.accepted.yaml` covers. It fails nothing. */
export interface KnownFinding extends Finding {
  /** Why it was accepted. */
  reason: string;
}

/** Worth knowing, and no reason to fail even under `--strict`. */
export interface Note {
  message: string;
  file?: string;
  line?: number;
}

export type AnswerSummary = { status: number; ms: number } | { status: null; why: "timeout" | "refused" | "reset" };

/** In place of an answer, for traffic that needs a value which an earlier request failed to capture. */
export interface NotSent {
  status: null;
  why: "not sent";
}

/** A message as shown in a report. A long body is cut, and a binary one is described. */
export interface ShownMessage {
  headers: [name: string, value: string][];
  body: string;
}

/** `ms` counts from the start of the scenario; what the service printed while it started is negative. */
export type TimelineEvent =
  | { kind: "log" | "fault" | "heal" | "restart" | "run"; ms: number; text: string; line?: number }
  | {
      kind: "exchange";
      ms: number;
      /** `GET /orders`. */
      text: string;
      line?: number;
      request: ShownMessage;
      answer: AnswerSummary;
      response?: ShownMessage;
      diff?: string[];
      /** For a drill's request: the calls that it made to dependencies, and the effects that were read. */
      calls?: string[];
      effects?: string[];
    };

export interface ScenarioResult {
  id: string;
  file: string;
  line?: number;
  name: string;
  status: "passed" | "failed" | "skipped";
  ms: number;
  /** Why it was skipped, or which known findings it passed in spite of. */
  reason?: string;
  timeline: TimelineEvent[];
}

export interface MatrixCell {
  dependency: string;
  fault: string;
  /** `null` where the probe is not configured or the cell was skipped. */
  live: AnswerSummary | null;
  ready: AnswerSummary | null;
  traffic: ((AnswerSummary | NotSent) & { request: string; ok: boolean })[];
  verdict: "honest" | "warning" | "failed" | "known" | "tolerated" | "no effect" | "undecided" | "skipped";
  /** The id of the scenario, which its findings carry too. */
  scenario: string;
  reason?: string;
}

export interface BudgetResult {
  scenario: string;
  name: string;
  limitMs: number;
  samplesMs: number[];
  suggestedLimitMs: number;
  boundary: "enforced" | "not enforced" | "untested";
}

/** One operation of the OpenAPI document. Statuses are spelled as there: `200`, `4XX`, `default`. */
export interface OperationCoverage {
  operation: string;
  reached: string[];
  missed: string[];
}

/** One call, failed in one way. */
export interface TrialCell {
  /** `undecided`: the fault was delivered, and what came of it could not be judged or did not come again. */
  verdict: "passed" | "finding" | "undecided" | "not tried";
  /** For a `finding`. The rule may be turned down or off. */
  rule?: RuleId;
  /** What the caller was told, or why there is no verdict. */
  text: string;
}

export interface ExploredCall {
  dependency: string;
  /** `INSERT INTO ledger`, `POST /charges`. */
  call: string;
  /** Which of the request's calls of that name it is, from 1. */
  nth: number;
  /** The worker that made it. Unset if the service did. */
  worker?: string;
  /** A way that is missing was not planned for this call, as `hang` is not for most. */
  ways: Partial<Record<CallFailure, TrialCell>>;
}

/** A trial that fails no call: a second request at once, a stranger in the owner's place, more rows, SIGTERM, or a webhook twice. */
export interface OtherTrialCell extends TrialCell {
  kind: "race" | "stranger" | "growth" | "bystander" | "drain" | "redelivery" | "takeover" | "forgery";
  /** What was done: `held before UPDATE coupons, while it is sent again`. */
  name: string;
}

/** One request that was explored. A route has one for each list of calls that it makes. */
export interface ExploredRequest {
  route: string;
  /** The id of its row among the scenarios, which its findings carry too. */
  scenario: string;
  calls: ExploredCall[];
  others?: OtherTrialCell[];
}

export interface ReportError {
  message: string;
  file?: string;
  line?: number;
  next?: string;
  log?: string[];
}

export interface Report {
  version: 1;
  command: "verify" | "record" | "audit" | "explore";
  ok: boolean;
  exitCode: ExitCode;
  /** False when anything was filtered, sharded or skipped. */
  complete: boolean;
  error: ReportError | null;
  ms: number;
  /** The project's folder within its git repository: `services/api`, or empty at the top or outside one. */
  folder: string;
  /** What each dependency was: `{ name: "db", description: "PostgreSQL 15.18, a private instance" }`. */
  dependencies: { name: string; description: string }[];
  scenarios: ScenarioResult[];
  findings: Finding[];
  /** The findings that are accepted, and so are not among `findings`. */
  known?: KnownFinding[];
  notes: Note[];
  /** From `audit`. */
  matrix?: MatrixCell[];
  /** From `verify --budgets`. */
  budgets?: BudgetResult[];
  /** From `explore` and `verify --explore`. */
  explored?: ExploredRequest[];
  /** From `verify --upgrade`, if the deploy was rehearsed. With no migration there is nothing else to try. */
  upgrade?: { scenario: string; hasMigration: boolean };
  /** With `openapi:` set. */
  coverage?: OperationCoverage[];
  /** The drill files that `record` or `audit --record` changed. */
  written?: string[];
  /** From `verify --base`: what `--approve` takes, or `null` when nothing was loosened. */
  digest?: string | null;
  /** From `verify --shard`. `plan` is the same in all shards of one run; `filtered` is `!complete` but for sharding. */
  shard?: { index: number; count: number; plan: string; filtered: boolean };
}
