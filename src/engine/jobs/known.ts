import { Queues } from "../../explore/jobs/queues.js";
import type { Config } from "../../model/config.js";

/** What holds in all worlds of a run. They have to agree on which rows are jobs, whenever each worker first polls. */
export interface Known {
  /** By store. */
  queues: Map<string, Queues>;
  /** The places from which no worker took a job, though no fault was on. */
  unserved: Set<string>;
  /** The workers that have been seen to poll, by name. */
  polling: Set<string>;
  /** Those of them whose first poll came after the wait for it. */
  late: Set<string>;
  /** The workers that have made a job's call, or what may be one, once they were up. */
  working: Set<string>;
  /** Whether all have been given the time to poll. */
  wereAwaited: boolean;
}

const knownOf = new WeakMap<Config, Known>();

export function knownIn(config: Config): Known {
  const stores = config.dependencies.filter(({ type }) => ["postgres", "mysql", "redis"].includes(type));
  const known = knownOf.get(config) ?? {
    queues: new Map(stores.map(({ name }) => [name, new Queues()])),
    unserved: new Set(),
    polling: new Set(),
    late: new Set(),
    working: new Set(),
    wereAwaited: stores.length === 0,
  };
  knownOf.set(config, known);
  return known;
}
