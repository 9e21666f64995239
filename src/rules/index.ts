import { RULES } from "../core/rules.js";
import type { Config } from "../model/config.js";
import type { Finding } from "../model/report.js";
import { addedFields } from "./added-field.js";
import { budgets, tightLatencies } from "./budget.js";
import { coldProbes } from "./cold.js";
import { connectionLeaks } from "./connection-leak.js";
import { contractBreaches } from "./contract.js";
import { dataLeaks } from "./data-leak.js";
import { undrained } from "./drain.js";
import { changedEffects } from "./effects.js";
import { failedCalls } from "./explore.js";
import { acceptedForgeries } from "./forgery.js";
import { migrations } from "./migration.js";
import { mismatches } from "./mismatch.js";
import { unnamedInCells, unnamedInDrills } from "./naming.js";
import { missingDeadlines } from "./no-deadline.js";
import { oldCode } from "./old-code.js";
import { opaqueErrors } from "./opaque-error.js";
import { logOf } from "./own-log.js";
import { uncheckedOwners } from "./owner.js";
import { refusedHosts } from "./probe-host.js";
import { bypassedDependencies, unfeltFaults, unprovenDependencies, unusedDependencies } from "./proof.js";
import { unindexedQueries } from "./queries.js";
import { races } from "./race.js";
import { readinessInCells, readinessInDrills } from "./ready.js";
import { redeliveries } from "./redelivery.js";
import type { Charge, Evidence, Rule } from "./rule.js";
import { secretLeaks } from "./secret-leak.js";
import { strayWrites } from "./stray-write.js";
import { crashes, liveCoupled, noRecovery } from "./survival.js";
import { takeovers } from "./takeover.js";
import { unansweredBefore } from "./unanswered.js";
import { unboundedQueries } from "./unbounded.js";
import { stuckWorkers } from "./workers.js";

/** Causes come before their symptoms. */
const ALL_RULES: Rule[] = [
  crashes,
  bypassedDependencies,
  unusedDependencies,
  readinessInDrills,
  readinessInCells,
  unnamedInCells,
  liveCoupled,
  noRecovery,
  stuckWorkers,
  coldProbes,
  mismatches,
  changedEffects,
  migrations,
  oldCode,
  failedCalls,
  races,
  redeliveries,
  undrained,
  uncheckedOwners,
  takeovers,
  acceptedForgeries,
  strayWrites,
  unnamedInDrills,
  unfeltFaults,
  secretLeaks,
  dataLeaks,
  addedFields,
  contractBreaches,
  unindexedQueries,
  unboundedQueries,
  budgets,
  tightLatencies,
  missingDeadlines,
  refusedHosts,
  opaqueErrors,
  connectionLeaks,
  unprovenDependencies,
];

/** What every rule has against the run. */
export function chargesFrom(evidence: Evidence): Charge[] {
  return ALL_RULES.flatMap((rule) => rule(evidence));
}

/** Gives each charge the severity that the config sets for its rule, and says each thing once per scenario. */
export function toFindings(charges: Charge[], { rules }: Pick<Config, "rules">): Finding[] {
  const findings = new Map<string, Finding>();
  for (const charge of charges) {
    const { rule, message, next, seen, at, mild, detail, dependency, fault, route, atStake, cause, diff, replay } =
      charge;
    const level = rules[rule] ?? charge.usualLevel ?? RULES[rule].level;
    const key = JSON.stringify([rule, seen?.task.id, at, message, atStake]);
    if (level === "off" || findings.has(key)) continue;
    const severity = mild ? "warning" : level;
    const log = severity === "error" ? logOf(charge) : undefined;
    const optional = {
      scenario: seen?.task.id,
      dependency,
      fault,
      route,
      atStake,
      failing: charge.failing,
      perRow: charge.perRow,
      cause,
      ...at,
      diff,
      detail: [...(detail ?? []), ...unansweredBefore(charge)],
      log,
      replay,
    };
    const present = Object.entries(optional).filter(([, value]) =>
      Array.isArray(value) ? value.length > 0 : value !== undefined,
    );
    findings.set(key, { rule, severity, message, next: next ?? RULES[rule].fix, ...Object.fromEntries(present) });
  }
  return [...findings.values()];
}
