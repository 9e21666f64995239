/** What one version of the code makes of an empty database, by its `setup` and by starting. */
import { isDatabase } from "../../criteria/effects.js";
import type { Config } from "../../model/config.js";
import type { SchemaPart } from "../../model/migration.js";
import type { Stage } from "../../world/stage.js";
import type { World } from "../../world/world.js";
import { awaitReady } from "../lifecycle/ready.js";
import { Session } from "../session.js";
import { until } from "../wait/until.js";
import { type Statement, StatementLog } from "./statements.js";

/** A service may listen first, and migrate then. */
const QUIET_MS = 100;

/** By dependency, for those that can be read. */
export type Schemas = Map<string, SchemaPart[]>;

export interface Boot {
  logs: StatementLog[];
  schemas: Schemas;
}

/** Keeps what `setup` sent, which the stage runs before anything else can listen. */
export class SetUpLog {
  log: StatementLog | undefined;

  constructor(private readonly config: Config) {}

  readonly fill = (world: World): Promise<void> =>
    StatementLog.during(world, this.config, async (log) => {
      await world.commands.setUp();
      this.log = log;
    });
}

export function sessionIn(stage: Stage, world: World): Session {
  return new Session({ ...stage.shared, recording: false, connected: new Set() }, world);
}

/** Starts the service, and returns once it is ready and has finished with its databases. */
export async function startUp(stage: Stage, world: World, log: StatementLog): Promise<Session> {
  await stage.starting(() => world.start());
  const session = sessionIn(stage, world);
  await awaitReady(session);
  const readyAt = performance.now();
  const { startTimeout } = session.config.service;
  const isQuiet = (): boolean => Math.min(log.quietMs, performance.now() - readyAt) >= QUIET_MS;
  await until(() => session.crashed || isQuiet(), startTimeout, session.signal);
  return session;
}

export async function readSchemas(world: World, { dependencies }: Config): Promise<Schemas> {
  const schemas: Schemas = new Map();
  for (const { name } of dependencies.filter(isDatabase)) {
    const parts = await world.instance(name).schema?.describe();
    if (parts) schemas.set(name, parts);
  }
  return schemas;
}

/** Leaves the service stopped. */
export function boot(stage: Stage, world: World, setUp?: SetUpLog): Promise<Boot> {
  const { config } = stage.shared.project;
  return StatementLog.during(world, config, async (log) => {
    await startUp(stage, world, log);
    await world.stop();
    return { logs: [setUp?.log ?? [], log].flat(), schemas: await readSchemas(world, config) };
  });
}

export function statementsIn({ logs }: Pick<Boot, "logs">): Statement[] {
  return logs.flatMap(({ statements }) => statements);
}
