/** The branch's migration and its first start, on the dependencies of a world that the release has been in. */
import { StartError } from "../../core/errors.js";
import { isDatabase } from "../../criteria/effects.js";
import type { Migration } from "../../model/migration.js";
import type { DeployFailure } from "../../model/upgrade.js";
import type { Stage } from "../../world/stage.js";
import type { World } from "../../world/world.js";
import { readSchemas, type Schemas, startUp } from "./boot.js";
import { StatementLog } from "./statements.js";

export interface Deploy {
  log: StatementLog;
  failure?: DeployFailure;
  schemas: Schemas;
}

export interface WatchedDeploy extends Deploy {
  /** By database: what was done to its tables, or why that is not known. */
  migrations: Map<string, Migration | string>;
}

/** Runs `service.migrate`, or else `setup`. */
export async function migrate({ shared }: Stage, world: World): Promise<DeployFailure | undefined> {
  const { migrate, setup } = shared.project.config.service;
  const [subject, command] = migrate ? ["The migrate command", migrate] : ["The setup command", setup];
  if (!command) return undefined;
  const { code, description, log } = await world.runBeforeStart(subject, command);
  return code === 0 ? undefined : { message: `${subject} ${description}.`, log };
}

async function start(stage: Stage, world: World, log: StatementLog): Promise<DeployFailure | undefined> {
  try {
    const session = await startUp(stage, world, log);
    const { crash, log: lines = [] } = (await session.postMortem(session.config.service.at)) ?? {};
    return crash && { message: `${crash.subject} ${crash.description}.`, log: lines };
  } catch (error) {
    if (!(error instanceof StartError)) throw error;
    return { message: error.message, log: error.details.log ?? [] };
  } finally {
    await world.stop();
  }
}

export function deploy(branch: Stage, old: World): Promise<Deploy> {
  const { config } = branch.shared.project;
  return branch.overWorld(old, (world) =>
    StatementLog.during(world, config, async (log) => {
      const failure = (await migrate(branch, world)) ?? (await start(branch, world, log));
      const refusal = log.refusals.at(-1);
      return { log, failure: failure && { ...failure, refusal }, schemas: await readSchemas(world, config) };
    }),
  );
}

export async function deployWatched(branch: Stage, old: World): Promise<WatchedDeploy> {
  const watches = new Map<string, (() => Promise<Migration | string>) | string>();
  for (const { name, type } of branch.shared.project.config.dependencies.filter(isDatabase)) {
    if (!old.instances.has(name)) continue;
    watches.set(name, (await old.instance(name).schema?.watch?.()) ?? `firedrill reads no locks of ${type}`);
  }
  const deployed = await deploy(branch, old);
  const migrations: WatchedDeploy["migrations"] = new Map();
  for (const [name, end] of watches) migrations.set(name, typeof end === "string" ? end : await end());
  return { ...deployed, migrations };
}
