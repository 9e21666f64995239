/** The rows of a report, from what was seen and what was found. */

import type { Redactor } from "../core/redactor.js";
import { passes } from "../criteria/answers.js";
import { howItMissedLimit } from "../criteria/budget.js";
import { wasFeltInCell } from "../criteria/felt.js";
import { isTolerated } from "../criteria/tolerance.js";
import { gistOf } from "../match/naming.js";
import type { BudgetObservation, ExchangeEvent, History, Observation, OutageObservation } from "../model/history.js";
import type { BudgetResult, Finding, MatrixCell, ScenarioResult } from "../model/report.js";
import type { Task } from "../model/task.js";
import { suggestedLimit } from "../rules/budget.js";
import { describeRequest } from "../util/http.js";
import { fails } from "./conclude.js";
import { hasVerdict } from "./explored.js";
import { summarise, timelineOf } from "./timeline.js";

/** A task ends at a crash or a mismatch. Where the config forgives those, what came after was still not run. */
function wasCutShort(seen: Observation): boolean {
  if (seen.kind !== "scenario") return seen.crash !== undefined;
  return seen.steps.length < seen.task.scenario.steps.filter(({ kind }) => kind === "request").length;
}

/** A row for each task: those that ran, and then those that were skipped. */
export function scenarioResults(
  run: History,
  findings: Finding[],
  redactor: Redactor,
  strict = false,
): ScenarioResult[] {
  const failed = new Set(findings.filter((finding) => fails(finding, strict)).map(({ scenario }) => scenario));
  const head = ({ id, at, name }: Task): Pick<ScenarioResult, "id" | "file" | "line" | "name"> => ({ id, ...at, name });
  return [
    ...run.observations.map((seen): ScenarioResult => {
      const rest = { ms: Math.round(seen.ms), timeline: timelineOf(seen, redactor) };
      if (failed.has(seen.task.id)) return { ...head(seen.task), status: "failed", ...rest };
      if (seen.kind === "explore" && (seen.unfinished || !hasVerdict(seen)))
        return {
          ...head(seen.task),
          status: "skipped",
          reason: seen.unfinished
            ? `it was not explored to the end: ${seen.unfinished}`
            : "none of its trials has a verdict",
          ...rest,
        };
      if (seen.kind === "upgrade" && !seen.hasMigration)
        return { ...head(seen.task), name: `${seen.task.name}, with no migration`, status: "passed", ...rest };
      if (!wasCutShort(seen)) return { ...head(seen.task), status: "passed", ...rest };
      return {
        ...head(seen.task),
        status: "skipped",
        reason: "it ended early, on a rule that is turned down",
        ...rest,
      };
    }),
    ...run.skipped.map(
      ({ task, reason }): ScenarioResult => ({ ...head(task), status: "skipped", ms: 0, reason, timeline: [] }),
    ),
  ];
}

function changedAnything({ healthy, during }: OutageObservation): boolean {
  const gist = (probe: ExchangeEvent | undefined): unknown =>
    probe?.answer.status && `${probe.answer.status} ${gistOf(probe.answer.body)}`;
  return (
    during.traffic.some(({ ok }) => !ok) ||
    gist(during.ready) !== gist(healthy.ready) ||
    during.live?.answer.status !== healthy.live?.answer.status
  );
}

function whyUndecided({ workers = [] }: OutageObservation): string | undefined {
  const unseen = workers.find(({ fate }) => fate === "unseen");
  return unseen && `nothing shows whether worker "${unseen.name}" resumes`;
}

function verdictOf(seen: OutageObservation, findings: Finding[], known: Finding[]): MatrixCell["verdict"] {
  const own = findings.filter(({ scenario }) => scenario === seen.task.id);
  if (own.length > 0) return own.some((finding) => fails(finding)) ? "failed" : "warning";
  if (known.some(({ scenario }) => scenario === seen.task.id)) return "known";
  if (!wasFeltInCell(seen) || !(changedAnything(seen) || seen.metWorker)) return "no effect";
  if (whyUndecided(seen)) return "undecided";
  const staysIn = [seen.during.ready, seen.during.live].every((probe) => !probe || passes(probe.answer));
  return staysIn && isTolerated(seen.task.dependency, seen.task.fault) ? "tolerated" : "honest";
}

/** An entry for each request of `traffic`, all of which were sent while all was well. */
function trafficOf({ healthy, during }: OutageObservation): MatrixCell["traffic"] {
  return healthy.traffic.map(({ step }) => {
    const request = describeRequest(step);
    const sent = during.traffic.find((result) => result.step === step);
    if (!sent) return { request, ok: false, status: null, why: "not sent" };
    return { request, ok: sent.ok, ...summarise(sent.exchange.answer) };
  });
}

/** One cell for each of `tasks`, in their order. */
export function matrixOf(tasks: Task[], run: History, findings: Finding[], known: Finding[] = []): MatrixCell[] {
  return tasks.flatMap((task): MatrixCell[] => {
    if (task.kind !== "outage") return [];
    const cell = { dependency: task.dependency.name, fault: task.fault, scenario: task.id };
    const seen = run.observations.find((observation) => observation.task === task);
    if (seen?.kind !== "outage") {
      const reason = run.skipped.find((skipped) => skipped.task === task)?.reason;
      return [{ ...cell, live: null, ready: null, traffic: [], verdict: "skipped", reason }];
    }
    const { live, ready } = seen.during;
    const verdict = verdictOf(seen, findings, known);
    const reason = verdict === "undecided" ? whyUndecided(seen) : seen.stayedDown;
    return [
      {
        ...cell,
        live: live ? summarise(live.answer) : null,
        ready: ready ? summarise(ready.answer) : null,
        traffic: trafficOf(seen),
        verdict,
        ...(reason && { reason }),
      },
    ];
  });
}

function boundaryOf(forced: BudgetObservation["forced"]): BudgetResult["boundary"] {
  if ("untested" in forced) return "untested";
  return howItMissedLimit(forced).length > 0 ? "not enforced" : "enforced";
}

export function budgetResult({ task, samplesMs, forced }: BudgetObservation): BudgetResult {
  return {
    scenario: task.id,
    name: task.name,
    limitMs: task.budget.limit,
    samplesMs: samplesMs.map(Math.round),
    suggestedLimitMs: suggestedLimit(Math.max(...samplesMs)),
    boundary: boundaryOf(forced),
  };
}
