import { readdirSync, realpathSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { findProgram, isExecutable } from "../../../process/programs.js";

export interface Installation {
  /** The folder that holds `postgres` and `initdb`. */
  bin: string;
  /** Changes when the server is upgraded. */
  build: string;
}

/** Where packagers keep a server off the PATH: a parent folder, and the name of each version's folder in it. */
const SHELVES: [parent: string, version: RegExp][] = [
  ["/usr/lib/postgresql", /^\d+$/],
  ["/usr", /^pgsql-\d+$/],
  ["/opt/homebrew/opt", /^postgresql@\d+$/],
  ["/usr/local/opt", /^postgresql@\d+$/],
  ["/Applications/Postgres.app/Contents/Versions", /^\d+$/],
];

function newestFirst([parent, version]: (typeof SHELVES)[number]): string[] {
  try {
    const names = readdirSync(parent).filter((name) => version.test(name));
    const numberIn = (name: string): number => Number(name.replace(/\D/g, ""));
    return names.sort((a, b) => numberIn(b) - numberIn(a)).map((name) => join(parent, name, "bin"));
  } catch {
    return [];
  }
}

/** The server on the PATH, or else the newest that a package has installed. Client packages have no `postgres`. */
export function findInstallation(env: NodeJS.ProcessEnv): Installation | undefined {
  const shelved = SHELVES.flatMap(newestFirst);
  // A version manager's shim has no `initdb` beside it once its link is followed.
  for (const found of [findProgram(["postgres"], env), findProgram(["postgres"], {}, shelved)]) {
    if (!found) continue;
    const bin = dirname(realpathSync(found));
    if (!isExecutable(join(bin, "initdb"))) continue;
    const { size, mtimeMs } = statSync(found);
    return { bin, build: `${bin} ${size} ${mtimeMs}` };
  }
  return undefined;
}
