/** The table in which a migration tool notes what it has applied. It is small, and no request waits for it. */
import { statementsIn } from "./boot.js";
import type { Deploy } from "./deploy.js";
import type { Setting } from "./setting.js";
import { bareName, type Statement } from "./statements.js";

const LEDGER_NAME =
  /(^|_|pg|ef)migrations?_?(lock|history|versions?|log)?$|^(databasechangelog(lock)?|sequelizemeta|typeorm_metadata)$|(^|_)(schema_(versions?|history)|(alembic|db)_version)$/;

export function isNamedLikeLedger(table: string): boolean {
  return LEDGER_NAME.test(bareName(table));
}

function insertedInto(statements: Statement[]): Set<string> {
  return new Set(statements.flatMap(({ tables, words }) => (words[0] === "insert" ? tables.map(bareName) : [])));
}

/**
 * It is called like one, or both versions add to it as they set up. So does a seed to its tables, which differ in that
 * requests name them (`served`), or the migration alters them.
 */
export function ledgerTest({ base }: Setting, { log }: Deploy, served: Set<string>): (table: string) => boolean {
  const old = statementsIn(base.fresh);
  const [before, now] = [insertedInto(old), insertedInto(log.statements)];
  const routine = new Set(old.map(({ text }) => text));
  const isDefinition = ({ isWrite, tables, words: [verb] }: Statement): boolean =>
    isWrite && tables.length === 0 && verb !== "lock";
  const altered = new Set(
    log.statements.flatMap((one) => (isDefinition(one) && !routine.has(one.text) ? one.words : [])),
  );
  const made = new Set(old.flatMap(({ words }) => words));
  return (table) => {
    const name = bareName(table);
    if (served.has(name) || (altered.has(name) && made.has(name))) return false;
    return isNamedLikeLedger(name) || (before.has(name) && now.has(name));
  };
}
