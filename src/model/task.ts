/** What a plan is made of. Each task becomes one scenario of the report. */

import type { Span } from "../core/errors.js";
import type { DependencyConfig, Probe } from "./config.js";
import type { Budget, RequestStep, Scenario, Step } from "./drill.js";
import type { CallFault, CallName } from "./explore.js";
import type { AuditFault } from "./fault.js";
import type { Release } from "./upgrade.js";

interface Named {
  /** Unique within a run, and the same from run to run. */
  id: string;
  name: string;
  at: Span;
}

export interface ScenarioTask extends Named {
  kind: "scenario";
  scenario: Scenario;
  /** Under `--cold`: this is the scenario once more, alone. These are the tasks of its file, up to its own. */
  inFile?: ScenarioTask[];
}

/** One dependency under one fault, with the probes held against the traffic: the floor, or a cell of the audit. */
export interface OutageTask extends Named {
  kind: "outage";
  dependency: DependencyConfig;
  fault: AuditFault;
  floor: boolean;
}

/** Probes of a healthy service: many in a row while counting connections, and then under a pod's address. */
export interface LeakTask extends Named {
  kind: "leak";
}

export type ProbeName = "live" | "ready";

/** A probe as the first request of a fresh process. */
export interface ColdTask extends Named {
  kind: "cold";
  probeName: ProbeName;
  probe: Probe;
}

export interface BudgetTask extends Named {
  kind: "budget";
  budget: Budget;
}

/** The steps of a drill file in a row, or `traffic`. A request is explored from the state that those before it leave. */
export interface Path {
  /** `scenario` is unset in `traffic`. */
  steps: { step: Step; scenario?: Scenario }[];
  /** For a `fail` step: only the last request is explored, and under this fault alone. */
  only?: CallFault;
  /** For a `together` step: only the last request is explored, held before this call while that request is sent. */
  onlyRace?: { hold: CallName; other: RequestStep };
}

/** One request of a path. These are made as the run goes, since it takes sending a request to know its calls. */
export interface ExploreTask extends Named {
  kind: "explore";
  path: Path;
  position: number;
  step: RequestStep;
}

export interface Exploration {
  paths: Path[];
  /** After this long, what is left is listed and not tried. */
  maxMs?: number;
}

/** The deploy of the branch over a release. */
export interface UpgradeTask extends Named {
  kind: "upgrade";
  release: Release;
  /** The release's drills, by file. */
  drills: ScenarioTask[][];
}

export type WorldTask = ScenarioTask | OutageTask | LeakTask;

export type Task = WorldTask | ColdTask | BudgetTask | ExploreTask | UpgradeTask;

export interface Plan {
  /** Each list runs in order in a fresh world. Worlds overlap. */
  worlds: WorldTask[][];
  /** This runs beside the worlds, as far as it can, and makes its own. */
  upgrade?: UpgradeTask;
  /** This comes after the worlds, and makes its own. */
  exploration?: Exploration;
  /** These measure time, so they run afterwards, one by one. */
  timed: (ColdTask | BudgetTask)[];
  /** These run only if a start in `worlds` gave cause for suspicion. */
  onSuspicion: ColdTask[];
  skipped: { task: Task; reason: string }[];
}
