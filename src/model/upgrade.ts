/** The rehearsal of a deploy. Nothing here is redacted yet. */
import type { Span } from "../core/errors.js";
import type { Project } from "./config.js";
import type { RequestStep } from "./drill.js";
import type { EffectDifference } from "./effect.js";
import type { Difference, ExchangeEvent, Trace } from "./history.js";
import type { BlockingLock, SchemaPart } from "./migration.js";
import type { UpgradeTask } from "./task.js";

/** The code that is in production while the branch is deployed: the merge base. */
export interface Release {
  /** As the user named it. */
  ref: string;
  /** Its `root` is where the work tree has its folder. */
  project: Project;
  /** The top of the work tree. */
  top: string;
  /** The files that the work tree has otherwise, from its top. */
  changed: string[];
  /** What the work tree holds outside git, from its top. A folder stands for all that is in it, and ends in a slash. */
  untracked: string[];
  /** The files among those that git does not ignore: the branch's own, which are not committed yet. */
  added: string[];
  /** The folders of its submodules, from the top. */
  submodules: string[];
  /** Writes its files into an empty folder, which stands for the top. */
  writeTo(folder: string): Promise<void>;
}

/** A call that a database answered with an error. */
export interface Refusal {
  dependency: string;
  /** The statement or the command. */
  call: string;
  code: string;
  message: string;
  time: number;
}

/** A migration, or the start after it, that did not succeed. */
export interface DeployFailure {
  /** `The migration exited with code 1.` */
  message: string;
  log: string[];
  refusal?: Refusal;
}

interface OnTable {
  dependency: string;
  table: string;
  /** Unset if the server did not tell. */
  sql?: string;
}

export interface Block extends OnTable {
  lock: BlockingLock;
  /** What takes time under the lock. Unset where nothing does, and the lock is only waited for without limit. */
  work?: { kind: "rewrites" | "indexes" | "scans"; table: string };
  /** The earlier statement of the transaction that took the lock. */
  lockedBy?: string;
}

/** What a migration does to rows that are there, as the catalog shows it with no such rows. */
export interface Hazard extends OnTable {
  kind: "null" | "duplicate" | "loss" | "emptied";
  /** Unset for the loss of a whole table. */
  column?: string;
}

/** A part of the schema that is not the same after migrating as after a fresh `setup`. */
export interface Drift {
  dependency: string;
  fresh?: SchemaPart;
  migrated?: SchemaPart;
}

/** What went wrong for the base's code at one place in its drills. */
export interface Trouble {
  /** The same in each run of that drill. */
  place: string;
  at: Span;
  /** Unset for its start, and for a step that is no request. */
  request?: { step: RequestStep; exchange: ExchangeEvent };
  /** What happened, if not only to the answer: `The service exited with code 1.` */
  mishap?: string;
  differences: Difference[];
  effects: EffectDifference[];
  /** The tables on which it has lost an index. */
  scans: string[];
  refusals: Refusal[];
  log: string[];
}

export interface UpgradeFindings {
  /** `isOnRows` if it succeeds where only the base's `setup` has been. */
  failure?: DeployFailure & { isOnRows: boolean };
  hazards: Hazard[];
  blocks: Block[];
  drift: Drift[];
  /** The new migration files, if neither version sent a statement that the other did not. */
  unapplied: string[];
  /** Those that came twice on the branch's schema, and not on the base's. */
  troubles: Trouble[];
  /** Why the base does not start on the branch's schema, though no statement of its fails. */
  refusedStart?: Trouble;
  /** What could not be checked, a sentence each. */
  gaps: string[];
  /** What the drills give no evidence for, likewise. */
  doubts: string[];
}

export interface UpgradeObservation extends Trace, UpgradeFindings {
  kind: "upgrade";
  task: UpgradeTask;
  hasMigration: boolean;
  /** Where the branch's files have the statements that are named above. */
  places: Record<string, Span>;
  /** One that the release has already, and the branch has changed. */
  editedMigration?: string;
}
