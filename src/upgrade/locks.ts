/**
 * Which statements of a migration keep writes waiting.
 *
 * The upgrade rules cover the same ground as these rules of squawk 2.63, which judge a migration's text:
 * `adding-field-with-default`, `adding-required-field`, `adding-not-nullable-field`, `changing-column-type`,
 * `require-concurrent-index-creation`, `require-concurrent-reindex`, `prefer-repack`, `constraint-missing-not-valid`,
 * `adding-foreign-key-constraint`, `disallowed-unique-constraint`, `adding-serial-primary-key-field` and
 * `require-lock-timeout`. What it bans besides (dropping an index without `CONCURRENTLY`, dropping and renaming) fails
 * here only if the old code suffers. It has no rule for a backfill under a lock, for rows that a migration cannot take,
 * or for an applied migration that was edited.
 *
 * strong_migrations 2.8 checks much the same, except for a required column with no default, `REINDEX`, `VACUUM FULL`,
 * `CLUSTER` and a dropped table. It only advises on backfills, and checks `DROP INDEX` only if asked to.
 */
import type { MigrationStep } from "../model/migration.js";
import type { Block } from "../model/upgrade.js";

export interface LockContext {
  dependency: string;
  /** Whether the table is the migration tool's own. */
  isLedger(table: string): boolean;
  /** Whether the base sends that very statement in each of its own deploys. */
  isRoutine(sql: string): boolean;
}

/** A routine statement may scan, as a seed does. But what it rewrites or indexes, it does at every deploy. */
function workOf(step: MigrationStep, locked: string, { isLedger, isRoutine }: LockContext): Block["work"] {
  const scanned = !step.isDefinition && step.sql && isRoutine(step.sql) ? [] : step.scanned;
  const kinds = [
    ["rewrites", step.rewritten],
    ["indexes", step.indexed],
    ["scans", scanned],
  ] as const;
  const all = kinds.flatMap(([kind, tables]) => tables.map((table) => ({ kind, table })));
  return all.find(({ table }) => table === locked) ?? all.find(({ table }) => !isLedger(table));
}

/** One for each statement that takes time under a lock, and then one for each other table that is locked with no timeout. */
export function blocksIn(steps: MigrationStep[], context: LockContext): Block[] {
  const { dependency, isLedger, isRoutine } = context;
  const takers = new Map<string, MigrationStep>();
  const slow = new Map<string, Block>();
  const brief = new Map<string, Block>();
  const stopped = new Set<string>();
  for (const step of steps) {
    const { sql, transaction } = step;
    const held = Object.entries(step.locks)
      .filter(([table]) => !isLedger(table))
      .map(([table, lock]): Block => {
        const key = JSON.stringify([transaction, table, lock]);
        const taker = takers.get(key) ?? step;
        takers.set(key, taker);
        const lockedBy = taker === step ? undefined : taker.sql;
        const block = { dependency, table, lock, sql, lockedBy };
        if (taker === step && !step.hasTimeout && !(sql && isRoutine(sql)) && !brief.has(table))
          brief.set(table, block);
        return { ...block, work: workOf(step, table, context) };
      });
    const blocking = held.filter(({ work }) => work);
    const own = blocking.filter(({ table, work }) => table === work?.table);
    // A table that is known to be small may be accepted, so each other table that waits for it must not count anew.
    for (const block of own.length > 0 ? own : blocking) slow.set(JSON.stringify([sql, block.table]), block);
    for (const { table } of blocking) stopped.add(table);
  }
  // A query that has no name of its own is mostly the one that leads up to a statement which has.
  const named = new Set([...slow.values()].flatMap(({ sql, table }) => (sql ? table : [])));
  const told = [...slow.values()].filter(({ sql, table }) => sql || !named.has(table));
  return [...told, ...[...brief.values()].filter(({ table }) => !stopped.has(table))];
}
