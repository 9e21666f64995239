/** Takes the findings that `firedrill.accepted.yaml` covers out of a run's, and keeps its rows truthful. */
import type { Redactor } from "../core/redactor.js";
import { assignEntries, countSteps, covers, describeEntry, excessOf, outgrows } from "../criteria/accepted.js";
import { hasFailed } from "../criteria/scenario.js";
import type { AcceptedEntry } from "../model/accepted.js";
import type { History, Observation } from "../model/history.js";
import type { Finding, KnownFinding, Note, ScenarioResult } from "../model/report.js";
import { groupBy, unique } from "../util/group.js";
import { plural } from "../util/text.js";

export interface Sifted {
  findings: Finding[];
  known: KnownFinding[];
  notes: Note[];
  /** The entries that allow more than was found, each with the steps at which it still fires and its calls for each row. */
  spare: { entry: AcceptedEntry; steps: number; perRow: number }[];
}

export function siftFindings(all: Finding[], entries: AcceptedEntry[], redactor: Redactor): Sifted {
  // Entries are made from reports, which are redacted.
  const shown = all.map((finding) => {
    const { route, atStake, failing } = finding;
    return { ...finding, ...redactor.deep({ route, atStake, failing }), finding };
  });
  const assigned = assignEntries(shown, entries);
  // Nothing tells which of an entry's steps is the new one, so none of them is excused.
  const exceeded = entries.filter((entry) => shown.some((each) => !assigned.has(each) && covers(entry, each)));
  const verdicts = shown.map((each) => {
    const entry = assigned.get(each);
    return { finding: each.finding, entry: entry && !exceeded.includes(entry) ? entry : undefined };
  });
  const grown = new Map(
    entries.flatMap((entry) =>
      shown
        .filter((each) => !assigned.has(each) && outgrows(each, entry))
        .map((each) => [entry, excessOf(entry, each)]),
    ),
  );
  const byEntry = groupBy([...assigned.keys()], (each) => assigned.get(each));
  return {
    findings: verdicts.flatMap(({ finding, entry }) => (entry ? [] : finding)),
    known: verdicts.flatMap(({ finding: { log: _log, ...finding }, entry }) =>
      entry ? { ...finding, reason: entry.reason } : [],
    ),
    notes: [
      ...exceeded.map((entry) => ({
        message: `This is accepted at ${plural(entry.steps, "step")}, and now fires at more, so all are reported: ${describeEntry(entry)}.`,
        ...entry.at,
      })),
      ...[...grown].map(([entry, excess]) => ({
        message: `This is accepted, and now has more at stake, so it is reported: ${describeEntry(entry)}. New: ${excess.join("; ") || "it is an error"}.`,
        ...entry.at,
      })),
    ],
    spare: entries
      .map((entry) => {
        const found = byEntry.get(entry) ?? [];
        return { entry, steps: countSteps(found), perRow: Math.max(0, ...found.map(({ perRow = 0 }) => perRow)) };
      })
      .filter(({ entry, steps, perRow }) => (steps < entry.steps || perRow < (entry.perRow ?? 0)) && !grown.has(entry)),
  };
}

/** What was left undone, in words. Nothing if the task ran to its end. */
function undoneIn(seen: Observation): string | undefined {
  if (seen.kind !== "scenario") return seen.crash && "the rest was not run";
  const { steps, unrecorded = [] } = seen.task.scenario;
  const stops = [seen.failure?.at, seen.crash?.at, seen.steps.at(-1)?.step.at];
  const last = hasFailed(seen) ? steps.findLastIndex(({ at }) => stops.includes(at)) : steps.length;
  // Every fault is healed at the end anyway.
  const { length } = [...steps.slice(last + 1), ...unrecorded].filter(({ kind }) => kind !== "heal");
  return length > 0 ? `${plural(length, "later step")} did not run` : undefined;
}

/** A scenario that a known finding cut short has not passed. One that ran to its end says what it passed in spite of. */
export function rowsWithKnown(rows: ScenarioResult[], { observations }: History, known: Finding[]): ScenarioResult[] {
  const byScenario = groupBy(known, ({ scenario }) => scenario);
  const byTask = new Map(observations.map((seen) => [seen.task.id, seen]));
  return rows.map((row) => {
    const [own, seen] = [byScenario.get(row.id), byTask.get(row.id)];
    if (!own || row.status === "failed") return row;
    const reason = `known ${unique(own.map(({ rule }) => rule)).join(", ")}`;
    const undone = seen && undoneIn(seen);
    if (undone) return { ...row, status: "skipped", reason: `${undone}, after a ${reason}` };
    return row.status === "passed" ? { ...row, reason } : row;
  });
}
