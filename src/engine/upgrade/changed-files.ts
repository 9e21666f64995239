/** The branch's changed files, as far as they tell of migrations. Paths are from the project's folder. */

import { realpathSync } from "node:fs";
import { join, relative } from "node:path";
import type { Span } from "../../core/errors.js";
import type { Project } from "../../model/config.js";
import type { Release, UpgradeFindings } from "../../model/upgrade.js";
import { unique } from "../../util/group.js";

/** An edit to one of these may matter though the statements stay the same, as to a tool that keeps checksums. */
export const MIGRATION_FILE = /migrat|alembic|(^|\/)drizzle\/|db\/changelog|\.sql$/i;

/** In a folder of migrations, under a name that begins with its number. */
const NUMBERED = /(^|\/)(migrations?|migrate|drizzle)\/V?\d[^/]*(\/[^/]+)?\.(sql|[cm]?[jt]s|py|rb|php|exs|go)$/;

const MOST_FILES = 500;

/** Enough of a statement's first line to find it by. */
const SOUGHT_LENGTH = 80;

export class ChangedFiles {
  readonly #all: string[];
  readonly #migrations: string[];

  constructor(
    private readonly release: Release,
    private readonly project: Project,
  ) {
    const root = realpathSync(project.root);
    this.#all = release.changed.map((file) => relative(root, join(release.top, file)));
    this.#migrations = this.#all.filter((file) => MIGRATION_FILE.test(file) && !/\.(json|pyc|lock)$/.test(file));
  }

  get newMigrations(): string[] {
    const isNew = (file: string): boolean => !this.release.project.read(file) && !!this.project.read(file);
    return this.#migrations.filter((file) => NUMBERED.test(file) && !file.startsWith("../") && isNew(file));
  }

  /** The first that the release has too, with other contents or none. */
  get editedMigration(): string | undefined {
    const isEdited = (file: string): boolean =>
      this.release.project.read(file)?.equals(this.project.read(file) ?? Buffer.of()) === false;
    return this.#migrations.find((file) => NUMBERED.test(file) && isEdited(file));
  }

  /** Where each statement is written. One that a tool made is put down to the migration, if there is just one. */
  placesOf({ blocks, hazards, failure }: UpgradeFindings): Record<string, Span> {
    const sought = [...[...blocks, ...hazards].map(({ sql }) => sql), failure?.refusal?.call].filter(
      (sql) => sql !== undefined,
    );
    const names = sought.length > 0 ? unique([...this.#migrations, ...this.#all]).slice(0, MOST_FILES) : [];
    const files = names.map((file) => ({ file, text: this.project.read(file)?.toString() ?? "" }));
    const [only, ...others] = this.#migrations;
    const placeOf = (sql: string): Span[] => {
      const [head = ""] = sql
        .trim()
        .slice(0, SOUGHT_LENGTH)
        .split(/[\r\n]/);
      const home = files.find(({ text }) => text.includes(head));
      if (home) return [{ file: home.file, line: home.text.slice(0, home.text.indexOf(head)).split("\n").length }];
      return only && others.length === 0 ? [{ file: only }] : [];
    };
    return Object.fromEntries(sought.flatMap((sql) => placeOf(sql).map((at) => [sql, at])));
  }
}
