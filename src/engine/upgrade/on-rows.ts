/** The branch's migration, on the rows that the release's drills leave. */

import { InconclusiveError } from "../../core/errors.js";
import type { Migration } from "../../model/migration.js";
import type { ScenarioTask } from "../../model/task.js";
import type { DeployFailure, Refusal, UpgradeFindings } from "../../model/upgrade.js";
import { hazardsIn, tablesThatMatter } from "../../upgrade/hazards.js";
import { blocksIn } from "../../upgrade/locks.js";
import { statementsIn } from "./boot.js";
import { type Deploy, deployWatched, type WatchedDeploy } from "./deploy.js";
import { type Filling, fill } from "./fill.js";
import { ledgerTest } from "./ledger.js";
import { requireNoWipe } from "./rerun.js";
import type { Setting } from "./setting.js";
import { bareName, type Statement, statementsOf } from "./statements.js";

/** The codes of Postgres and MySQL for a column or a table that is not there. */
const UNKNOWN_NAME = ["42703", "42P01", "1054", "1146"];

type FilledDeploy = Filling & WatchedDeploy;

export interface OnRows extends Pick<UpgradeFindings, "blocks" | "hazards" | "gaps" | "doubts"> {
  failure?: DeployFailure;
  served: Set<string>;
  isLedger(table: string): boolean;
}

function fillAndDeploy({ base, branch, limit, oneByOne }: Setting, files: ScenarioTask[][]): Promise<FilledDeploy> {
  return limit(() =>
    base.stage.inWorld(async (world) => ({
      ...(await fill(base.stage, world, files)),
      ...(await oneByOne(() => deployWatched(branch.stage, world))),
    })),
  );
}

/** A package or a path may lead the base to the branch's code, which would pass on any schema of the branch's. */
function requireOwnCode({ base, branch, task }: Setting, { refusals }: Filling): void {
  const [old, fresh] = [base, branch].map(
    (side) => new Set([...side.fresh.schemas.values()].flat().map(({ name }) => bareName(name))),
  );
  const isBranchs = (word: string): boolean => !!fresh?.has(word) && !old?.has(word);
  const stray = refusals.find(
    ({ code, message }) => UNKNOWN_NAME.includes(code) && message.toLowerCase().split(/\W+/).some(isBranchs),
  );
  if (!stray) return;
  throw new InconclusiveError(
    `The checkout of ${task.release.ref} seems to run code of the branch's. On its own schema: ${stray.message}.`,
    {
      next: "Set `service.install` to a command that installs and builds the checkout's own packages.",
    },
  );
}

/** `psql` goes on after an error and exits with 0, and so may a service that migrates as it starts. */
function failureIn({ failure, log }: FilledDeploy, onSeed: Deploy, { base }: Setting): DeployFailure | undefined {
  const statementsBehind = ({ dependency, call }: Refusal): Statement[] => statementsOf(dependency, call);
  const keyOf = (refusal: Refusal): string =>
    String([refusal.code, ...statementsBehind(refusal).map(({ shape }) => shape)]);
  const usual = new Set(onSeed.log.refusals.map(keyOf));
  const unusual = log.refusals.filter((refusal) => !usual.has(keyOf(refusal)));
  if (failure) return { ...failure, refusal: unusual[0] ?? failure.refusal };
  const routine = new Set(statementsIn(base.fresh).map(({ shape }) => shape));
  const refusal = unusual.find((one) =>
    statementsBehind(one).some(({ isWrite, shape }) => isWrite && !routine.has(shape)),
  );
  return refusal && { message: "A statement failed, and the migration went on as if it had not.", log: [], refusal };
}

function watched({ migrations }: FilledDeploy): [string, Migration][] {
  return [...migrations].flatMap(([name, migration]): [string, Migration][] =>
    typeof migration === "string" ? [] : [[name, migration]],
  );
}

/** One row shows nothing of a unique index either. */
function doubtsOn(migrations: [string, Migration][], isLedger: OnRows["isLedger"]): string[] {
  const most = new Map<string, number>();
  for (const [dependency, migration] of migrations) {
    const matters = tablesThatMatter(migration);
    for (const { name, rows } of migration.tables.filter(({ name }) => matters.includes(name) && !isLedger(name)))
      most.set(`${dependency}.${name}`, Math.max(rows, most.get(`${dependency}.${name}`) ?? 0));
  }
  return ["no row", "only one row"].flatMap((words, count) => {
    const tables = [...most].flatMap(([table, rows]) => (rows === count ? table : [])).join(", ");
    return tables
      ? `The base's drills leave ${words} in ${tables}, which does not show that the migration copes with the rows in production.`
      : [];
  });
}

/** `onSeed` is the same deploy where only the release's `setup` has been. */
export async function migrateRows(setting: Setting, onSeed: Deploy): Promise<OnRows> {
  const rounds: FilledDeploy[] = [];
  const served = new Set<string>();
  let failure: DeployFailure | undefined;
  const isLedger = ledgerTest(setting, onSeed, served);
  for (let files: ScenarioTask[][] | undefined = setting.task.drills; files && !failure; ) {
    const round = await fillAndDeploy(setting, files);
    rounds.push(round);
    for (const word of round.served) served.add(word);
    requireOwnCode(setting, round);
    requireNoWipe(setting, round, served);
    failure = failureIn(round, onSeed, setting);
    // With no error of the database's to show for it, a failure has to come twice.
    if (failure && !failure.refusal) failure = failureIn(await fillAndDeploy(setting, files), onSeed, setting);
    const mayMatter = [...round.migrations.values()].some(
      (migration) => typeof migration === "string" || !tablesThatMatter(migration).every(isLedger),
    );
    files = mayMatter && round.left.length > 0 ? round.left : undefined;
  }

  const routine = new Set(statementsIn(setting.base.fresh).map(({ text }) => text));
  const isRoutine = (sql: string): boolean => routine.has(sql);
  const migrations = rounds.flatMap(watched);
  return {
    failure,
    served,
    isLedger,
    blocks: migrations.flatMap(([dependency, { steps }]) => blocksIn(steps, { dependency, isLedger, isRoutine })),
    hazards: migrations
      .flatMap(([name, migration]) => hazardsIn(migration, name, isRoutine))
      .filter(({ table }) => !isLedger(table)),
    gaps: [...(rounds[0]?.migrations ?? [])].flatMap(([name, reason]) =>
      typeof reason === "string" ? `The migration's locks on ${name} were not watched: ${reason}.` : [],
    ),
    doubts: doubtsOn(migrations, isLedger),
  };
}
