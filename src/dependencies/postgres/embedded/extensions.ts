import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { gunzipSync } from "node:zlib";
import { PGlite } from "@electric-sql/pglite";

const BLOCK = 512;

/** The regular files of a tar archive whose names are short. */
function* filesIn(tar: Buffer): Generator<[name: string, content: Buffer]> {
  for (let at = 0; tar[at]; ) {
    const name = tar.toString("utf8", at, tar.indexOf(0, at));
    const size = Number.parseInt(tar.toString("latin1", at + 124, at + 136), 8);
    if (!name.endsWith("/")) yield [name, tar.subarray(at + BLOCK, at + BLOCK + size)];
    at += BLOCK + Math.ceil(size / BLOCK) * BLOCK;
  }
}

/**
 * Offers every extension that comes with PGlite to `CREATE EXTENSION`. Its own `extensions` option would compile each
 * one at start-up, which nearly doubles that; a file that is merely there is compiled when it is first used.
 */
export function offerExtensions(database: PGlite): void {
  const folder = dirname(createRequire(import.meta.url).resolve("@electric-sql/pglite"));
  for (const archive of readdirSync(folder).filter((name) => name.endsWith(".tar.gz"))) {
    for (const [name, content] of filesIn(gunzipSync(readFileSync(join(folder, archive))))) {
      database.copyToFS(`${PGlite.paths.PG_ROOT}/${name}`, content);
    }
  }
}
