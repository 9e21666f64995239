/** Shows without firedrill that a change does harm: its `Harm` holds on the released code, and fails on the changed. */
import { AssertionError } from "node:assert";
import { dirname, join } from "node:path";
import { type Change, checkOut } from "./changes.js";
import type { Postgres } from "./rig/postgres.js";
import { type Harm, Rig } from "./rig/rig.js";

/** The assertion that failed, if any. Anything else that goes wrong shows nothing, and is thrown. */
async function attempt(
  harm: Harm,
  { service }: Change,
  postgres: Postgres,
  patch?: string,
): Promise<string | undefined> {
  using versions = checkOut(service, patch);
  await using rig = await Rig.open(service, versions, postgres);
  try {
    await harm(rig);
    return undefined;
  } catch (error) {
    if (error instanceof AssertionError) return error.message.split("\n")[0];
    throw error;
  }
}

/** Gives the harm in words. */
export async function showHarm(change: Change, postgres: Postgres): Promise<string> {
  const { harms }: { harms: Record<string, Harm> } = await import(
    join(import.meta.dirname, "changes", dirname(change.id), "harms.ts")
  );
  const harm = harms[change.name];
  if (!harm) throw new Error(`${change.id} has no entry in the harms.ts beside it.`);
  const before = await attempt(harm, change, postgres);
  if (before !== undefined) throw new Error(`${change.id}: the released code fails too: ${before}`);
  const after = await attempt(harm, change, postgres, change.patch);
  if (after === undefined) throw new Error(`${change.id} did no harm.`);
  return after;
}
