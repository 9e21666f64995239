/** The audit's table: a cell for each dependency under each fault. */

import { passes } from "../criteria/answers.js";
import { wasFeltInCell } from "../criteria/felt.js";
import { isTolerated } from "../criteria/tolerance.js";
import { gistOf } from "../match/naming.js";
import type { ExchangeEvent, History, OutageObservation } from "../model/history.js";
import type { Finding, MatrixCell } from "../model/report.js";
import type { Task } from "../model/task.js";
import { describeRequest } from "../util/http.js";
import { fails } from "./conclude.js";
import { summarise } from "./timeline.js";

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
