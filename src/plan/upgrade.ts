import { UsageError } from "../core/errors.js";
import { isDatabase, isForeign } from "../criteria/effects.js";
import type { Config, Project } from "../model/config.js";
import type { Scenario } from "../model/drill.js";
import type { UpgradeTask } from "../model/task.js";
import type { Release } from "../model/upgrade.js";
import { scenarioTask } from "./tasks.js";

function requireOwnDatabases({ dependencies }: Config): void {
  const foreign = dependencies.filter(isDatabase).find(isForeign);
  if (!foreign) return;
  throw new UsageError(
    `--upgrade migrates only databases that firedrill starts, and "${foreign.name}" is already running.`,
    {
      at: foreign.at,
      next: "Remove its `url`, so that firedrill provides one, or give it a `start` command.",
    },
  );
}

/** Its drills by file, or else its `traffic`. */
function scenariosOf({ drills, config: { traffic } }: Project): Scenario[][] {
  const files = drills.map(({ scenarios }) => scenarios).filter(({ length }) => length > 0);
  const [first] = traffic;
  return files.length === 0 && first ? [[{ at: first.at, name: "traffic", steps: traffic }]] : files;
}

/** The rehearsal, or why there is nothing to rehearse. Throws if it would migrate somebody's data. */
export function planUpgrade(config: Config, release: Release): UpgradeTask | string {
  const { project, ref } = release;
  const old = project.config.dependencies;
  requireOwnDatabases(config);
  const foreign = old.filter(isDatabase).find(isForeign);
  if (foreign) return `on ${ref}, "${foreign.name}" is a server that is already running`;
  const nowOf = (name: string): string | undefined => config.dependencies.find((one) => one.name === name)?.type;
  const changed = old.find((one) => nowOf(one.name) !== one.type && (isDatabase(one) || nowOf(one.name)));
  if (changed) return `the ${changed.type} dependency "${changed.name}" of ${ref} is not one of the branch's`;
  if (!old.some(isDatabase)) return `${ref} has no database under \`dependencies\``;
  const [name, at] = ["upgrade from the base", config.service.at];
  const drills = scenariosOf(project).map((scenarios) => scenarios.map(scenarioTask));
  return { kind: "upgrade", id: `${at.file}::${name}`, name, at, release, drills };
}
