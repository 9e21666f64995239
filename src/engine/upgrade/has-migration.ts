/** Whether deploying the branch does anything to a database that the release has made. */

import { isDatabase } from "../../criteria/effects.js";
import { driftBetween } from "../../upgrade/drift.js";
import { unique } from "../../util/group.js";
import { type Boot, statementsIn } from "./boot.js";
import { MIGRATION_FILE } from "./changed-files.js";
import { type Deploy, migrate, withOwnRoles } from "./deploy.js";
import type { Setting } from "./setting.js";
import { StatementLog } from "./statements.js";

function writesIn(boot: Pick<Boot, "logs">): Set<string> {
  const writes = statementsIn(boot).filter(({ isWrite, words }) => isWrite || words.includes("setval"));
  // A definition's literals are part of what it does, as in a `DO` block.
  return new Set(
    writes.map(({ dependency, shape, text, tables }) => `${dependency} ${tables.length > 0 ? shape : text}`),
  );
}

function writesNothingNew(log: StatementLog, { base }: Setting): boolean {
  const known = writesIn(base.fresh);
  return [...writesIn({ logs: [log] })].every((write) => known.has(write));
}

/** Whether both versions send the same statements to an empty database, and make the same schema of it. */
export function bootsAlike({ base, branch }: Setting): boolean {
  const [was, now] = [writesIn(base.fresh), writesIn(branch.fresh)];
  const isSameSchema = ({ name }: { name: string }): boolean => {
    const [old, fresh] = [base.fresh.schemas.get(name), branch.fresh.schemas.get(name)];
    return !!old && !!fresh && driftBetween(fresh, old, name).length === 0;
  };
  return (
    [...base.fresh.logs, ...branch.fresh.logs].every(({ isWhole }) => isWhole) &&
    was.size === now.size &&
    [...now].every((write) => was.has(write)) &&
    base.config.dependencies.filter(isDatabase).every(isSameSchema)
  );
}

/** A migration that loops over rows sends an empty database only a query, and one more write to its ledger. */
function outlineOf({ logs }: Boot): string {
  const lines = logs.flatMap(({ statements, inserts }, index) => [
    `${index}: ${inserts}`,
    ...statements.map(({ shape }) => shape),
  ]);
  return String(unique(lines).sort());
}

/** Whether there is a sign of a migration that leaves an empty database as it is. */
export function isHinted({ task, base, branch }: Setting): boolean {
  const isEdited = task.release.changed.some((file) => MIGRATION_FILE.test(file));
  return isEdited || outlineOf(base.fresh) !== outlineOf(branch.fresh);
}

/** Whether the branch's code showed no sign of a migration, on an empty database or on the release's. */
export function didNothingNew(setting: Setting, { log }: Deploy): boolean {
  const { base, branch } = setting;
  const isSame = bootsAlike(setting) && outlineOf(base.fresh) === outlineOf(branch.fresh);
  return isSame && writesNothingNew(log, setting);
}

/** Where `setup` loads a dump, only `service.migrate` itself shows whether it has work to do. */
export function migratesApart({ branch }: Setting): boolean {
  const { migrate: command, setup } = branch.config.service;
  return !!command && !setup?.includes(command.trim());
}

export function isMigrateIdle(setting: Setting): Promise<boolean> {
  const { base, branch, limit, oneByOne } = setting;
  return limit(() =>
    base.stage.inWorld((old) =>
      branch.stage.overWorld(old, (world) =>
        StatementLog.during(world, branch.config, async (log) => {
          const failure = await oneByOne(() => withOwnRoles(world, () => migrate(branch.stage, world)));
          return !failure && log.isWhole && writesNothingNew(log, setting);
        }),
      ),
    ),
  );
}
