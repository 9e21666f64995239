/** The safe way to make each change. The server has decided that it blocks, and the statement's words only pick the advice. */
import type { Block } from "../model/upgrade.js";

const OWN_TRANSACTION = "in a later transaction";

const BY_STATEMENT: [RegExp, string][] = [
  [/^(vacuum|cluster)\b/i, "Leave this out of migrations. `pg_repack` does it without the lock."],
  [/^reindex\b/i, "Use `REINDEX … CONCURRENTLY`, outside a transaction."],
  [
    /^refresh\b/i,
    "Give the view a unique index and use `REFRESH MATERIALIZED VIEW CONCURRENTLY`, outside the migration.",
  ],
  [
    /^create\s+(unique\s+)?index\b/i,
    "Use `CREATE INDEX CONCURRENTLY`, in a migration of its own that runs outside a transaction.",
  ],
  [
    /\balter\s+(column\s+)?\S+\s+(set\s+data\s+)?type\b/i,
    "Add a column of the new type, write to both, copy the old values over in batches, and drop the old column in a later merge.",
  ],
  [
    /\bset\s+not\s+null\b/i,
    `Add \`CHECK (column IS NOT NULL) NOT VALID\`, and \`VALIDATE CONSTRAINT\` ${OWN_TRANSACTION}. \`SET NOT NULL\` then needs no scan.`,
  ],
];

const BY_WORK = {
  rewrites:
    "Add a column with no default or a constant one, then `SET DEFAULT`, and fill the old rows in batches. For any other change, build a new table and move over to it.",
  indexes:
    "Build a unique index with `CREATE UNIQUE INDEX CONCURRENTLY`, outside a transaction, and then `ADD CONSTRAINT … USING INDEX`.",
  scans: `Add the constraint \`NOT VALID\`, and \`VALIDATE CONSTRAINT\` ${OWN_TRANSACTION}.`,
};

export function adviceOn({ sql = "", work }: Block): string {
  if (!work) return "Begin the migration with `SET lock_timeout = '5s'`, and try it again if it times out.";
  const own = BY_STATEMENT.find(([pattern]) => pattern.test(sql))?.[1];
  const isConstraint = /^alter\b/i.test(sql) && !/\bvalidate\s+constraint\b/i.test(sql);
  if (own) return own;
  if (work.kind !== "scans" || isConstraint) return BY_WORK[work.kind];
  return `Commit the statement that takes the lock, and do this ${OWN_TRANSACTION}. Some tools run all pending migrations in one, unless told not to.`;
}
