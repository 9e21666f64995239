import type { Span } from "../core/errors.js";
import type { Redactor } from "../core/redactor.js";
import type { RuleId, RuleLevel } from "../core/rules.js";
import { judgesProbes } from "../criteria/readiness.js";
import type { Config } from "../model/config.js";
import type { ContractJudge } from "../model/contract.js";
import type { Drill } from "../model/drill.js";
import type { CallFault, ExploreObservation } from "../model/explore.js";
import type { ExchangeEvent, History, Observation, OutageObservation, StepResult } from "../model/history.js";
import type { OtherTrialKind, ProofOf } from "../model/other-trial.js";
import type { RaceProof } from "../model/race.js";

/** Everything that a rule may look at. */
export interface Evidence extends Pick<History, "observations"> {
  /** The dependencies that the service was seen to use. */
  used: ReadonlySet<string>;
  config: Config;
  redactor: Redactor;
  /** In `record`, what a step has under `recorded` binds nothing. */
  recording: boolean;
  /** Set when the run stands for the whole project, so that what it lacks, the project lacks. */
  allDrills?: Drill[];
  /** Whether other shards run the rest of the drills. */
  sharded?: boolean;
  contract?: ContractJudge;
  /** Writes the drill file that fails this call of the request again, or runs this race. */
  replayOf?(seen: ExploreObservation, what: CallFault | RaceProof): string;
}

/** A finding, before the config has given it a severity. */
export interface Charge {
  rule: RuleId;
  message: string;
  at: Span;
  /** Where it was seen. */
  seen?: Observation;
  dependency?: string;
  fault?: string;
  route?: string;
  atStake?: string[];
  failing?: string[];
  perRow?: number;
  cause?: string;
  replay?: string;
  /** Replaces the rule's usual fix. */
  next?: string;
  diff?: string[];
  detail?: string[];
  /** The rule's lesser case, which is never more than a warning. */
  mild?: boolean;
  /** Replaces the rule's level where the config sets none. */
  usualLevel?: RuleLevel;
}

/** One check of a run. It may bring charges under more than one rule id. */
export type Rule = (evidence: Evidence) => Charge[];

/** The observations of one kind. */
export function observed<Kind extends Observation["kind"]>(
  { observations }: Evidence,
  kind: Kind,
): (Observation & { kind: Kind })[] {
  return observations.filter((observation): observation is Observation & { kind: Kind } => observation.kind === kind);
}

/** The request steps of every scenario. */
export function stepsIn(evidence: Evidence): StepResult[] {
  return observed(evidence, "scenario").flatMap(({ steps }) => steps);
}

/** What each confirmed trial of one kind showed, with the request that was being explored. */
export function proofsOf<Kind extends OtherTrialKind>(
  evidence: Evidence,
  kind: Kind,
): (ProofOf<Kind> & { seen: ExploreObservation })[] {
  return observed(evidence, "explore").flatMap((seen) =>
    seen.others.flatMap((trial) =>
      trial.kind === kind && trial.proof ? [{ ...(trial.proof as ProofOf<Kind>), seen }] : [],
    ),
  );
}

/** Those with the service itself. */
export function exchangesOf({ events }: Observation): ExchangeEvent[] {
  return events.flatMap((event) => (event.kind === "exchange" && !event.sentTo ? event : []));
}

/** The cells whose probes can be judged: the service was there to answer, and the dependency really failed. */
export function judgedOutages(evidence: Evidence): OutageObservation[] {
  return observed(evidence, "outage").filter(
    ({ crash, stayedDown, task }) => !crash && !stayedDown && judgesProbes(task),
  );
}

/** Whether the service was seen to reach the dependency round its proxy. */
export function isBypassed({ observations }: Evidence, name: string): boolean {
  return observations.some(({ bypassed }) => bypassed.includes(name));
}
