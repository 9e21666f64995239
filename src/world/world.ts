import type { Instance } from "../dependencies/dependency.js";
import type { Project } from "../model/config.js";
import { InconclusiveError, type Span, StartError } from "../model/errors.js";
import type { Fault } from "../model/fault.js";
import { joinHostPort, withoutBrackets } from "../model/host.js";
import type { Faults } from "../model/observation.js";
import type { Redactor } from "../model/redactor.js";
import { renderCommand } from "../model/template.js";
import { Child, type Exit, type Outcome, runToEnd } from "../process/child.js";
import { listeningHost, startListening, usesContainers, waitUntilListening } from "../process/listener.js";
import { Log } from "../process/log.js";
import { accepts, freePort } from "../process/ports.js";
import { makeTempFolder, removeTempFolder } from "../process/temp.js";
import { bypassedBy } from "./bypass.js";
import { writeServiceFiles } from "./files.js";
import { fieldValues, scopeOf, serviceEnv, type Values } from "./names.js";
import { hideDeclared, hidePasswords } from "./secrets.js";
import type { Target } from "./target.js";

/** What all worlds of a run share. */
export interface Surroundings {
  project: Project;
  redactor: Redactor;
  signal: AbortSignal;
}

/** For `setup` and `run`, which may build or migrate. */
const COMMAND_TIMEOUT_MS = 10 * 60_000;

/** Nothing in a world outlasts it, so a service's graceful shutdown is not worth waiting for. */
const CLOSE_GRACE_MS = 50;

/** `restart` keeps the data, so there the service gets time to write it out. */
const RESTART_GRACE_MS = 5000;

const STOPPED_LISTENING: Exit = { code: null, description: "stopped listening" };

/** The service and its own instance of each dependency. */
export class World implements Target {
  readonly log = new Log();
  url = new URL("http://127.0.0.1");
  values: Values = {};
  env: NodeJS.ProcessEnv = {};
  faults: Faults = {};
  /** Variables that replace those of the config in the next start. */
  overrides: Record<string, string> = {};
  /** How long the latest start took to listen. */
  startMs = 0;
  #service: Child | undefined;
  /** A process that lives on, and was found not to listen any more. */
  #silent: Child | undefined;
  readonly #folders: string[] = [];

  constructor(
    private readonly surroundings: Surroundings,
    readonly instances: ReadonlyMap<string, Instance>,
  ) {
    for (const dependency of surroundings.project.config.dependencies) {
      hidePasswords(surroundings.redactor, dependency, this.instance(dependency.name));
    }
  }

  get tmp(): string {
    return String(this.values.tmp);
  }

  /** How the service ended, if it did so by itself. */
  get exit(): Exit | undefined {
    if (!this.#service) return undefined;
    return this.#service.exit ?? (this.#service === this.#silent ? STOPPED_LISTENING : undefined);
  }

  /** Settles once the service has ended and its last words are in the log. */
  get exited(): Promise<unknown> {
    return this.#service?.exited ?? Promise.resolve();
  }

  instance(name: string): Instance {
    const instance = this.instances.get(name);
    if (!instance) throw new Error(`the world has no dependency ${name}`);
    return instance;
  }

  async setFault(name: string, fault: Fault | undefined): Promise<void> {
    await this.instance(name).setFault(fault);
    const { [name]: _replaced, ...others } = this.faults;
    this.faults = fault ? { ...others, [name]: fault } : others;
  }

  async setUp(): Promise<void> {
    const { setup, port, at } = this.surroundings.project.config.service;
    if (!setup) return;
    this.#furnish(port ?? (await freePort()));
    const { code, description, log } = await this.run(setup, this.values, at);
    if (code !== 0) throw new StartError(`The setup command ${description}.`, { at: { file: at.file }, log });
  }

  /** Starts a fresh process with an empty `tmp`, and returns once it accepts connections. */
  async start(): Promise<void> {
    await this.stop(RESTART_GRACE_MS);
    const { port, at, startTimeout } = this.surroundings.project.config.service;
    const began = performance.now();
    const options = { ...this.#listenOptions, subject: "The service", at, port, timeoutMs: startTimeout };
    const listener = await startListening((free) => this.#spawn(free), options);
    this.startMs = performance.now() - began;
    this.#pointAt(listener.host, listener.port);
  }

  /** Like `start`, where the service may exit or stay closed. Tells whether it listened within `timeoutMs`. */
  async tryStart(timeoutMs: number): Promise<boolean> {
    await this.stop();
    const port = this.surroundings.project.config.service.port ?? (await freePort());
    const host = await waitUntilListening(this.#spawn(port), port, { ...this.#listenOptions, timeoutMs });
    this.#pointAt(host ?? withoutBrackets(this.url.hostname), port);
    return host !== undefined;
  }

  /** A container outlives a client that is killed before it has passed the signal on. */
  async stop(graceMs = this.#listenOptions.delegated ? RESTART_GRACE_MS : CLOSE_GRACE_MS): Promise<void> {
    const service = this.#service;
    this.#service = undefined;
    await service?.stop(graceMs);
  }

  /** Whether it is our service that accepts connections at `url` now. */
  async isListening(): Promise<boolean> {
    const port = Number(this.values.port);
    return !!this.#service && (await listeningHost(this.#service, port, this.#listenOptions.delegated)) !== undefined;
  }

  /** Under a supervisor such as `node --watch` the command lives on after a crash, and only the closed port shows it. */
  async checkListening(): Promise<void> {
    if (this.exit) return;
    const isOpen = await accepts(withoutBrackets(this.url.hostname), Number(this.values.port));
    if (!isOpen) this.#silent = this.#service;
  }

  /** A dependency that died by itself leaves nothing to hold against the service. */
  checkDependencies(): void {
    for (const { name, at } of this.surroundings.project.config.dependencies) {
      const { exit, log } = this.instance(name).process ?? {};
      if (!exit) continue;
      throw new InconclusiveError(`Dependency "${name}" ${exit.description} in the middle of the run.`, {
        at,
        log: log?.lastWords(),
      });
    }
  }

  /** Runs a shell command in the service's environment. */
  run(text: string, values: Values, at: Span): Promise<Outcome> {
    const { project, signal } = this.surroundings;
    const { command, env } = renderCommand(text, scopeOf(values, this.env, at));
    return runToEnd(command, {
      cwd: project.root,
      env: { ...this.env, ...env },
      timeoutMs: COMMAND_TIMEOUT_MS,
      signal,
    });
  }

  /** The dependencies to whose real address the service holds a connection now. */
  bypassed(): Promise<string[]> {
    return bypassedBy(this.#service, this.instances);
  }

  /** Ends the service and removes its folders. The instances are their opener's to close. */
  async close(): Promise<void> {
    await this.stop();
    await Promise.all(this.#folders.map(removeTempFolder));
  }

  get #listenOptions(): { delegated: boolean; signal: AbortSignal } {
    const { project, signal } = this.surroundings;
    return { delegated: usesContainers(project.config.service.start), signal };
  }

  #pointAt(host: string, port: number): void {
    this.url = new URL(`http://${joinHostPort(host, port)}`);
  }

  /** Makes a new `tmp`, and renders the environment and the files for it. */
  #furnish(port: number): void {
    const { project, redactor } = this.surroundings;
    const tmp = makeTempFolder();
    this.#folders.push(tmp);
    this.values = { ...fieldValues(this.instances), port, tmp };
    this.env = { ...serviceEnv(project.config, this.values), ...this.overrides };
    hideDeclared(redactor, project.config, this.env);
    writeServiceFiles(project, tmp, this.values, this.env);
  }

  #spawn(port: number): Child {
    const { root, config } = this.surroundings.project;
    this.#furnish(port);
    const { command, env } = renderCommand(config.service.start, scopeOf(this.values, this.env, config.service.at));
    this.#service = new Child(command, { cwd: root, env: { ...this.env, ...env }, log: this.log });
    return this.#service;
  }
}
