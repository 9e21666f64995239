import { processNameOf } from "../../core/workers.js";
import { Queues } from "../../explore/jobs/queues.js";
import type { Config } from "../../model/config.js";

/** What holds in all worlds of a run. They have to agree on which rows are jobs, whenever each worker first polls. */
export interface Known {
  /** By store. */
  queues: Map<string, Queues>;
  /** The places from which no worker took a job, though no fault was on. */
  unserved: Set<string>;
  /** The workers that have not polled, and have not been given the time to. */
  unheard: Set<string>;
}

const knownOf = new WeakMap<Config, Known>();

export function knownIn(config: Config): Known {
  const stores = config.dependencies.filter(({ type }) => ["postgres", "mysql", "redis"].includes(type));
  const known = knownOf.get(config) ?? {
    queues: new Map(stores.map(({ name }) => [name, new Queues()])),
    unserved: new Set(),
    unheard: new Set(stores.length > 0 ? config.service.workers.map(processNameOf) : []),
  };
  knownOf.set(config, known);
  return known;
}
