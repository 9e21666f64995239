import type { Span } from "../core/errors.js";
import { renderCommand } from "../core/template.js";
import type { WorkerConfig } from "../model/config.js";
import type { Child, Exit } from "../process/child.js";
import { Log, type LogLine } from "../process/log.js";
import type { Launcher } from "./isolation/launcher.js";
import { fieldValues, scopeOf, type Values } from "./names.js";
import { ServerWatch } from "./server-watch.js";
import type { Endpoints, Wiring } from "./wiring.js";

export interface ProcessSpec {
  /** `The setup command`, to begin a sentence. */
  subject: string;
  /** A shell command, which may hold `${{ … }}`. */
  text: string;
  at: Span;
  /** Whether it is meant to end by itself. The end of any other is a crash. */
  isBrief: boolean;
  worker?: WorkerConfig;
}

/** What one start of a world gives each of its processes. */
export interface StartSettings {
  values: Values;
  wiring: Wiring;
}

/** One command of the user's in a world: the service, a worker or one that ends by itself. It has its own log and exit. */
export class ServiceProcess {
  /** Of all its starts. */
  readonly log = new Log();
  /** Until its next launch, an exit is no crash. */
  mayExit = false;
  #child: Child | undefined;
  /** What ended while the command lived on. */
  #loss: Exit | undefined;
  #servers: ServerWatch | undefined;

  constructor(
    readonly spec: ProcessSpec,
    readonly endpoints: Endpoints,
    private readonly launcher: Launcher,
  ) {}

  /** Unset unless it has been launched, and not stopped since. */
  get child(): Child | undefined {
    return this.#child;
  }

  /** How it ended, if it did so by itself. */
  get exit(): Exit | undefined {
    return this.#child?.exit ?? this.#loss;
  }

  /** Settles once it has ended and its last words are in the log. */
  get exited(): Promise<unknown> {
    return this.#child?.exited ?? Promise.resolve();
  }

  /** Whether a process within it has ended without a sign of whether that was a crash. */
  get hasUnexplainedEnd(): boolean {
    return !!this.#servers?.unexplained;
  }

  /** How many it has made to all dependencies, in all its starts. */
  get connections(): number {
    return [...this.endpoints.values()].reduce((sum, endpoint) => sum + endpoint.usage().connections, 0);
  }

  /** What it has printed, for a log that the others are in too. */
  linesSince(time: number): LogLine[] {
    const { worker } = this.spec;
    return this.log.since(time).map((line) => (worker ? { ...line, text: `[${worker.name}] ${line.text}` } : line));
  }

  async launch({ values, wiring }: StartSettings): Promise<Child> {
    const { subject, text, at, isBrief, worker } = this.spec;
    this.mayExit = false;
    const standIns = wiring.through(this.endpoints, worker);
    const scope = scopeOf({ ...values, ...fieldValues(this.endpoints) }, this.launcher.environment(standIns), at);
    const { command, env: given } = renderCommand(text, scope);
    // Our own environment may have a `PORT` too.
    const env = worker ? { PORT: standIns.named.PORT, ...given } : given;
    this.#child = await this.launcher.start({ subject, command, env, standIns, isBrief, log: this.log });
    return this.#child;
  }

  /** From now on, the end of any process that takes requests on the port counts. While it starts, they may come and go. */
  async watch(port: number): Promise<void> {
    if (this.#child) this.#servers ??= new ServerWatch(this.#child, port);
    await this.check();
  }

  /** Brings `exit` up to date. */
  async check(): Promise<void> {
    if (!this.exit) this.#loss = await this.#servers?.check();
  }

  /** Takes it for crashed, though its command lives on. */
  markLost(description: string): void {
    if (this.#child) this.#loss ??= { code: null, description };
  }

  async stop(graceMs: number): Promise<void> {
    const child = this.#child;
    this.#servers?.close();
    [this.#child, this.#loss, this.#servers] = [undefined, undefined, undefined];
    await child?.stop(graceMs);
  }
}
