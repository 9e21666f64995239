import { isDeepStrictEqual } from "node:util";
import { InconclusiveError, UsageError } from "../core/errors.js";
import { describeBytes, LIMITS } from "../core/limits.js";
import type { Project } from "../model/config.js";
import type { Drill, Recorded, RequestStep } from "../model/drill.js";
import type { Note } from "../model/report.js";
import { writePin } from "../steps/request/query-lines.js";
import { describeRequest } from "../util/http.js";
import { equalJson, type Json, stringifyJson } from "../util/json.js";
import { parseDrill } from "./drill.js";
import { readText, withEdits } from "./file-text.js";
import { checkReadsBack, LEAVE_OUT } from "./read-back.js";
import { type Splice, spliceRecordings } from "./splice.js";

type StepSplice = Splice & { step: RequestStep };

type Recordings = Map<RequestStep, Recorded>;

/** A model is plain data, but its interfaces have no index signature to say so. */
const asJson = (model: object): Json => model as Json;

function asWritten(recorded: Recorded): Json {
  return asJson({ ...recorded, ...(recorded.queries && { queries: recorded.queries.map(writePin) }) });
}

function splicesFor({ scenarios }: Drill, recordings: Recordings): StepSplice[] {
  return scenarios.flatMap(({ steps }, i) =>
    steps.flatMap((step, j): StepSplice[] => {
      if (step.kind !== "request") return [];
      const [old, recorded = old] = [step.recorded, recordings.get(step)].map((each) => each && asWritten(each));
      return recorded ? [{ path: ["scenarios", i, "steps", j], old, recorded, step }] : [];
    }),
  );
}

function checkSize({ length }: Buffer, { file }: Drill, splices: StepSplice[]): void {
  if (length <= LIMITS.fileBytes) return;
  const [largest] = splices
    .map(({ step, recorded }) => ({ step, size: stringifyJson(recorded).length }))
    .sort((a, b) => b.size - a.size);
  const size = `${(length / 2 ** 20).toFixed(1)} MiB`;
  throw new UsageError(
    `With its recordings the file would be ${size}, over the limit of ${describeBytes(LIMITS.fileBytes)}, so it was left alone. This step has the largest.`,
    { at: largest?.step.at ?? { file }, next: LEAVE_OUT },
  );
}

/** The drill's file with the recordings in it, or `undefined` if they are there already. It may add to `notes`. */
export function withRecordings(
  project: Project,
  drill: Drill,
  recordings: Recordings,
  notes: Note[] = [],
): Buffer | undefined {
  const { file } = drill;
  const original = project.read(file);
  if (!original || !isDeepStrictEqual(parseDrill(original, file, project.config), drill)) {
    const details = { at: { file }, next: "Record it again." };
    throw new InconclusiveError("The file changed while it was being recorded.", details);
  }
  const splices = splicesFor(drill, recordings);
  if (splices.every(({ old, recorded }) => equalJson(recorded, old))) return undefined;
  const text = readText(original, file);
  const { edits, unshared } = spliceRecordings(text, splices);
  const bytes = withEdits(original, text, edits);
  checkSize(bytes, drill, splices);
  checkReadsBack(bytes, project.config, drill, recordings);
  for (const { step } of splices.filter((splice) => unshared.has(splice))) {
    const message = `An alias in the recording of ${describeRequest(step)} no longer fits its anchor, and was written out.`;
    notes.push({ message, ...step.at });
  }
  return bytes;
}
