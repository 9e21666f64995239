/** The extension point for steps. */

import type * as z from "zod";
import type { Config, ReadFile } from "../model/config.js";
import type { RequestStep, Step, StepKind } from "../model/drill.js";
import type { CallFault } from "../model/explore.js";
import type { Fault } from "../model/fault.js";
import type { StepFailure } from "../model/history.js";
import type { RawMapping } from "../schema/key.js";
import type { Place } from "../schema/place.js";

export interface StepType<Kind extends StepKind = StepKind, Raw = unknown> {
  /** The value of the key that begins the step. */
  schema: z.ZodType<Raw>;
  /** That key's line in the manual, and in editors. */
  description: string;
  /** The other keys that the step may have. */
  otherKeys?: z.ZodRawShape;
  /** `place` is the step's. */
  read(raw: Raw, place: StepPlace, step: RawMapping): Step<Kind>;
  /** The lists of the config that may hold it. A scenario may hold any, and `traffic` only requests. */
  allowedIn: (Kind extends "request" ? "before" | "traffic" : "before")[];
  /** What in it takes a service that firedrill started. Under `--url`, a scenario with such a step is skipped. */
  needsWorld(step: Step<Kind>): string | undefined;
  /** Whether it changes nothing, so that `record --url` may run it twice. */
  isRepeatable?(step: Step<Kind>): boolean;
  guard: StepPolicy<Kind>;
  run(step: Step<Kind>, controls: Controls): Promise<StepFailure | undefined>;
}

export interface StepPlace extends Place {
  /** The dependencies that have a fault on at this point of the list. A step that changes that says so here. */
  faulted: Set<string>;
}

export interface StepPolicy<Kind extends StepKind> {
  /**
   * A `check` may be added anywhere. A `fault` may too, if the base's steps stay under the faults that they had. An
   * `intervention` can undo or outwait what came before it, so a new one ahead of a step of the base's is a loosening.
   */
  role: "check" | "fault" | "intervention";
  /** What it does. To change or remove any of that is a loosening, so each of its values has to be in here. */
  actions(step: Step<Kind>, read: ReadFile): Action[];
  /** The shell command that it runs. The guard protects its files. */
  script?(step: Step<Kind>): string;
}

export interface Action {
  /** `GET /orders`, `fault db: down`. */
  label: string;
  /** What the label leaves out. */
  detail?: unknown;
  /** The fault that it leaves a dependency with. */
  sets?: [dependency: string, fault: Fault | undefined];
}

/** What a step can do. The engine provides it, and writes each use into the history. */
export interface Controls {
  config: Config;
  signal: AbortSignal;
  list: "scenario" | "before";
  /** The step after this one. */
  next: Step | undefined;
  isFaulted(): boolean;
  /** Adds a line to the timeline. */
  note(kind: "run" | "restart", text: string): void;
  /** Sends the request as its `expect` asks. */
  send(step: RequestStep): Promise<StepFailure | undefined>;
  sendTogether(step: Step<"together">): Promise<StepFailure | undefined>;
  setFaults(faults: Record<string, Fault>): Promise<void>;
  /** Has one call of the next request fail. */
  failNext(fault: CallFault): void;
  heal(dependencies: string[]): Promise<void>;
  /** Runs a command in the service's environment, to its end. */
  shell(command: string): Promise<{ code: number | null; description: string; log: string[] }>;
  service: {
    /** Gives a process that is on its way out the time to go. */
    isAlive(): Promise<boolean>;
    /** A fresh process, up to the moment when it listens. Throws a `StartError` if it does not. */
    start(): Promise<void>;
    stop(): Promise<void>;
    awaitReady(): Promise<void>;
    /** From now on, the end of any process within it is a crash. */
    watch(): Promise<void>;
  };
}
