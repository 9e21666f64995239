/** `firedrill.yaml` after loading, with defaults filled in. Durations are milliseconds. */

import type { Span } from "../core/errors.js";
import type { RuleId, RuleLevel } from "../core/rules.js";
import type { AcceptedEntry } from "./accepted.js";
import type { ContractJudge } from "./contract.js";
import type { Drill, RequestStep, Step } from "./drill.js";
import type { AuditFault, FaultKind } from "./fault.js";
import type { Unsearched } from "./unsearched.js";

export interface Probe {
  at: Span;
  path: string;
  headers?: Record<string, string>;
}

export interface WorkerConfig {
  /** The line of `start`. */
  at: Span;
  name: string;
  start: string;
  /** Beside the service's. */
  env: Record<string, string>;
}

export interface ServiceConfig {
  /** The line of `start`. */
  at: Span;
  start: string;
  setup?: string;
  /** What a deploy runs on the database that is already there. */
  migrate?: string;
  /** Readies a checkout of the base. */
  install?: string;
  env: Record<string, string>;
  /** Name under `tmp` to the template's path. */
  files: Record<string, string>;
  workers: WorkerConfig[];
  live?: Probe;
  ready?: Probe;
  port?: number;
  startTimeout: number;
  probeTimeout: number;
  requestTimeout: number;
  detectWithin: number;
  recoverWithin: number;
}

/**
 * The keys of a type that is reached over TCP. With `url` alone the server is already running. With `start` firedrill
 * starts it on `PORT`, and a `url` beside it gives the scheme, login and path to use there. With neither, it is provided.
 */
export interface ServerOptions {
  url?: string;
  /** Allows a `url` whose host is not loopback. */
  remote?: boolean;
  start?: string;
}

/** The keys that each type has of its own, by its name. Each folder of `dependencies/` adds its entry. */
// biome-ignore lint/suspicious/noEmptyInterface: it is filled by declaration merging
export interface DependencyOptions {}

export type DependencyTypeName = keyof DependencyOptions;

/** The keys that every type takes. */
export interface CommonOptions {
  critical: boolean;
  tolerates: AuditFault[];
  aliases: string[];
  /** All of them, or those on these tables, columns, routes or first arguments. */
  ignoreEffects?: true | string[];
}

interface Dependency extends CommonOptions, ServerOptions {
  at: Span;
  name: string;
  /** The aliases, the name and the type's usual names: every word by which a body may name it. */
  words: string[];
  /** Those that its type has. */
  faults: FaultKind[];
}

export type DependencyConfig<Type extends DependencyTypeName = DependencyTypeName> = {
  [T in Type]: Dependency & { type: T } & DependencyOptions[T];
}[Type];

/** A flag of `verify` that the config can turn on for every run. */
export type GateCheck = "explore" | "upgrade" | "cold" | "budgets";

export interface Config {
  /** The file's name within the project's folder. */
  file: string;
  service: ServiceConfig;
  dependencies: DependencyConfig[];
  before: Step[];
  traffic: RequestStep[];
  /** How a second user, who owns nothing, signs in. */
  stranger?: { headers: Record<string, string>; vars?: Record<string, string> };
  gate: GateCheck[];
  jobs?: number;
  openapi?: string;
  secrets: string[];
  rules: Partial<Record<RuleId, RuleLevel>>;
}

/** Reads a file by its path from the project's folder; `undefined` if there is none. */
export type ReadFile = (file: string) => Buffer | undefined;

export interface Project {
  /** The absolute path of the folder that holds the config. Commands run there. */
  root: string;
  config: Config;
  drills: Drill[];
  /** The entries of `firedrill.accepted.yaml`. */
  accepted?: AcceptedEntry[];
  /** Where the search for drills could not look. */
  unsearched?: Unsearched[];
  /** Reads the OpenAPI document and request bodies: from disk, or from git for a base branch. */
  read: ReadFile;
  /** Judges in place of `config.openapi`: the guard holds exchanges to two documents at once. */
  contract?: ContractJudge;
}
