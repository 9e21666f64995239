import { realpathSync } from "node:fs";
import { join, relative } from "node:path";
import type { Span } from "../../core/errors.js";
import type { Project } from "../../model/config.js";
import type { Release, UpgradeFindings } from "../../model/upgrade.js";
import { MIGRATION_FILE } from "./has-migration.js";

const MOST_FILES = 500;

/** Enough of a statement's first line to find it by. */
const SOUGHT_LENGTH = 80;

/** Where the changed files have each statement. One that a tool wrote is put down to the migration, if there is just one. */
export function placesOf(found: UpgradeFindings, release: Release, { root, read }: Project): Record<string, Span> {
  const changed = release.changed.map((file) => relative(realpathSync(root), join(release.top, file)));
  const statements = [...found.blocks, ...found.hazards].map(({ sql }) => sql).concat(found.failure?.refusal?.call);
  const migrations = changed.filter((file) => MIGRATION_FILE.test(file) && !/\.(json|pyc|lock)$/.test(file));
  const sought = statements.filter((sql) => sql !== undefined);
  const files = (sought.length > 0 ? [...new Set([...migrations, ...changed])].slice(0, MOST_FILES) : []).map(
    (file) => ({
      file,
      text: read(file)?.toString() ?? "",
    }),
  );
  const placeOf = (sql: string): Span | undefined => {
    const [head = ""] = sql
      .trim()
      .slice(0, SOUGHT_LENGTH)
      .split(/[\r\n]/);
    const home = files.find(({ text }) => text.includes(head));
    if (home) return { file: home.file, line: home.text.slice(0, home.text.indexOf(head)).split("\n").length };
    return migrations.length === 1 && migrations[0] ? { file: migrations[0] } : undefined;
  };
  return Object.fromEntries(sought.flatMap((sql) => [placeOf(sql) ?? []].flat().map((at) => [sql, at])));
}
