/** Until a worker has polled, it is not known where its jobs are, and none can be waited for. */
import type { Config } from "../../model/config.js";
import type { Trace } from "../../model/history.js";
import type { World } from "../../world/world.js";
import { until } from "../wait/until.js";
import { knownIn } from "./known.js";

/** A little more than workers usually take, and what one gets that is at a store and may still be loading. */
const FIRST_POLL_MS = { usual: 2300, connected: 10_000 };

/** Once in a run, since a worker whose queue is of no known kind is never seen to poll. */
export async function awaitFirstPolls(world: World, config: Config, signal: AbortSignal): Promise<void> {
  const known = knownIn(config);
  if (known.wereAwaited || Object.keys(world.faults).length > 0) return;
  const started = performance.now();
  const isAwaited = (): boolean =>
    world.workers.all.some(({ spec, endpoints, exit }) => {
      const isAtStore = [...known.queues.keys()].some((store) => endpoints.get(store)?.usage().connections);
      const hasTime = isAtStore || performance.now() - started < FIRST_POLL_MS.usual;
      return !exit && hasTime && !known.polling.has(spec.worker?.name ?? "");
    });
  const limitMs = Math.min(FIRST_POLL_MS.connected, config.service.startTimeout);
  await until(() => known.wereAwaited || !isAwaited(), limitMs, signal);
  known.wereAwaited = true;
}

/** What the run has heard of each worker so far. */
export function heardOfWorkers(config: Config): Trace["heardOfWorkers"] {
  const { late, polling, working } = knownIn(config);
  return config.service.workers.map(({ name }) => ({
    name,
    heard: late.has(name) ? "late" : polling.has(name) || working.has(name) ? "yes" : "never",
  }));
}
