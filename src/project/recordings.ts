import { isDeepStrictEqual } from "node:util";
import { InconclusiveError, UsageError } from "../core/errors.js";
import type { Project } from "../model/config.js";
import type { Drill, Recorded, RequestStep, Step } from "../model/drill.js";
import { writePin } from "../steps/request/query-lines.js";
import { equalJson, type Json } from "../util/json.js";
import { parseDrill } from "./drill.js";
import { encodeLike, readText } from "./file-text.js";
import { type Splice, spliceRecordings } from "./splice.js";

type Recordings = Map<RequestStep, Recorded>;

/** A model is plain data, but its interfaces have no index signature to say so. */
const asJson = (model: object): Json => model as Json;

function asWritten(recorded: Recorded): Json {
  return asJson({ ...recorded, ...(recorded.queries && { queries: recorded.queries.map(writePin) }) });
}

const stepsOf = ({ scenarios }: Drill): Step[] => scenarios.flatMap(({ steps }) => steps);

function splicesFor({ scenarios }: Drill, recordings: Recordings): Splice[] {
  return scenarios.flatMap(({ steps }, i) =>
    steps.flatMap((step, j): Splice[] => {
      if (step.kind !== "request") return [];
      const [recorded, old] = [recordings.get(step), step.recorded].map((each) => each && asWritten(each));
      return !recorded || equalJson(recorded, old) ? [] : [{ path: ["scenarios", i, "steps", j], old, recorded }];
    }),
  );
}

/** Throws unless `bytes` read as the drill with the recordings in it, and with nothing else changed. */
function checkReadsBack(bytes: Buffer, project: Project, drill: Drill, recordings: Recordings): void {
  const message = "The recording would not read back the same, so the file was left alone.";
  const next = "If steps share a YAML anchor and get different answers, write each out in full.";
  let reread: Step[];
  try {
    reread = stepsOf(parseDrill(bytes, drill.file, project.config));
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    throw new UsageError(`${message} ${error.message}`, { at: { file: drill.file }, next });
  }
  const wrong = stepsOf(drill).find((step, i) => {
    const recorded = step.kind === "request" && recordings.get(step);
    return !equalJson(asJson({ ...step, ...(recorded && { recorded }), at: null }), asJson({ ...reread[i], at: null }));
  });
  if (wrong) throw new UsageError(message, { at: wrong.at, next });
}

/** The drill's file with the recordings in it, or `undefined` if they are there already. */
export function withRecordings(project: Project, drill: Drill, recordings: Recordings): Buffer | undefined {
  const { file } = drill;
  const original = project.read(file);
  if (!original || !isDeepStrictEqual(parseDrill(original, file, project.config), drill)) {
    const details = { at: { file }, next: "Record it again." };
    throw new InconclusiveError("The file changed while it was being recorded.", details);
  }
  const splices = splicesFor(drill, recordings);
  if (splices.length === 0) return undefined;
  const bytes = encodeLike(original, spliceRecordings(readText(original, file), splices));
  checkReadsBack(bytes, project, drill, recordings);
  return bytes;
}
