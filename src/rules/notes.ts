/** What is worth saying and fails nothing. */

import { metOnlyIdle } from "../criteria/felt.js";
import { hasFailed } from "../criteria/scenario.js";
import { describeCondition } from "../faults/audit.js";
import { locate } from "../match/select.js";
import type { AppliedFault, StepResult } from "../model/history.js";
import type { Note } from "../model/report.js";
import { describeRequest } from "../util/http.js";
import { notesOnAdditions } from "./added-field.js";
import { notesOnUnreadStores } from "./data-leak.js";
import { notesOnEffects } from "./effect-notes.js";
import { notesOnExploring } from "./explore.js";
import { notesOnUpgrade } from "./migration.js";
import { notesOnLoneTimeouts } from "./no-deadline.js";
import { notesOnOwnership } from "./owner.js";
import { notesOnQueries } from "./query-notes.js";
import { type Evidence, exchangesOf, observed, stepsIn } from "./rule.js";
import { notesOnWorkers } from "./workers.js";

function stepNotes({ step, exchange: { answer }, differences }: StepResult): string[] {
  if (answer.status === null || differences.length > 0) return [];
  const idle = [...(step.ignore ?? []), ...(step.unordered ?? [])].filter(
    (query) => query.startsWith("$") && locate(answer.body.json ?? null, query).length === 0,
  );
  return idle.map((query) => `${query} matches nothing in the answer to ${describeRequest(step)}.`);
}

function idleNote({ at, dependency, fault }: AppliedFault): Note {
  const effect = fault.kind === "down" ? "reset" : "met";
  const message = `The fault only ${effect} an idle connection: nothing shows that the service called ${dependency} while ${describeCondition("it", fault)}.`;
  return { message, ...at };
}

/** Those of every rule, each once. */
export function notesOn(evidence: Evidence): Note[] {
  const fromSteps = stepsIn(evidence).flatMap((result) =>
    stepNotes(result).map((message) => ({ message, ...result.step.at })),
  );
  const redirects = evidence.observations
    .flatMap(exchangesOf)
    .filter(({ probe, redirectedTo }) => probe && redirectedTo)
    .map(({ redirectedTo, at }) => ({
      message: `This probe is answered with a redirect to ${redirectedTo}. The kubelet passes on a login page as readily as on a health check.`,
      ...at,
    }));
  const idle = observed(evidence, "scenario")
    .filter((seen) => !hasFailed(seen))
    .flatMap(({ faults, steps }) => faults.filter((applied) => metOnlyIdle(applied, steps)).map(idleNote));
  const notes = [
    ...notesOnAdditions(evidence),
    ...notesOnUnreadStores(evidence),
    ...fromSteps,
    ...notesOnEffects(evidence),
    ...notesOnExploring(evidence),
    ...notesOnWorkers(evidence),
    ...notesOnOwnership(evidence),
    ...notesOnQueries(evidence),
    ...notesOnUpgrade(evidence),
    ...idle,
    ...redirects,
    ...notesOnLoneTimeouts(evidence),
  ];
  return [...new Map(notes.map((note) => [JSON.stringify(note), note])).values()];
}
