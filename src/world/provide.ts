/** From a dependency's entry in the config to its provider. */

import { renderCommand, renderText } from "../core/template.js";
import type { ProvideContext, Provider } from "../dependencies/dependency.js";
import { dependencyType } from "../dependencies/index.js";
import type { DependencyConfig } from "../model/config.js";
import { makeTempFolder, removeTempFolder } from "../process/temp.js";
import type { WorldContext } from "./context.js";
import { runningUrls } from "./environment.js";
import type { Isolation } from "./isolation/isolation.js";
import { Launcher } from "./isolation/launcher.js";
import type { FieldsOf } from "./isolation/replacements.js";
import { scopeOf } from "./names.js";

/** An unescaped `${{ port }}`. Each instance has a port of its own, so the shell is left to fill it in. */
const PORT_REFERENCE = /(?<!\$)\$\{\{\s*port\s*\}\}/g;

/** A dependency's command belongs to no world. It gets its own port, the servers that the config names, and no other. */
function fieldsFor(own: DependencyConfig, port: number, { project }: WorldContext): FieldsOf {
  return ({ name }): ReturnType<FieldsOf> => {
    if (name === own.name) return { host: "127.0.0.1", port };
    const { url } = runningUrls(project.config).find((running) => running.name === name) ?? {};
    return url === undefined ? undefined : { url };
  };
}

export function provide(config: DependencyConfig, shared: WorldContext, isolation: Isolation): Promise<Provider> {
  const { project, signal, onNote } = shared;
  const type = dependencyType(config.type);
  if (!type) throw new Error(`there is no dependency type ${config.type}`);
  const scope = scopeOf({}, process.env, config.at);
  const render = (text: string): string => renderText(text, scope);
  // Values reach a command in variables, so its text is the same whichever folder an instance gets.
  const startIn = (tmp: string): ReturnType<typeof renderCommand> =>
    renderCommand((config.start ?? "").replace(PORT_REFERENCE, "$${PORT}"), scopeOf({ tmp }, process.env, config.at));
  const context: ProvideContext = {
    root: project.root,
    env: isolation.survey.environment({ fieldsOf: () => undefined, named: {} }),
    startTimeout: project.config.service.startTimeout,
    signal,
    render,
    onNote,
    async launch(command, port) {
      const launcher = new Launcher(isolation);
      const tmp = makeTempFolder();
      const standIns = { fieldsOf: fieldsFor(config, port, shared), named: { PORT: String(port) } };
      const child = await launcher.start({
        subject: `Dependency "${config.name}"`,
        command,
        env: startIn(tmp).env,
        standIns,
      });
      void child.exited.then(() => Promise.all([launcher.close(), removeTempFolder(tmp)]));
      return child;
    },
  };
  return type.provide(
    { ...config, url: config.url && render(config.url), start: config.start && startIn("").command },
    context,
  );
}
