/** The branch's migration, on the rows that the release's drills leave. */
import type { Migration } from "../../model/migration.js";
import type { ScenarioTask } from "../../model/task.js";
import type { DeployFailure, Refusal, UpgradeFindings } from "../../model/upgrade.js";
import { driftBetween } from "../../upgrade/drift.js";
import { hazardsIn, tablesThatMatter } from "../../upgrade/hazards.js";
import { blocksIn } from "../../upgrade/locks.js";
import { statementsIn } from "./boot.js";
import { type Deploy, deployWatched, type WatchedDeploy } from "./deploy.js";
import { type Filling, fill } from "./fill.js";
import { bareName, requireNoWipe } from "./rerun.js";
import type { Setting } from "./setting.js";
import { statementsOf } from "./statements.js";

/** What migration tools call the table in which they note what has been applied. */
const LEDGER_NAME = /migrat|changelog|sequelizemeta|schema_(version|history)|(alembic|db)_version|^typeorm_metadata$/;

type Round = Filling & WatchedDeploy;

export interface OnRows extends Pick<UpgradeFindings, "blocks" | "hazards" | "gaps" | "doubts"> {
  failure?: DeployFailure;
  served: Set<string>;
  isLedger(table: string): boolean;
}

function fillAndDeploy({ base, branch, limit, oneByOne }: Setting, files: ScenarioTask[][]): Promise<Round> {
  return limit(() =>
    base.stage.inWorld(async (world) => ({
      ...(await fill(base.stage, world, files)),
      ...(await oneByOne(() => deployWatched(branch.stage, world))),
    })),
  );
}

/** A table that no request names, and that is called like a tool's, or that both versions write to as they set up. */
function ledgerTest({ base }: Setting, { log }: Deploy, served: Set<string>): (table: string) => boolean {
  const [before, now] = [statementsIn(base.fresh), log.statements].map((statements) =>
    statements.flatMap(({ tables, words }) => (words[0] === "insert" ? tables.map(bareName) : [])),
  );
  return (table) => {
    const name = bareName(table);
    return !served.has(name) && (LEDGER_NAME.test(name) || (!!before?.includes(name) && !!now?.includes(name)));
  };
}

/** `psql` goes on after an error and exits with 0, and so may a service that migrates as it starts. */
function failureIn({ failure, log, schemas }: Round, onSeed: Deploy): DeployFailure | undefined {
  const isUsual = ({ code, call }: Refusal): boolean =>
    onSeed.log.refusals.some((other) => other.code === code && other.call === call);
  const refusal = log.refusals.find((each) => !isUsual(each));
  if (failure) return { ...failure, refusal: refusal ?? failure.refusal };
  const isLeftUndone = [...onSeed.schemas].some(([name, parts]) =>
    driftBetween(parts, schemas.get(name) ?? [], name).some(({ fresh }) => fresh),
  );
  const isRowsFault =
    refusal &&
    (isLeftUndone || statementsOf(refusal.dependency, refusal.call).some(({ words }) => words[0] === "update"));
  return isRowsFault
    ? { message: "A statement failed, and the migration went on as if it had not.", log: [], refusal }
    : undefined;
}

function watched({ migrations }: Round): [string, Migration][] {
  return [...migrations].flatMap(([name, migration]): [string, Migration][] =>
    typeof migration === "string" ? [] : [[name, migration]],
  );
}

function emptyTables(rounds: Round[], isLedger: OnRows["isLedger"]): string[] {
  const all = rounds.flatMap(watched);
  const isEmpty = (dependency: string, table: string): boolean =>
    all.every(([name, { tables }]) => name !== dependency || !tables.some((one) => one.name === table && one.rows > 0));
  return all
    .flatMap(([dependency, migration]) =>
      tablesThatMatter(migration).flatMap((table) =>
        !isLedger(table) && isEmpty(dependency, table) ? `${dependency}.${table}` : [],
      ),
    )
    .filter((table, index, tables) => tables.indexOf(table) === index);
}

/** `onSeed` is the same deploy where only the release's `setup` has been. */
export async function migrateRows(setting: Setting, onSeed: Deploy): Promise<OnRows> {
  const rounds: Round[] = [];
  const served = new Set<string>();
  let failure: DeployFailure | undefined;
  const isLedger = ledgerTest(setting, onSeed, served);
  for (let files: ScenarioTask[][] | undefined = setting.task.drills; files && !failure; ) {
    const round = await fillAndDeploy(setting, files);
    rounds.push(round);
    for (const word of round.served) served.add(word);
    requireNoWipe(setting, round, served);
    failure = failureIn(round, onSeed);
    // With no error of the database's to show for it, a failure has to come twice.
    if (failure && !failure.refusal) failure = failureIn(await fillAndDeploy(setting, files), onSeed);
    const mayMatter = [...round.migrations.values()].some(
      (migration) => typeof migration === "string" || !tablesThatMatter(migration).every(isLedger),
    );
    files = mayMatter && round.left.length > 0 ? round.left : undefined;
  }

  const routine = new Set(statementsIn(setting.base.fresh).map(({ text }) => text));
  const isRoutine = (sql: string): boolean => routine.has(sql);
  const migrations = rounds.flatMap(watched);
  const empty = emptyTables(rounds, isLedger);
  return {
    ...{ failure, served, isLedger },
    blocks: migrations.flatMap(([dependency, { steps }]) => blocksIn(steps, { dependency, isLedger, isRoutine })),
    hazards: migrations
      .flatMap(([name, migration]) => hazardsIn(migration, name))
      .filter(({ table }) => !isLedger(table)),
    gaps: [...(rounds[0]?.migrations ?? [])].flatMap(([name, reason]) =>
      typeof reason === "string" ? `The migration's locks on ${name} were not watched: ${reason}.` : [],
    ),
    doubts:
      empty.length > 0
        ? [
            `The base's drills leave no row in ${empty.join(", ")}, so nothing shows that the migration copes with the rows there.`,
          ]
        : [],
  };
}
