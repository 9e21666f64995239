/** That each harmful change of the catch-rate benchmark does harm, shown without firedrill. */
import { findChanges } from "./catch-rate/changes.js";
import { Postgres } from "./catch-rate/rig/postgres.js";
import { showHarm } from "./catch-rate/show-harm.js";

export async function run(only: string[]): Promise<void> {
  await using postgres = await Postgres.start();
  for (const change of findChanges(only).filter(({ kind }) => kind !== "honest")) {
    try {
      console.log(`${change.id}: ${await showHarm(change, postgres)}`);
    } catch (error) {
      console.error(`NOT SHOWN ${change.id}:`, error);
      process.exitCode = 1;
    }
  }
}
