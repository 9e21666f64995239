import { describeSpan, InconclusiveError, type Span, StartError } from "../core/errors.js";
import type { Redactor } from "../core/redactor.js";
import type { Instance } from "../dependencies/dependency.js";
import { SERVICE } from "../dependencies/endpoints.js";
import type { Project } from "../model/config.js";
import type { Fault } from "../model/fault.js";
import type { Faults } from "../model/history.js";
import type { Note } from "../model/report.js";
import { awaitEnd, type Outcome } from "../process/child.js";
import { usesContainers } from "../process/listener.js";
import { freePort } from "../process/ports.js";
import { makeTempFolder, removeTempFolder } from "../process/temp.js";
import { bypassedBy } from "./bypass.js";
import { writeServiceFiles } from "./files.js";
import type { Launcher } from "./isolation/launcher.js";
import { unreachedBySetup } from "./isolation/notes.js";
import { fieldValues, type Values } from "./names.js";
import { hideDeclared, hidePasswords } from "./secrets.js";
import { Service } from "./service.js";
import { ServiceProcess, type StartSettings } from "./service-process.js";
import type { Target } from "./target.js";
import { addEndpoints, Wiring } from "./wiring.js";
import { Workers } from "./workers.js";

/** What all worlds of a run share. */
export interface WorldContext {
  project: Project;
  redactor: Redactor;
  signal: AbortSignal;
  /** Takes what the user should know about how the run was set up. The same note may come more than once. */
  onNote(note: Note): void;
}

/** Nothing in a world outlasts it, so a service's graceful shutdown is not worth waiting for. */
const CLOSE_GRACE_MS = 50;

/** `restart` keeps the data, so there the service gets time to write it out. */
const RESTART_GRACE_MS = 5000;

/** How the call log names `setup` and the `run` commands. */
const HELPERS = "helper";

/** A helper may build or migrate. */
const COMMAND_TIMEOUT_MS = 10 * 60_000;

/** The service's processes, and their own instance of each dependency. */
export class World implements Target {
  readonly service: Service;
  readonly workers: Workers;
  values: Values = {};
  env: NodeJS.ProcessEnv = {};
  faults: Faults = {};
  /** These are in force whatever `faults` says, and no rule knows of them. */
  readonly fixedFaults: Record<string, Fault> = Object.create(null);
  /** Variables that replace those of the config in the next start. */
  overrides: Record<string, string> = {};
  #wiring: Wiring | undefined;
  /** Those that `setup` and the `run` commands share. They stay open, since one may have written their addresses down. */
  #helperEndpoints: ServiceProcess["endpoints"] | undefined;
  readonly #folders: string[] = [];

  constructor(
    private readonly shared: WorldContext,
    readonly instances: ReadonlyMap<string, Instance>,
    private readonly launcher: Launcher,
  ) {
    const { project, redactor, signal } = shared;
    const { service, dependencies } = project.config;
    const spec = { subject: "The service", text: service.start, at: service.at, isBrief: false };
    this.service = new Service(new ServiceProcess(spec, instances, launcher), service, signal);
    const isFaulted = (): boolean => Object.keys({ ...this.faults, ...this.fixedFaults }).length > 0;
    this.workers = new Workers(service, instances, launcher, signal, isFaulted);
    for (const dependency of dependencies) hidePasswords(redactor, dependency, this.instance(dependency.name));
  }

  get url(): URL {
    return this.service.url;
  }

  get formerUrls(): URL[] {
    return this.service.formerUrls;
  }

  get tmp(): string {
    return String(this.values.tmp);
  }

  /** The processes that are meant to keep running. */
  get lasting(): ServiceProcess[] {
    return [this.service.process, ...this.workers.all];
  }

  /** The service or the worker that has this name in the call log. */
  processNamed(name: string): ServiceProcess | undefined {
    return name === SERVICE ? this.service.process : this.workers.byName.get(name);
  }

  /** The first of those that has ended by itself. */
  get crashed(): ServiceProcess | undefined {
    return this.lasting.find(({ exit, mayExit }) => exit && !mayExit);
  }

  instance(name: string): Instance {
    const instance = this.instances.get(name);
    if (!instance) throw new Error(`the world has no dependency ${name}`);
    return instance;
  }

  holdsPort(port: number): Promise<boolean | undefined> {
    return this.service.holdsPort(port);
  }

  async setFault(name: string, fault: Fault | undefined): Promise<void> {
    await this.instance(name).setFault(this.fixedFaults[name] ?? fault);
    const { [name]: _replaced, ...others } = this.faults;
    this.faults = fault ? { ...others, [name]: fault } : others;
  }

  /** For the rest of the world's life. */
  fixFault(name: string, fault: Fault): Promise<void> {
    this.fixedFaults[name] = fault;
    return this.instance(name).setFault(fault);
  }

  async setUp(): Promise<void> {
    const { project, onNote } = this.shared;
    const { setup, at } = project.config.service;
    if (!setup) return;
    const { code, description, log } = await this.runBeforeStart("The setup command", setup);
    const endpoints = this.#helperEndpoints;
    // What `service.files` hold is the service's own address.
    const isReached = (name: string): boolean =>
      [endpoints?.get(name), this.instances.get(name)].some((way) => way?.usage().connections !== 0);
    for (const note of unreachedBySetup(project.config, isReached)) onNote(note);
    if (code !== 0) throw new StartError(`The setup command ${description}.`, { at: { file: at.file }, log });
    await this.launcher.keepEnvFiles();
  }

  /** Runs a shell command in the environment of a start, with no service. */
  async runBeforeStart(subject: string, text: string): Promise<Outcome> {
    const { port, at } = this.shared.project.config.service;
    const settings = this.#prepareStart(port ?? (await freePort()));
    return this.#runToEnd(await this.#addHelper(subject, text, at), settings);
  }

  /**
   * Starts afresh with an empty `tmp`, and returns once the service accepts connections. The workers are launched only
   * then, since the service may make their tables. `workers.awaitUp()` waits for them.
   */
  async start(): Promise<void> {
    await this.stop(RESTART_GRACE_MS);
    await this.service.start((port) => this.#prepareStart(port));
    await this.#launchWorkers();
  }

  /** Like `start`, where a worker may exit, and the service exit or stay closed. Tells whether it listened within `timeoutMs`. */
  async tryStart(timeoutMs: number): Promise<boolean> {
    await this.stop();
    const listens = await this.service.tryStart((port) => this.#prepareStart(port), timeoutMs);
    await this.#launchWorkers();
    for (const worker of this.workers.all) worker.mayExit = true;
    return listens;
  }

  /** Launches each worker again that gave up after `tryStart`, as an orchestrator would. */
  async reviveWorkers(): Promise<void> {
    if (this.workers.all.some(({ exit, mayExit }) => exit && mayExit)) await this.#launchWorkers();
  }

  /** A container outlives a client that is killed before it has passed the signal on. */
  async stop(
    graceMs = this.lasting.some(({ spec }) => usesContainers(spec.text)) ? RESTART_GRACE_MS : CLOSE_GRACE_MS,
  ): Promise<void> {
    const message = "A worker process of the service ended, with no sign of why. Its log may say whether it crashed.";
    for (const { hasUnexplainedEnd, spec } of this.lasting) {
      if (hasUnexplainedEnd) this.shared.onNote({ message, ...spec.at });
    }
    await Promise.all(this.lasting.map((process) => process.stop(graceMs)));
  }

  /** Brings `crashed` up to date. */
  async checkProcesses(): Promise<void> {
    await Promise.all(this.lasting.map((process) => process.check()));
  }

  /** A dependency that died by itself leaves nothing to hold against the service. */
  checkDependencies(): void {
    for (const { name, at } of this.shared.project.config.dependencies) {
      const { exit, log } = this.instance(name).process ?? {};
      if (!exit) continue;
      throw new InconclusiveError(`Dependency "${name}" ${exit.description} in the middle of the run.`, {
        at,
        log: log?.lastWords(),
      });
    }
  }

  /** Runs a shell command in the service's environment. */
  async run(text: string, values: Values, at: Span): Promise<Outcome> {
    const wiring = this.#wiring;
    if (!wiring) throw new Error("a step ran before the service was started");
    const helper = await this.#addHelper(`The command at ${describeSpan(at)}`, text, at);
    const outcome = await this.#runToEnd(helper, { values, wiring });
    // A service may read its `.env` at any time, and in a copy the command's took its place.
    await this.launcher.show(wiring.through(this.instances));
    return outcome;
  }

  /** The dependencies to whose real address a lasting process holds a connection now. */
  async bypassed(): Promise<string[]> {
    return (await Promise.all(this.lasting.map(({ child }) => bypassedBy(child, this.instances)))).flat();
  }

  /** Ends the processes and removes their folders. The instances are their opener's to close. */
  async close(): Promise<void> {
    await this.stop();
    await Promise.all([this.launcher.close(), ...this.#folders.map(removeTempFolder)]);
  }

  /** Beside the service as it was last started. */
  async #launchWorkers(): Promise<void> {
    if (this.#wiring) await this.workers.launch({ values: this.values, wiring: this.#wiring });
  }

  /** Makes a new `tmp`, and renders the environment and the files for it. */
  #prepareStart(port: number): StartSettings {
    const { project, redactor } = this.shared;
    const tmp = makeTempFolder();
    this.#folders.push(tmp);
    this.values = { ...fieldValues(this.instances), port, tmp };
    for (const { stub } of this.instances.values()) stub?.setValues(this.values);
    this.#wiring = new Wiring(project.config, this.values, this.overrides);
    this.env = this.launcher.environment(this.#wiring.through(this.instances));
    hideDeclared(redactor, project.config, this.env);
    for (const worker of project.config.service.workers)
      hideDeclared(redactor, project.config, this.#wiring.through(this.instances, worker).named);
    writeServiceFiles(project, tmp, this.values, this.env);
    return { values: this.values, wiring: this.#wiring };
  }

  /** Helpers run one at a time, so they share their endpoints, and with them a fault's `times`. */
  async #addHelper(subject: string, text: string, at: Span): Promise<ServiceProcess> {
    this.#helperEndpoints ??= await addEndpoints(this.instances, HELPERS);
    return new ServiceProcess({ subject, text, at, isBrief: true }, this.#helperEndpoints, this.launcher);
  }

  async #runToEnd(helper: ServiceProcess, settings: StartSettings): Promise<Outcome> {
    const { signal } = this.shared;
    return awaitEnd(await helper.launch(settings), { timeoutMs: COMMAND_TIMEOUT_MS, signal });
  }
}
