/** The keys under `service.workers`. */

import * as z from "zod";
import type { WorkerConfig } from "../../model/config.js";
import { compareKeys, tightenKeys } from "../../policy/policy.js";
import { type Key, type Keys, key, readKeys, shapeOf } from "../../schema/key.js";
import { spanOf, within } from "../../schema/place.js";
import { mapping, orEmpty } from "../../schema/values.js";
import { namesake } from "../../util/group.js";
import { envKey, startKey } from "./commands.js";

const WORKER_KEYS: Keys<Omit<WorkerConfig, "at" | "name">, WorkerConfig> = {
  start: startKey("A shell command, run in this file's folder with no `PORT`. It must stay in the foreground."),
  env: envKey("Variables, added to the service's."),
};

const workerSchema = mapping(shapeOf(WORKER_KEYS));

const workerName = z.string().regex(/^\w[\w-]*$/, "must be made of letters, digits, - and _");

/** What the branch has made of one of the base's workers. A new name alone changes nothing. */
export function successorOf(base: WorkerConfig, was: WorkerConfig[], now: WorkerConfig[]): WorkerConfig | undefined {
  return namesake(base, now) ?? now.find((other) => !namesake(other, was) && other.start === base.start);
}

export const WORKERS_KEY: Key<WorkerConfig[]> = key({
  schema: orEmpty(z.record(workerName, workerSchema), {}).describe(
    "Processes that run beside the service and take no requests, by name: `{ start, env }`.",
  ),
  read: (raw, place) =>
    Object.entries(raw).map(([name, entry]) => ({
      name,
      at: spanOf(within(place, name, "start")),
      ...readKeys(WORKER_KEYS, entry, within(place, name)),
    })),
  policy: {
    compare: (was, now, { context, name }) =>
      was.flatMap((base) => {
        const branch = successorOf(base, was, now);
        if (!branch) return [{ what: `${name}.${base.name} was removed` }];
        return compareKeys(WORKER_KEYS, { base, branch, context, prefix: `${name}.${base.name}.` });
      }),
    // One that was removed stays so, since its code may be gone. The base's drills show what went with it.
    tighten: (was, now, { context }) =>
      now.map((branch) => {
        const base = was.find((one) => successorOf(one, was, now) === branch);
        return base ? tightenKeys(WORKER_KEYS, { base, branch, context }) : branch;
      }),
  },
});
