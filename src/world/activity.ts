import { lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { World } from "./world.js";

/** The work that can be seen from outside a service: files under `tmp`, and runs of `command` dependencies. */
export interface Activity {
  wrote: string[];
  ran: string[];
}

export function isAnyWork({ wrote, ran }: Activity): boolean {
  return wrote.length + ran.length > 0;
}

/** A service may well log each request, a probe included. */
const LOG_FILE = /(^|\/)logs?\/|\.log(\.\d+)?$|(^|\/)(access|error)_log$/;

/** By name, a stamp that changes when the file does. */
function filesOf(folder: string): Map<string, string> {
  const files = new Map<string, string>();
  try {
    for (const name of readdirSync(folder, { recursive: true, encoding: "utf8" })) {
      const stats = lstatSync(join(folder, name), { throwIfNoEntry: false });
      if (stats?.isFile() && !LOG_FILE.test(name)) files.set(name, `${stats.size} ${stats.mtimeMs}`);
    }
  } catch {
    // A folder went away while it was being listed.
  }
  return files;
}

/** Starts watching. The returned function tells what has happened since. */
export function watchActivity(world: World, commands: string[]): () => Activity {
  const runsOf = (name: string): number => world.instance(name).usage().connections;
  const files = filesOf(world.tmp);
  const runs = commands.map(runsOf);
  return () => ({
    wrote: [...filesOf(world.tmp)].filter(([name, stamp]) => files.get(name) !== stamp).map(([name]) => name),
    ran: commands.filter((name, index) => runsOf(name) !== runs[index]),
  });
}
