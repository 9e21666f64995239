import type { Instance } from "../dependencies/dependency.js";
import { makeTempFolder, removeTempFolder } from "../process/temp.js";
import type { WorldContext } from "./context.js";
import { writeServiceFiles } from "./files.js";
import type { Launcher } from "./isolation/launcher.js";
import { fieldValues } from "./names.js";
import { hideDeclared } from "./secrets.js";
import type { StartSettings } from "./service-process.js";
import { Wiring } from "./wiring.js";

/** What each start of a world gets anew: an empty `tmp`, the environment, and `service.files`. */
export class Starts {
  /** Variables that replace those of the config in the next start. */
  overrides: Record<string, string> = {};
  /** Unset before the first. `env` is the service's. */
  latest: (StartSettings & { env: NodeJS.ProcessEnv }) | undefined;
  readonly #folders: string[] = [];

  constructor(
    private readonly shared: WorldContext,
    private readonly instances: ReadonlyMap<string, Instance>,
    private readonly launcher: Launcher,
  ) {}

  prepare(port: number): StartSettings {
    const { instances } = this;
    const { project, redactor } = this.shared;
    const { config } = project;
    const tmp = makeTempFolder();
    this.#folders.push(tmp);
    const values = { ...fieldValues(instances), port, tmp };
    for (const { stub } of instances.values()) stub?.setValues(values);
    const wiring = new Wiring(config, values, this.overrides);
    const env = this.launcher.environment(wiring.through(instances));
    this.latest = { values, wiring, env };
    hideDeclared(redactor, config, env);
    for (const worker of config.service.workers)
      hideDeclared(redactor, config, wiring.through(instances, worker).named);
    writeServiceFiles(project, tmp, values, env);
    return this.latest;
  }

  async removeFolders(): Promise<void> {
    await Promise.all(this.#folders.map(removeTempFolder));
  }
}
