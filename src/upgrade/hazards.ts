/** What a migration that succeeded would have done to more rows than it met, and the data that it throws away. */

import type { Migration, MigrationStep, NewColumn } from "../model/migration.js";
import type { Hazard } from "../model/upgrade.js";
import { unique } from "../util/group.js";

/** On an empty table, a loop over its rows shows only as the query that would have fetched them. */
function mayFill({ writes, scanned, isDefinition }: MigrationStep, table: string): boolean {
  return writes?.table === table ? writes.verb !== "INSERT" : !isDefinition && scanned.includes(table);
}

interface Added {
  filling: NewColumn["filling"];
  /** Whether it has been seen in place of an old column. */
  isJudged?: boolean;
}

type Found = Omit<Hazard, "dependency">;

/** Whether one of the steps may have copied the table's data, or that column's, to another place. */
function isCarried(steps: MigrationStep[], table: string, column = ""): boolean {
  const reads = ({ scanned, sql = column, writes }: MigrationStep): boolean =>
    scanned.includes(table) && !(writes?.table === table && writes.verb === "DELETE") && sql.includes(column);
  return steps.some(reads);
}

function columnHazards({ steps, tables }: Migration): Found[] {
  const rowsOf = new Map(tables.map(({ name, rows }) => [name, rows]));
  const added = new Map<string, Map<string, Added>>();
  const hazards = new Map<string, Found>();
  for (const [index, step] of steps.entries()) {
    for (const [table, columns] of added) {
      for (const column of mayFill(step, table) ? columns.values() : []) column.filling = "own";
    }
    for (const { table, name, isRequired, isUnique, isReplacement, ...now } of step.newColumns) {
      const columns = added.get(table) ?? new Map<string, Added>();
      const column = columns.get(name) ?? { filling: now.filling };
      added.set(table, columns.set(name, column));
      const rows = rowsOf.get(table) ?? 0;
      const kind =
        (isReplacement && !column.isJudged && !isCarried(steps.slice(0, index), table, name) && "loss") ||
        (isRequired && column.filling === "none" && rows === 0 && "null") ||
        (isUnique && column.filling === "constant" && rows < 2 && "duplicate");
      column.isJudged ||= isReplacement;
      const key = JSON.stringify([table, name]);
      if (kind && !hazards.has(key)) hazards.set(key, { kind, table, column: name, sql: step.sql });
    }
  }
  return [...hazards.values()];
}

/** A table that is filled again, as one of countries may be, has lost nothing. */
function tableHazards({ steps, tables }: Migration, isRoutine: (sql: string) => boolean): Found[] {
  // What is written to a new table leaves no step of its own.
  const hasNewTable = steps.some(({ sql = "" }) => /^create\s+table\b/i.test(sql));
  const emptied = steps.flatMap(({ writes, sql = "" }, index): Found[] => {
    const { rows = 0, isEmpty = false } = tables.find(({ name }) => name === writes?.table) ?? {};
    const takesAll =
      writes?.verb === "TRUNCATE" || (writes?.verb === "DELETE" && (rows > 0 || !/\b(where|using)\b/i.test(sql)));
    if (!takesAll || !isEmpty || isRoutine(sql)) return [];
    // An ORM reads the rows that it is about to delete, and moves them nowhere.
    const moving = steps.slice(0, index).filter((step) => step.sql !== undefined || hasNewTable);
    return isCarried(moving, writes.table) ? [] : [{ kind: "emptied", table: writes.table, sql }];
  });
  const replaced = tables.filter(({ name, isReplaced }) => isReplaced && !isCarried(steps, name));
  return [...emptied, ...replaced.map(({ name }): Found => ({ kind: "loss", table: name }))];
}

/** `isRoutine` tells the statements that the base sends in each of its own deploys. */
export function hazardsIn(migration: Migration, dependency: string, isRoutine: (sql: string) => boolean): Hazard[] {
  return [...columnHazards(migration), ...tableHazards(migration, isRoutine)].map((found) => ({
    ...found,
    dependency,
  }));
}

/** The tables whose rows may decide whether the migration succeeds: those that it reads, changes or rebuilds. */
export function tablesThatMatter({ steps }: Migration): string[] {
  const all = steps.flatMap(({ scanned, rewritten, indexed, writes }) => [
    ...[...scanned, ...rewritten, ...indexed],
    ...(writes ? [writes.table] : []),
  ]);
  return unique(all);
}
