/** What a migration that succeeded would have done to more rows than it met, and the data that it throws away. */
import type { Migration, MigrationStep, NewColumn } from "../model/migration.js";
import type { Hazard } from "../model/upgrade.js";

/** On an empty table, a loop over its rows shows only as the query that would have fetched them. */
function mayFill({ writes, scanned, isDefinition }: MigrationStep, table: string): boolean {
  return writes?.table === table ? writes.verb !== "INSERT" : !isDefinition && scanned.includes(table);
}

interface Added {
  filling: NewColumn["filling"];
  /** The statement that added it. */
  sql?: string;
}

function columnHazards({ steps, tables }: Migration): Omit<Hazard, "dependency">[] {
  const rowsOf = new Map(tables.map(({ name, rows }) => [name, rows]));
  const added = new Map<string, Map<string, Added>>();
  const hazards = new Map<string, Omit<Hazard, "dependency">>();
  const filled = new Set<string>();
  for (const step of steps) {
    for (const [table, columns] of added) {
      for (const column of mayFill(step, table) ? columns.values() : []) column.filling = "own";
    }
    for (const table of rowsOf.keys()) if (mayFill(step, table)) filled.add(table);
    for (const { table, name, isRequired, isUnique, isReplacement, ...now } of step.newColumns) {
      const columns = added.get(table) ?? new Map<string, Added>();
      const column = columns.get(name) ?? { filling: now.filling, sql: step.sql };
      added.set(table, columns.set(name, column));
      const rows = rowsOf.get(table) ?? 0;
      const kind =
        (isRequired && column.filling === "none" && rows === 0 && "null") ||
        (isUnique && column.filling === "constant" && rows < 2 && "duplicate") ||
        (isReplacement && "loss");
      const key = JSON.stringify([table, name]);
      if (kind && !hazards.has(key)) hazards.set(key, { kind, table, column: name, sql: step.sql });
    }
  }
  // The values may have been carried over, by way of another column or table.
  const isCarried = (table: string): boolean =>
    filled.has(table) || steps.some(({ scanned, locks }) => scanned.includes(table) && !locks[table]);
  const replaced = tables.filter(
    ({ name, isReplaced }) => isReplaced && !steps.some(({ scanned }) => scanned.includes(name)),
  );
  return [
    ...[...hazards.values()].filter(({ kind, table }) => kind !== "loss" || !isCarried(table)),
    ...replaced.map(({ name }) => ({ kind: "loss" as const, table: name })),
  ];
}

export function hazardsIn(migration: Migration, dependency: string): Hazard[] {
  return columnHazards(migration).map((hazard) => ({ ...hazard, dependency }));
}

/** The tables whose rows may decide whether the migration succeeds: those that it reads, changes or rebuilds. */
export function tablesThatMatter({ steps }: Migration): string[] {
  const all = steps.flatMap(({ scanned, rewritten, indexed, writes }) => [
    ...[...scanned, ...rewritten, ...indexed],
    ...(writes ? [writes.table] : []),
  ]);
  return [...new Set(all)];
}
