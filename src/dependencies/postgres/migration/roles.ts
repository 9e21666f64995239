import type { Ask } from "../own-connection.js";

export async function noteRoles(ask: Ask): Promise<() => Promise<void>> {
  const known = (await ask<{ oid: number }>("SELECT oid FROM pg_roles")).map(({ oid }) => oid);
  return async () => {
    const renamings = await ask<{ sql: string }>(`
      SELECT format('ALTER ROLE %I RENAME TO %I;', rolname, 'spent_' || oid) AS sql FROM pg_roles WHERE oid NOT IN (${known})`);
    for (const { sql } of renamings) await ask(sql);
  };
}
