/** What `record` makes of known findings: the rest of their file is recorded, and the steps that show them are not. */
import type { Span } from "../core/errors.js";
import { hasFailed } from "../criteria/scenario.js";
import type { Both } from "../match/noise/known.js";
import type { Project } from "../model/config.js";
import type { Recorded, RequestStep } from "../model/drill.js";
import type { ScenarioObservation } from "../model/history.js";
import type { Finding, Note } from "../model/report.js";
import { describeRequest } from "../util/http.js";
import { isUnpinned, recordedPart } from "./unrecorded.js";

function isAt({ file, line }: Finding, at: Span | undefined): boolean {
  return file === at?.file && line === at?.line;
}

/** Whether both runs of a scenario went equally far, and only known findings stopped them. */
export function stopsOnlyAtKnown(runs: Both<ScenarioObservation>, known: Finding[]): boolean {
  const own = known.filter(({ scenario }) => scenario === runs[0].task.id);
  const isKnown = (rule: Finding["rule"], at: Span | undefined): boolean =>
    !at || own.some((finding) => finding.rule === rule && isAt(finding, at));
  const isExplained = ({ steps, failure, crash }: ScenarioObservation): boolean =>
    isKnown("crash", crash?.at) &&
    isKnown("mismatch", failure?.at) &&
    isKnown("mismatch", hasFailed({ steps }) ? steps.at(-1)?.step.at : undefined);
  return runs[0].steps.length === runs[1].steps.length && runs.every(isExplained);
}

/** A recording of a wrong answer would fail its fix. One of a leaked secret does not hold the secret, and may stay. */
export function dropKnownSteps(recordings: Map<RequestStep, Recorded>, known: Finding[]): void {
  const wrong = known.filter(
    ({ rule, severity }) => rule === "mismatch" || (severity === "error" && rule !== "secret-leak"),
  );
  for (const step of recordings.keys()) if (wrong.some((finding) => isAt(finding, step.at))) recordings.delete(step);
}

/** The requests that a known finding has left with nothing to be compared with, where `verify` will refuse that. */
export function notesOnUnpinned(
  seen: ScenarioObservation[],
  recordings: Map<RequestStep, Recorded>,
  known: Finding[],
  { accepted }: Project,
): Note[] {
  return seen
    .filter(({ task }) => known.some(({ scenario }) => scenario === task.id))
    .flatMap(({ task: { scenario } }) => {
      const steps = scenario.steps.map((step) =>
        step.kind === "request" ? { ...step, recorded: recordings.get(step) ?? step.recorded } : step,
      );
      return recordedPart({ ...scenario, steps }, accepted).steps.filter((step) => step.kind === "request");
    })
    .filter(isUnpinned)
    .map((step) => ({
      message: `A known finding keeps ${describeRequest(step)} from being recorded. Say under \`expect\` what it should answer.`,
      ...step.at,
    }));
}
