/**
 * The extension point for `init`. A reader turns one kind of file into clues, and knows nothing of the others.
 *
 *     Folder ──readers──▶ Clues ──propose──▶ Proposal ──▶ firedrill.yaml and a drill
 */
import type { StoreType } from "../../world/isolation/store-names.js";
import type { Source } from "../routes/sources.js";

export interface Folder {
  root: string;
  /** Without tests, dependencies and build output; shallowest first. */
  files: string[];
  sources: Source[];
  read(file: string): string | undefined;
}

export interface Guess<Value = string> {
  value: Value;
  /** The file that says so. */
  from: string;
  /** Why it may be wrong. It completes the sentence `Unsure of service.start: …`. */
  doubt?: string;
}

export interface MigrationClue extends Guess {
  /** What fills an empty database. Where that is `value` too, the command is unfit for a database in use. */
  fromEmpty?: string;
}

export interface WorkerClue extends Guess {
  name: string;
  env?: Record<string, string>;
  /** It is written as a comment. */
  isLeftOut?: boolean;
}

export interface Setting {
  name: string;
  value: string;
  /** Why it is there. */
  note: string;
}

export interface Variable {
  name: string;
  from: string;
  /** `code` reads it, `local` is a developer's own `.env`, and `example` is a file meant to be shared. */
  origin: "code" | "local" | "example";
  /** Of its value, if that is a URL: `postgresql+asyncpg`. This is all that is ever kept of a `local` value. */
  scheme?: string;
  /** The value in `.env.example`. */
  example?: string;
}

export interface ProbeClue {
  path: string;
  headers?: Record<string, string>;
  timeoutSeconds?: number;
}

/** Each list has the likeliest clue first. */
export interface Clues {
  start: Guess[];
  build: Guess[];
  /** A build that is needed only if a command runs its output. */
  possibleBuild: Guess[];
  /** What fetches the project's packages, if they are missing. */
  install: Guess[];
  migrate: MigrationClue[];
  /** The files that show that the service makes its own tables. */
  migratesAtStart: string[];
  workers: WorkerClue[];
  /** A port that the service listens on whatever `PORT` says. */
  port: Guess<number>[];
  live: Guess<ProbeClue>[];
  ready: Guess<ProbeClue>[];
  /** Stores that the code has a driver for. */
  drivers: Guess<StoreType>[];
  /** Stores that are run beside the service. */
  servers: Guess<StoreType>[];
  /** The database that the framework's settings choose. */
  selected: Guess<StoreType>[];
  /** The libraries that the service depends on. */
  packages: string[];
  variables: Variable[];
  /** The kinds of server whose address is written in the code. */
  fixed: Guess[];
  /** Variables that the framework needs. */
  settings: Setting[];
  warnings: string[];
  /** A sentence for each file that could not be read. */
  unread: string[];
}

export type Reader = (folder: Folder) => Partial<Clues>;

/** A guess as a list, which is empty if there is no value. */
export function guess<Value>(value: Value | undefined, from: string): Guess<Value>[] {
  return value === undefined ? [] : [{ value, from }];
}

/** Joins each list, in the order of `parts`. */
export function mergeClues(parts: Partial<Clues>[]): Clues {
  const all = <Key extends keyof Clues>(key: Key): Clues[Key] =>
    parts.flatMap((part): unknown[] => part[key] ?? []) as Clues[Key];
  return {
    start: all("start"),
    build: all("build"),
    possibleBuild: all("possibleBuild"),
    install: all("install"),
    migrate: all("migrate"),
    migratesAtStart: all("migratesAtStart"),
    workers: all("workers"),
    port: all("port"),
    live: all("live"),
    ready: all("ready"),
    drivers: all("drivers"),
    servers: all("servers"),
    selected: all("selected"),
    packages: all("packages"),
    variables: all("variables"),
    fixed: all("fixed"),
    settings: all("settings"),
    warnings: all("warnings"),
    unread: all("unread"),
  };
}
