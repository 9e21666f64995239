/** A deploy that migrates: on rows, against the fresh schema, and under the release's code. */
import { isDatabase } from "../../criteria/effects.js";
import type { Drift, UpgradeFindings } from "../../model/upgrade.js";
import { driftBetween, partOf } from "../../upgrade/drift.js";
import { settleAll } from "../../util/limiter.js";
import type { Stage } from "../../world/stage.js";
import type { World } from "../../world/world.js";
import { allowingForRows } from "./added-rows.js";
import { boot, type Schemas } from "./boot.js";
import { type Deploy, deploy } from "./deploy.js";
import { didNothingNew } from "./has-migration.js";
import { isNamedLikeLedger } from "./ledger.js";
import { type OldCode, runOldCode } from "./old-code.js";
import { migrateRows, type OnRows } from "./on-rows.js";
import { requireSecondSetUp } from "./rerun.js";
import type { Setting } from "./setting.js";
import { bareName } from "./statements.js";

export const NOTHING_FOUND: UpgradeFindings = {
  hazards: [],
  blocks: [],
  drift: [],
  unapplied: [],
  troubles: [],
  gaps: [],
  doubts: [],
};

function changesBetween(wanted: Schemas, got: Schemas): Drift[] {
  return [...got].flatMap(([name, parts]) =>
    wanted.has(name) ? driftBetween(wanted.get(name) ?? [], parts, name) : [],
  );
}

/** The release's tables and columns that the migration has removed, as `db.users.name`. */
function droppedBy({ schemas }: Deploy, { base }: Setting): { place: string; table: string }[] {
  return changesBetween(base.fresh.schemas, schemas).flatMap(({ dependency, fresh, migrated }) =>
    fresh?.table && !migrated && /^(table|column|view)$/.test(fresh.kind)
      ? { place: `${dependency}.${fresh.name}`, table: fresh.table }
      : [],
  );
}

function findingsOf(
  setting: Setting,
  onSeed: Deploy,
  { served, isLedger, ...onRows }: OnRows,
  old?: OldCode,
): Omit<UpgradeFindings, "unapplied"> {
  const { branch, base } = setting;
  const unread = base.config.dependencies.filter((one) => isDatabase(one) && !onSeed.schemas.has(one.name));
  const untried = droppedBy(onSeed, setting).filter(({ table }) => !served.has(bareName(table)));
  const drift = onSeed.failure ? [] : changesBetween(branch.fresh.schemas, onSeed.schemas);
  const isToolsOwn = (table = ""): boolean => isNamedLikeLedger(table) && isLedger(table);
  const failure = onRows.failure ?? onSeed.failure;
  const places = untried.map(({ place }) => place).join(", ");
  return {
    ...onRows,
    failure: failure && { ...failure, isOnRows: !onSeed.failure },
    drift: drift.filter((one) => !isToolsOwn(partOf(one).table)),
    troubles: old?.troubles ?? [],
    refusedStart: old?.refusedStart,
    gaps: [
      ...onRows.gaps,
      ...unread.map(({ name }) => `The schema of ${name} cannot be read, so it was not compared with a fresh one.`),
      ...(old?.gaps ?? ["The base's code was not tried on the branch's schema, since the migration failed."]),
    ],
    doubts: [
      ...onRows.doubts,
      ...(places
        ? [
            `The migration removes ${places}. No drill of the base's reaches that, so nothing shows that its code does without.`,
          ]
        : []),
    ],
  };
}

export async function compareDeploy(setting: Setting, newMigrations: string[]): Promise<UpgradeFindings> {
  const { base, branch, limit, oneByOne } = setting;
  let deployed: Deploy | undefined;
  const fill = async (world: World): Promise<void> => {
    await world.commands.setUp();
    await boot(base.stage, world);
    const own = await oneByOne(() => deploy(branch.stage, world));
    deployed ??= own;
  };
  const compare = async (migrated: Stage): Promise<UpgradeFindings> => {
    // A database that a command starts is filled for each world.
    if (!deployed) await limit(() => migrated.inWorld(async () => {}));
    const onSeed = deployed;
    if (!onSeed) throw new Error("a stage was never filled");
    if (onSeed.failure) await requireSecondSetUp(setting);
    const dropped = droppedBy(onSeed, setting).map(({ place }) => place);
    const context = { config: base.config, isDropped: (place: string): boolean => dropped.includes(place) };
    const [onRows, old] = await settleAll([
      migrateRows(setting, onSeed),
      onSeed.failure ? Promise.resolve(undefined) : runOldCode(allowingForRows(setting, onSeed), migrated, context),
    ]);
    const findings = findingsOf(setting, onSeed, onRows, old);
    return { ...findings, unapplied: !findings.failure && didNothingNew(setting, onSeed) ? newMigrations : [] };
  };
  return base.stage.beside(fill, compare);
}
