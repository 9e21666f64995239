/**
 * The extension point for dependencies.
 *
 *     DependencyType ──provide──▶ Provider (one per run) ──open──▶ Instance (one per world)
 */

import type { Unanswered } from "../model/call.js";
import type { DependencyConfig, DependencyOptions, DependencyTypeName } from "../model/config.js";
import type { ColumnTest, StoredSecrets } from "../model/exposure.js";
import type { Fault, FaultKind } from "../model/fault.js";
import type { Query } from "../model/query.js";
import type { Note } from "../model/report.js";
import type { Child } from "../process/child.js";
import type { AnyKey, Keys } from "../schema/key.js";
import type { Json } from "../util/json.js";
import type { Calls } from "./calls/calls.js";
import type { Schema } from "./schema.js";
import type { State } from "./state.js";

export interface DependencyType<Name extends DependencyTypeName, OwnKeys = Keys<DependencyOptions[Name]>> {
  name: Name;
  /** The usual words for it in a health body, in lower case. */
  words: string[];
  /** What `${{ NAME.field }}` may ask for. */
  fields: string[];
  faults: FaultKind[];
  /** The keys of its entry in `firedrill.yaml`, beside those that every type takes. */
  keys: OwnKeys;
  /** Whether firedrill can provide one. If not, the entry needs one of the keys that identify it. */
  provided: boolean;
  /** Whether it keeps data, which `setup` may have to fill. */
  stateful: boolean;
  /** The user's own script behind it, beside any `start`, as a shell command. The guard protects its files. */
  script?(config: DependencyConfig<Name>): string | undefined;
  /** Loads the implementation by dynamic import: this object is read by every command. */
  provide(config: DependencyConfig<Name>, context: ProvideContext): Promise<Provider>;
}

export type AnyDependencyType = DependencyType<DependencyTypeName, Record<string, AnyKey>>;

export interface ProvideContext {
  /** The project's folder. */
  root: string;
  env: NodeJS.ProcessEnv;
  startTimeout: number;
  signal: AbortSignal;
  /** Fills in the `${{ env.X }}` of one of the type's own keys. That is done already for `url` and `start`. */
  render(text: string): string;
  /** Takes what the user should know. The same note may come more than once. */
  onNote?(note: Note): void;
  /** Runs the entry's `start` command with `PORT` set. A type that is given one must run it in no other way. */
  launch?(command: string, port: number): Promise<Child>;
}

export interface Provider {
  /** For the report: `PostgreSQL 15.18, a private instance`. */
  description: string;
  /** How many instances should be open at once: 1 for a server that is already running. */
  capacity?: number;
  /**
   * On a provided store: lends `fill` an instance, and makes every later instance start as a copy of what `fill` left
   * in it. Called at most once, before any `open`.
   */
  seed?(fill: (instance: Instance) => Promise<void>): Promise<void>;
  /** May be called many times at once. Instances share no data or faults, unless the server was already running. */
  open(): Promise<Instance>;
  /** Called after every instance was closed. */
  close(): Promise<void>;
}

/** Counts since the endpoint was opened. firedrill's own connections are never among them. */
export interface Usage {
  /** Connections accepted; for a command, runs. */
  connections: number;
  /** Connections open now. */
  open: number;
  /** Why the latest fault could not be applied to some connection, such as TLS in the way. */
  undeliverable?: string;
}

/** A way in to an instance, with a proxy port of its own, so that it is known whose calls come through it. */
export interface Endpoint {
  /** Whose it is, as the call log names it. */
  processName: string;
  /** The values of `${{ NAME.field }}`. Addresses are the proxy's, and `port` is a number. */
  fields: Record<string, string | number>;
  usage(): Usage;
}

/** As an endpoint, it is the service's. */
export interface Instance extends Endpoint {
  /** One for the named process, to the same data and under the same faults. It closes with the instance. */
  addEndpoint(processName: string): Promise<Endpoint>;
  /** What comes through all of its endpoints. */
  calls: Calls;
  /** Passwords, which no response or report may show. */
  secrets: string[];
  /** The real server, to which the service must hold no connection of its own. */
  upstream?: { host: string; port: number };
  /** Replaces the fault in force; `undefined` heals. Applies to open connections too, and never waits on them. */
  setFault(fault: Fault | undefined): Promise<void>;
  /** Where the config itself gives the answers. */
  stub?: Stub;
  /** The process, where the user's `start` command runs it. */
  process?: Child;
  /** Set if the server may be older than the run, as one behind a tunnel in `start` is. */
  wasRunning?: boolean;
  /** On a store that firedrill started, and whose changes it can read. */
  state?: State;
  /** On a database that firedrill started, and whose catalog it can read. */
  schema?: Schema;
  /** On a store that firedrill started, and that can tell: how each statement begins that waits for a lock now. */
  waitingForLocks?(): Promise<string[]>;
  /** Set if it runs one transaction at a time, and so hides what two do to each other. */
  isSerial?: true;
  /** On a database whose statements can be planned. It is a reader of `calls`. */
  queries?: QueryTap;
  /** On a database: what those columns hold. It only reads, has a deadline, and never rejects. */
  readSecrets?(isSecret: ColumnTest): Promise<StoredSecrets>;
  close(): Promise<void>;
}

export interface Stub {
  /** Gives it what the world's `${{ name }}`s stand for in this start. */
  setValues(values: Readonly<Record<string, Json>>): void;
  /** The returned function makes it forget the calls since now, as a store's `restore` does. */
  save(): () => void;
  /** Those since the last time that this was asked. */
  takeUnanswered(): Unanswered[];
}

export interface QueryTap {
  /** Starts collecting. The returned function stops it, and gives each shape seen in between with its verdict. */
  watch(): () => Promise<Query[]>;
}
