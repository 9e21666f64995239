/**
 * The jobs that no worker takes within a drill. Such a job does nothing that could be pinned, so it is pinned itself.
 * One of Bull's or BullMQ's is pinned with its name and data, and any other with its name alone.
 */

import { parseJson } from "../../../core/parse-json.js";
import { JOB_WAIT_MS, POP_COMMAND } from "../../../core/workers.js";
import type { DependencyConfig } from "../../../model/config.js";
import { isObject, type Json, type JsonObject, member } from "../../../util/json.js";
import type { Calls } from "../../calls/calls.js";
import type { Held } from "./keys.js";
import { prefixesOf } from "./keys.js";
import type { KeyChange, Mirror } from "./mirror.js";
import { fieldsOf, type KeyRow, rowsOf } from "./rows.js";

/** The lists of Sidekiq, Resque and RQ, those of Laravel, and Celery's usual one. */
const LIST = /(?:^|:)queue:([^:]+)$|(?:^|[_:-])queues:([^:]+)$|^(celery)$/;

/** Laravel's workers pop in a script, which alone is given this key beside the list. */
const RESERVED = /:reserved$/;

/** The keys that have been asked for jobs, in any world of the run. A worker that is slow to start in one still counts. */
const polledOn = new WeakMap<DependencyConfig, Set<string>>();

export interface LeftJob extends KeyRow {
  queue: string;
}

function objectIn(value: Json | undefined): JsonObject {
  const parsed = typeof value === "string" ? parseJson(value) : { json: value };
  return parsed && "json" in parsed && isObject(parsed.json) ? parsed.json : {};
}

function nameIn(job: JsonObject): Json {
  const names = [job.wrapped, job.class, job.displayName, objectIn(job.headers).task, job.name];
  return names.find((name) => typeof name === "string") ?? null;
}

/** The fields of a job of Bull's or BullMQ's that no worker has begun. */
function unbegunIn(held: Held | undefined): JsonObject | undefined {
  const fields = fieldsOf(held);
  const has = (name: string): boolean => member(fields, name) !== undefined;
  return ["data", "opts", "timestamp"].every(has) && !["processedOn", "finishedOn"].some(has) ? fields : undefined;
}

/** Whether a job is left does not depend on when it is read: it goes by its own delay, and by who polls its queue. */
export class LeftJobs {
  readonly #polled: Set<string>;

  constructor(
    config: DependencyConfig,
    calls: Calls,
    private readonly mirror: Mirror,
  ) {
    this.#polled = polledOn.get(config) ?? new Set();
    polledOn.set(config, this.#polled);
    calls.subscribe((event) => {
      const asked = event.kind === "call" ? event.call.asked : undefined;
      if (asked?.kind !== "command") return;
      const keys = POP_COMMAND.test(asked.name) ? asked.args : asked.args.filter((word) => RESERVED.test(word));
      for (const key of keys) this.#polled.add(key.replace(RESERVED, ""));
    });
  }

  in(change: KeyChange): LeftJob[] {
    const { type } = change.after ?? change.before ?? {};
    if (type === "hash") return this.#ofBull(change);
    if (type === "list") return this.#inList(change);
    return type === "zset" && /(^|:)schedule$/.test(change.key) ? this.#ofSidekiq(change) : [];
  }

  #ofBull({ database, key, before, after }: KeyChange): LeftJob[] {
    const has = (name: string): boolean => this.mirror.has({ database, key: name });
    const prefix = prefixesOf(key).findLast((one) => has(`${one}id`));
    const job = before && after ? undefined : unbegunIn(after ?? before);
    // Each run of a job that repeats is queued by the one before.
    if (!prefix || !job || key.startsWith(`${prefix}repeat:`)) return [];
    if (has(`${prefix}stalled-check`)) this.#polled.add(`${prefix}wait`);
    const isServed = ["wait", "marker"].some((end) => this.#polled.has(prefix + end));
    const delayMs = Number(objectIn(job.opts).delay ?? 0);
    const isDelayed = delayMs > JOB_WAIT_MS;
    // One that is gone after its time has been run, not cancelled.
    if (isServed && !(isDelayed && (after || Number(job.timestamp) + delayMs > Date.now()))) return [];
    const row = { name: job.name ?? null, data: job.data ?? null, delayed: isDelayed };
    return [{ queue: prefix.split(":").at(-2) ?? "", kind: after ? "added" : "removed", row, before: {} }];
  }

  #inList(change: KeyChange): LeftJob[] {
    const queue = LIST.exec(change.key)?.slice(1).find(Boolean);
    if (!queue || this.#polled.has(change.key)) return [];
    return rowsOf(change)
      .filter(({ kind }) => kind === "added")
      .map((one) => ({ ...one, queue, row: { name: nameIn(objectIn(one.row.member)), delayed: false } }));
  }

  /** Its times are in seconds, but for `created_at` since Sidekiq 8. */
  #ofSidekiq(change: KeyChange): LeftJob[] {
    return rowsOf(change).flatMap((one) => {
      const job = objectIn(one.row.member);
      const created = Number(job.created_at);
      const delayMs = Number(one.row.score) * 1000 - (created > 1e12 ? created : created * 1000);
      const isLeft = one.kind === "added" && delayMs > JOB_WAIT_MS;
      return isLeft ? [{ ...one, queue: String(job.queue), row: { name: nameIn(job), delayed: true } }] : [];
    });
  }
}
