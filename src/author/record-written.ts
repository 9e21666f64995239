import { join } from "node:path";
import { Redactor } from "../core/redactor.js";
import type { Project } from "../model/config.js";
import type { RequestStep } from "../model/drill.js";
import type { Note, Report } from "../model/report.js";
import { parseDrill } from "../project/drill.js";
import { withRecordings } from "../project/recordings.js";
import { replaceFile } from "../project/save.js";
import { conclude, emptyDraft } from "../run/conclude.js";
import type { RunOptions } from "../run/options.js";
import { record } from "../run/record.js";
import { describeRequest } from "../util/http.js";
import { shellQuote } from "../util/text.js";
import { isCredential } from "./draft/credentials.js";
import { withoutEchoes } from "./echoes.js";
import type { Written } from "./write.js";

const namesCredential = (variable: string): boolean => isCredential(variable.replace(/_\d+$/, ""));

function notesOn({ file, needed, notes }: Written, isRecorded: boolean): Note[] {
  const variables = [...needed.keys()].map((name) =>
    namesCredential(name)
      ? `The drill reads a credential from ${name}. Set it wherever the drill runs, and list it under \`secrets\`.`
      : `The drill reads ${name} from the environment. Set it wherever the drill runs.`,
  );
  const unrecorded = `The drill is not recorded yet. Run \`firedrill record ${shellQuote(file)}\`.`;
  return [...notes, ...variables, ...(isRecorded ? [] : [unrecorded])].map((message) => ({ message, file }));
}

/** The report on a drill that is left as it was written. */
export function leaveUnrecorded(written: Written): Report {
  return conclude({ ...emptyDraft("record"), written: [written.file], notes: notesOn(written, false) });
}

/** Records a new drill, with the credentials that were taken out of it in the environment. */
export async function recordWritten(project: Project, written: Written, options: RunOptions): Promise<Report> {
  const { root, config } = project;
  const { file } = written;
  const credentials = [...written.needed].flatMap(([name, value]) => (value ? { name, value } : []));
  const redactor = new Redactor();
  for (const { name, value } of credentials) {
    process.env[name] = value;
    redactor.add(name, value);
  }
  const report = await record({ ...options, config: join(root, config.file), paths: [join(root, file)] });
  const isRecorded = report.written?.includes(file) ?? false;
  const notes = notesOn(written, isRecorded);
  if (isRecorded) {
    const drill = parseDrill(project.read(file) ?? Buffer.alloc(0), file, config);
    const steps = drill.scenarios.flatMap(({ steps }) => steps).filter((step) => step.kind === "request");
    const { recordings, left } = withoutEchoes(steps, credentials);
    const bytes = withRecordings(project, drill, recordings);
    if (bytes) replaceFile(root, file, bytes);
    notes.push(...steps.flatMap(noteRefusal));
    for (const name of [...left].filter(namesCredential)) {
      const message = `The value of ${name} is also ordinary text in a recording, and stays there. Check that this gives nothing away.`;
      notes.push({ message, file });
    }
  }
  // These notes are made from the drill's own text, which may have a word that equals a credential.
  const hidden = redactor.deep(report);
  return { ...hidden, written: [file], notes: [...hidden.notes, ...notes] };
}

/** With no status to expect, a refusal is recorded like any answer, and would pass for good. */
function noteRefusal(step: RequestStep): Note[] {
  const status = step.recorded?.status ?? 0;
  if (step.expect || status < 400) return [];
  return [{ message: `${describeRequest(step)} was recorded as ${status}. Check that this is meant.`, ...step.at }];
}
