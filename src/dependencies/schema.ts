/** What a database offers to the rehearsal of a deploy. */
import type { Migration, SchemaPart } from "../model/migration.js";

export interface Schema {
  describe(): Promise<SchemaPart[]>;
  /**
   * On a server whose worlds share their roles. The returned function gives other names to those that have been made
   * since, so that a second migration can make them too.
   */
  noteRoles?(): Promise<() => Promise<void>>;
  /**
   * Has the server note what is done to the tables that it has now, and leaves them fit only to be thrown away. The
   * returned function reads those notes. Where there are none, either gives the reason: `the database was made anew`.
   */
  watch?(): Promise<(() => Promise<Migration | string>) | string>;
}
