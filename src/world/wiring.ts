import { randomUUID } from "node:crypto";
import { renderText, type Scope } from "../core/template.js";
import type { Endpoint, Instance } from "../dependencies/dependency.js";
import type { Config, WorkerConfig } from "../model/config.js";
import { mapValues } from "../util/objects.js";
import type { StandIns } from "./isolation/survey.js";
import { fieldValues, scopeOf, type Values } from "./names.js";

export type Endpoints = ReadonlyMap<string, Endpoint>;

/**
 * A way of its own to each instance, for the named process. Each worker has its own, and the commands of `setup`,
 * `before` and `run` share another. They are under the same faults, but their calls never pass for the service's.
 */
export async function addEndpoints(instances: ReadonlyMap<string, Instance>, processName: string): Promise<Endpoints> {
  const opening = [...instances].map(async ([name, one]) => [name, await one.addEndpoint(processName)] as const);
  return new Map(await Promise.all(opening));
}

/** `service.env` for one start. Every process gets the same from it, but for the ports of its own endpoints. */
export class Wiring {
  /** One for each `${{ uuid }}`, in the order in which they are written. */
  readonly #uuids: string[] = [];

  /** `overrides` replace variables of the config. */
  constructor(
    private readonly config: Config,
    private readonly values: Values,
    private readonly overrides: Record<string, string>,
  ) {}

  /** A `worker` gets its own variables too, and not the service's `PORT`. */
  through(endpoints: Endpoints, worker?: WorkerConfig): StandIns {
    const { env, at } = this.config.service;
    const values = { ...this.values, ...fieldValues(endpoints) };
    const others = scopeOf(values, process.env, at);
    let count = 0;
    const scope: Scope = (name) => (name === "uuid" ? this.#uuid(count++) : others(name));
    const own = mapValues(env, (text) => renderText(text, scope));
    const { PORT = String(this.values.port), ...shared } = { ...own, ...this.overrides };
    const added = worker && mapValues(worker.env, (text) => renderText(text, scopeOf(values, process.env, worker.at)));
    return {
      fieldsOf: ({ name }) => endpoints.get(name)?.fields,
      named: added ? { ...shared, ...added } : { PORT, ...shared },
    };
  }

  #uuid(index: number): string {
    this.#uuids[index] ??= randomUUID();
    return this.#uuids[index];
  }
}
