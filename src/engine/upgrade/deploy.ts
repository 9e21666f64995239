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
  const { code, description, log } = await world.commands.runBeforeStart(subject, command);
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

export async function withOwnRoles<T>({ instances }: World, work: () => Promise<T>): Promise<T> {
  const endings = await Promise.all([...instances.values()].map(({ schema }) => schema?.noteRoles?.()));
  const result = await work();
  await Promise.all(endings.map((setAside) => setAside?.()));
  return result;
}

/** With `starts` off, only the command is run, which leaves a fixed port to the release. */
export function deploy(branch: Stage, old: World, { starts = true } = {}): Promise<Deploy> {
  const { config } = branch.shared.project;
  const run = async (world: World, log: StatementLog): Promise<Deploy> => {
    const failure = (await migrate(branch, world)) ?? (starts ? await start(branch, world, log) : undefined);
    const refusal = log.refusals.at(-1);
    return { log, failure: failure && { ...failure, refusal }, schemas: await readSchemas(world, config) };
  };
  return branch.overWorld(old, (world) =>
    withOwnRoles(old, () => StatementLog.during(world, config, (log) => run(world, log))),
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
