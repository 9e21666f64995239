import { codeOf, messageOf } from "../../../core/errors.js";
import type { Migration, MigrationStep } from "../../../model/migration.js";
import { groupBy } from "../../../util/group.js";
import { withoutSchema } from "../../../util/sql/names.js";
import { sourceOf, splitStatements, tokenize } from "../../../util/sql/tokens.js";
import type { Calls } from "../../calls/calls.js";
import { type Ask, BULK_TIMEOUT_MS } from "../own-connection.js";
import { COUNT_AGAIN, CREATE_LOG, DROP_LOG, LOG, type LockNote, OLD } from "./lock-log.js";
import { type Followed, StepReader } from "./steps.js";

/** These fire no event trigger, and are known by the new files that they leave. */
const REBUILDS = /\b(vacuum|cluster|reindex)\b/i;

interface OldRow extends Followed {
  rel: string;
  rows: number;
  /** The file of its rows now. */
  file: string | null;
  isEmpty: boolean;
  isReindexed: boolean;
  isReplaced: boolean;
}

const OLD_ROWS = `
  SELECT rel::text, name, rows, is_empty AS "isEmpty", files, (SELECT relfilenode::text FROM pg_class WHERE oid = rel) AS file,
    EXISTS (SELECT FROM pg_index JOIN pg_class ON oid = indexrelid WHERE indrelid = rel AND NOT (oid, relfilenode)::text = ANY (indexes)
      AND EXISTS (SELECT FROM unnest(indexes) i WHERE i LIKE '(' || oid || ',%')) AS "isReindexed",
    coalesce(relkind = 'r' AND NOT EXISTS (SELECT FROM pg_class WHERE oid = rel)
      AND (SELECT pg_relation_size(oid) = 0 FROM pg_class WHERE oid = to_regclass(own_name) AND relkind = 'r'), false) AS "isReplaced"
  FROM ${OLD}`;

/** The last of the texts' statements that rebuilds a table: one that names it, if there is any. */
function rebuildOf(table: string, texts: string[]): string | undefined {
  const all = texts.flatMap((text) =>
    splitStatements(tokenize(text))
      .filter(([first]) => REBUILDS.test(first?.code ?? ""))
      .map((tokens) => sourceOf(tokens, text)),
  );
  return all.findLast((sql) => sql.includes(withoutSchema(table))) ?? all.at(-1);
}

function unnotedSteps(old: OldRow[], steps: MigrationStep[], texts: string[]): MigrationStep[] {
  const noted = new Set(steps.flatMap(({ rewritten, indexed }) => [...rewritten, ...indexed]));
  return old.flatMap(({ name, files, file, isReindexed }): MigrationStep[] => {
    const isRewritten = file !== null && file !== files[0];
    if (files.length === 0 || !(isRewritten || (isReindexed && !noted.has(name)))) return [];
    const step = { sql: rebuildOf(name, texts), transaction: name, isDefinition: true, hasTimeout: true };
    const work = isRewritten ? { rewritten: [name], indexed: [] } : { rewritten: [], indexed: [name] };
    const locks = { [name]: isRewritten ? "ACCESS EXCLUSIVE" : "SHARE" } as const;
    return [{ ...step, ...work, locks, scanned: [], newColumns: [] }];
  });
}

async function readLog(ask: Ask, texts: string[]): Promise<Migration> {
  const old = await ask<OldRow>(`${COUNT_AGAIN}; ${OLD_ROWS}`, BULK_TIMEOUT_MS);
  const reader = new StepReader(new Map(old.map((row) => [row.rel, row])));
  for (const { note } of await ask<{ note: LockNote }>(`SELECT note FROM ${LOG} ORDER BY at, nth`, BULK_TIMEOUT_MS))
    reader.read(note);
  const tables = [...groupBy(old, ({ name }) => name)].map(([name, parts]) => ({
    name,
    rows: Math.min(
      2,
      parts.reduce((sum, { rows }) => sum + rows, 0),
    ),
    isEmpty: parts.every(({ isEmpty }) => isEmpty),
    isReplaced: parts.every(({ isReplaced }) => isReplaced),
  }));
  return { tables, steps: [...reader.steps, ...unnotedSteps(old, reader.steps, texts)] };
}

/** A server in single-user mode takes event triggers, and never fires them. */
async function install(ask: Ask): Promise<string | undefined> {
  try {
    await ask(CREATE_LOG, BULK_TIMEOUT_MS);
    const fired = await ask(`BEGIN; CREATE TEMP TABLE _pg_lock_log (); SELECT nth FROM ${LOG}; ROLLBACK`);
    return fired.length > 0 ? undefined : "its server fires no event triggers";
  } catch (error) {
    return codeOf(error) === "42501" ? "the login in its `url` is not a superuser's" : messageOf(error);
  }
}

export async function watchMigration(ask: Ask, calls: Calls): Promise<(() => Promise<Migration | string>) | string> {
  const obstacle = await install(ask);
  if (obstacle) return obstacle;
  const texts: string[] = [];
  const stop = calls.subscribe((event) => {
    const sql = event.kind === "call" && event.call.asked.kind === "sql" && event.call.asked.sql;
    if (sql && REBUILDS.test(sql)) texts.push(sql);
  });
  return async () => {
    stop();
    const migration = await readLog(ask, texts).catch((error: unknown) =>
      codeOf(error) === "42P01" ? "the database was made anew" : messageOf(error),
    );
    await ask(DROP_LOG).catch(() => {});
    return migration;
  };
}
