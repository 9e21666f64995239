import { listRoutes } from "../routes/index.js";
import type { Clues, Folder, Guess, Setting, WorkerClue } from "./clues.js";
import { runsBuild } from "./commands.js";
import { chooseProbes, chooseTraffic, type Probes, type Traffic } from "./endpoints.js";
import { brokerHazards, fixedAddressHazards, type Hazard } from "./hazards.js";
import { findOutside, providerHazards, variablesOf, warningsOnOutside } from "./outside/index.js";
import type { Outside } from "./outside/outside.js";
import { queuesOf } from "./queues.js";
import { settingsFor } from "./settings.js";
import { sqliteOf } from "./sqlite.js";
import { mergeVariables, valueFor } from "./variables.js";
import { type Store, wire } from "./wiring.js";

/** What `init` means to write. */
export interface Proposal extends Probes {
  start?: Guess;
  setup: Guess[];
  /** The commands of `service.migrate`. */
  migrate: Guess[];
  /** A migration that is written as a comment, because it might reach a database that is not ours. */
  heldBack?: Guess;
  workers: WorkerClue[];
  port?: Guess<number>;
  env: Setting[];
  stores: Store[];
  outside: Outside[];
  traffic: Traffic[];
  hazards: Hazard[];
  warnings: string[];
  /** A sentence for each file that could not be read. */
  unread: string[];
}

const MAKES_TABLES = /create table|synchronize|\.sync\(|create_all|AutoMigrate|migrationsRun|migrate\.latest/i;

/** One file's workers only, since another file would name the same ones otherwise. */
function chooseWorkers({ workers }: Clues): WorkerClue[] {
  const { from } = workers.find(({ isLeftOut }) => !isLeftOut) ?? workers[0] ?? {};
  return workers.filter((worker) => worker.from === from);
}

/** A worker on a queue that is not ours would take real jobs from it. */
function heldIfExposed(workers: WorkerClue[], clues: Clues, stores: Store[]): WorkerClue[] {
  const exposed = queuesOf(clues).find(({ name, store }) =>
    store ? !stores.some(({ type, isWired }) => type === store && isWired) : name === "celery",
  );
  if (!exposed) return workers;
  const doubt = `it could take real jobs until ${exposed.name} is pointed at a dependency`;
  return workers.map((worker) => (worker.isLeftOut ? worker : { ...worker, isLeftOut: true, doubt }));
}

function tableWarnings(
  { sources }: Folder,
  clues: Clues,
  stores: Store[],
): { warnings: string[]; lacksTables: boolean } {
  const isKnown = clues.migrate.length + clues.migratesAtStart.length > 0;
  if (isKnown || stores.every(({ type }) => type === "redis" || type === "mongodb"))
    return { warnings: [], lacksTables: false };
  const maker = sources.find(({ text }) => MAKES_TABLES.test(text));
  const warning = maker
    ? `No migration command was found. Unless the service runs ${maker.file} as it starts, put one in service.setup.`
    : "No migration was found, and the database starts empty. Put yours in service.setup.";
  return { warnings: [warning], lacksTables: !maker };
}

export function propose(folder: Folder, clues: Clues): Proposal {
  const variables = mergeVariables(clues.variables);
  const { stores, env, warnings, hazards: unwired } = wire(clues, variables);
  const isFree = ({ name }: { name: string }): boolean => !env.some((setting) => setting.name === name);
  const evidence = { variables: variables.filter((it) => it.inCode && isFree(it)), clues, folder };
  const outside = findOutside(evidence);
  for (const setting of outside.flatMap((it) => (it.isLeftOut ? [] : it.env))) if (isFree(setting)) env.push(setting);
  const links = variablesOf(outside.filter(({ type }) => type === "http"));
  for (const setting of [...clues.settings, ...settingsFor(variables)])
    if (isFree(setting) && !links.includes(setting.name)) env.push(setting);

  const [start] = clues.start;
  const workers = heldIfExposed(chooseWorkers(clues), clues, stores);
  const commands = [start, ...workers.filter(({ isLeftOut }) => !isLeftOut)];
  const isBuilt = commands.some((command) => command && runsBuild(command.value));
  const build = [...clues.build, ...(isBuilt ? clues.possibleBuild : [])].slice(0, 1);
  const cache = stores.find(({ type }) => type === "redis");
  if (cache && workers.some(({ value }) => /\brq worker/.test(value)) && isFree({ name: "RQ_REDIS_URL" }))
    env.push({ name: "RQ_REDIS_URL", value: valueFor("url", cache.name), note: "`rq worker` reads this" });
  const [queue] = queuesOf(clues);
  if (queue && workers.length === 0)
    warnings.push(
      `${queue.name} is used, and no worker was found. If its jobs run in a process of their own, add that under service.workers.`,
    );

  const databases = stores.filter(({ type }) => type !== "redis");
  const isIsolated = databases.every(({ isWired }) => isWired);
  const [migrate] = clues.migrate;
  const migrates = isIsolated && databases.length > 0 && migrate !== undefined;
  const tables = tableWarnings(folder, clues, stores);
  warnings.push(...tables.warnings);
  if (stores.length === 0) warnings.push("No database or cache was found. List what to break under dependencies.");

  const routes = listRoutes(folder.sources);
  const probes = chooseProbes(clues, routes, folder.sources);
  const sqlite = sqliteOf(folder, stores);
  warnings.push(...sqlite.warnings);
  const hazards = [
    ...fixedAddressHazards(clues.fixed),
    ...unwired,
    ...sqlite.hazards,
    ...brokerHazards(queuesOf(clues)),
    ...providerHazards(outside, clues),
  ];
  // Traffic stays a comment if it might fail or reach something real. `chooseTraffic` has already ruled on logins and
  // on routes whose method is unknown.
  const wouldWork = hazards.length === 0 && !tables.lacksTables && links.length === 0;
  return {
    ...probes,
    start,
    setup: [...build, ...(migrates ? [{ ...migrate, value: migrate.fromEmpty ?? migrate.value }] : [])],
    migrate: migrates && migrate.value !== migrate.fromEmpty ? [...build, migrate] : [],
    heldBack: migrates ? undefined : migrate,
    workers,
    port: start?.value.includes("$PORT") ? undefined : clues.port[0],
    env,
    stores,
    outside,
    traffic: chooseTraffic(routes, folder.sources, probes).map((it) => ({ ...it, isSure: it.isSure && wouldWork })),
    hazards,
    warnings: [...clues.warnings, ...warnings, ...warningsOnOutside(outside, evidence)],
    unread: clues.unread,
  };
}
