/** The options of the package's calls, which are the flags of the commands of the same names. */
import type { ProgressEvent } from "../model/history.js";

export interface RunOptions {
  /** Where to look for `firedrill.yaml`, and what relative paths start from. The current folder by default. */
  cwd?: string;
  /** The config file, if it is not the nearest `firedrill.yaml`. */
  config?: string;
  /** How many worlds may run at once. */
  jobs?: number;
  /** Makes warnings fail. */
  strict?: boolean;
  /** Ends the run, which cleans up and reports exit code 130. */
  signal?: AbortSignal;
  onProgress?(event: ProgressEvent): void;
}

export interface RecordOptions extends RunOptions {
  /** Drill files or folders. All drills by default. */
  paths?: string[];
  /** A regular expression for the names of the scenarios to run. */
  grep?: string;
  /** A service that is already running. Scenarios that would break or restart it are skipped. */
  url?: string;
  /** Allows a `url` whose host is not loopback. */
  remote?: boolean;
}

export interface VerifyOptions extends RecordOptions {
  /** Also runs each scenario alone, in a fresh world. */
  cold?: boolean;
  /** Also runs the drills' budgets. */
  budgets?: boolean;
  /** Also fails each call of each request. */
  explore?: boolean;
  /** With `base`: also rehearses the deploy of the branch over it. */
  upgrade?: boolean;
  /** A cap on the time for exploring, such as `90s`. What is left is listed, and `complete` is false. */
  maxTime?: string;
  /** Runs one share of the drill files; `index` counts from 1. */
  shard?: { index: number; count: number };
}

export interface ExploreOptions extends RunOptions, Pick<VerifyOptions, "paths" | "grep" | "maxTime" | "shard"> {}

export interface AuditOptions extends RunOptions {
  /** Only these faults. */
  faults?: string[];
  /** Only these dependencies. */
  dependencies?: string[];
}
