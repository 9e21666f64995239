import { describeSpan, type Span, StartError } from "../core/errors.js";
import type { Instance } from "../dependencies/dependency.js";
import { awaitEnd, type Outcome } from "../process/child.js";
import { freePort } from "../process/ports.js";
import type { WorldContext } from "./context.js";
import type { Launcher } from "./isolation/launcher.js";
import { unreachedBySetup } from "./isolation/notes.js";
import type { Values } from "./names.js";
import { type ProcessSpec, ServiceProcess, type StartSettings } from "./service-process.js";
import type { Starts } from "./starts.js";
import { addEndpoints, type Endpoints } from "./wiring.js";

/** How the call log names them. */
const PROCESS_NAME = "helper";

/** One may build or migrate. */
const TIMEOUT_MS = 10 * 60_000;

/** The commands of a world that end by themselves: `setup`, a migration, and those of `run` steps. */
export class Commands {
  /**
   * They run one at a time, so they share these, and with them a fault's `times`. These stay open, since a command may
   * have written their addresses down.
   */
  #endpoints: Endpoints | undefined;

  constructor(
    private readonly shared: WorldContext,
    private readonly instances: ReadonlyMap<string, Instance>,
    private readonly launcher: Launcher,
    private readonly starts: Starts,
  ) {}

  async setUp(): Promise<void> {
    const { project, onNote } = this.shared;
    const { setup, at } = project.config.service;
    if (!setup) return;
    const { code, description, log } = await this.runBeforeStart("The setup command", setup);
    // What `service.files` hold is the service's own address.
    const isReached = (name: string): boolean =>
      [this.#endpoints?.get(name), this.instances.get(name)].some((way) => way?.usage().connections !== 0);
    for (const note of unreachedBySetup(project.config, isReached)) onNote(note);
    if (code !== 0) throw new StartError(`The setup command ${description}.`, { at: { file: at.file }, log });
    await this.launcher.keepEnvFiles();
  }

  /** Runs a shell command in the environment of a start, with no service. */
  async runBeforeStart(subject: string, text: string): Promise<Outcome> {
    const { port, at } = this.shared.project.config.service;
    return this.#runToEnd({ subject, text, at }, this.starts.prepare(port ?? (await freePort())));
  }

  /** Runs a step's shell command in the service's environment. */
  async run(text: string, values: Values, at: Span): Promise<Outcome> {
    const wiring = this.starts.latest?.wiring;
    if (!wiring) throw new Error("a step ran before the service was started");
    const subject = `The command at ${describeSpan(at)}`;
    const outcome = await this.#runToEnd({ subject, text, at }, { values, wiring });
    // A service may read its `.env` at any time, and in a copy the command's took its place.
    await this.launcher.show(wiring.through(this.instances));
    return outcome;
  }

  async #runToEnd(spec: Omit<ProcessSpec, "isBrief">, settings: StartSettings): Promise<Outcome> {
    this.#endpoints ??= await addEndpoints(this.instances, PROCESS_NAME);
    const command = new ServiceProcess({ ...spec, isBrief: true }, this.#endpoints, this.launcher);
    return awaitEnd(await command.launch(settings), { timeoutMs: TIMEOUT_MS, signal: this.shared.signal });
  }
}
