import type { Redactor } from "../core/redactor.js";
import type { Project } from "../model/config.js";
import type { Note } from "../model/report.js";

/** What all worlds of a run share. */
export interface WorldContext {
  project: Project;
  redactor: Redactor;
  signal: AbortSignal;
  /** Takes what the user should know about how the run was set up. The same note may come more than once. */
  onNote(note: Note): void;
}
