import { InconclusiveError } from "../core/errors.js";
import type { Instance } from "../dependencies/dependency.js";
import { SERVICE } from "../dependencies/endpoints.js";
import type { Fault } from "../model/fault.js";
import type { Faults } from "../model/history.js";
import { usesContainers } from "../process/listener.js";
import { bypassedBy } from "./bypass.js";
import { Commands } from "./commands.js";
import type { WorldContext } from "./context.js";
import type { Launcher } from "./isolation/launcher.js";
import type { Values } from "./names.js";
import { hidePasswords } from "./secrets.js";
import { Service } from "./service.js";
import { ServiceProcess } from "./service-process.js";
import { Starts } from "./starts.js";
import type { Target } from "./target.js";
import { Workers } from "./workers.js";

/** Nothing in a world outlasts it, so a service's graceful shutdown is not worth waiting for. */
const CLOSE_GRACE_MS = 50;

/** `restart` keeps the data, so there the service gets time to write it out. */
const RESTART_GRACE_MS = 5000;

/** The service's processes, and their own instance of each dependency. */
export class World implements Target {
  readonly service: Service;
  readonly workers: Workers;
  readonly commands: Commands;
  readonly starts: Starts;
  faults: Faults = {};
  /** These are in force whatever `faults` says, and no rule knows of them. */
  readonly fixedFaults: Record<string, Fault> = Object.create(null);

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
    this.starts = new Starts(shared, instances, launcher);
    this.commands = new Commands(shared, instances, launcher, this.starts);
    for (const dependency of dependencies) hidePasswords(redactor, dependency, this.instance(dependency.name));
  }

  get url(): URL {
    return this.service.url;
  }

  get formerUrls(): URL[] {
    return this.service.formerUrls;
  }

  get values(): Values {
    return this.starts.latest?.values ?? {};
  }

  get env(): NodeJS.ProcessEnv {
    return this.starts.latest?.env ?? {};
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

  /** The first lasting process that has ended by itself. */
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

  /**
   * Starts afresh with an empty `tmp`, and returns once the service accepts connections. The workers are launched only
   * then, since the service may make their tables. `workers.awaitUp()` waits for them.
   */
  async start(): Promise<void> {
    await this.stop(RESTART_GRACE_MS);
    await this.service.start((port) => this.starts.prepare(port));
    await this.#launchWorkers();
  }

  /** Like `start`, where a worker may exit, and the service exit or stay closed. Tells whether it listened within `timeoutMs`. */
  async tryStart(timeoutMs: number): Promise<boolean> {
    await this.stop();
    const listens = await this.service.tryStart((port) => this.starts.prepare(port), timeoutMs);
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

  /** The dependencies to whose real address a lasting process holds a connection now. */
  async bypassed(): Promise<string[]> {
    return (await Promise.all(this.lasting.map(({ child }) => bypassedBy(child, this.instances)))).flat();
  }

  /** Ends the processes and removes their folders. The instances are their opener's to close. */
  async close(): Promise<void> {
    await this.stop();
    await Promise.all([this.launcher.close(), this.starts.removeFolders()]);
  }

  /** Beside the service as it was last started. */
  async #launchWorkers(): Promise<void> {
    if (this.starts.latest) await this.workers.launch(this.starts.latest);
  }
}
