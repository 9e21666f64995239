/** A job that is popped from a list leaves no trace in its queue, so its end has to be told from its worker. */
import { blocks } from "../../explore/jobs/queues.js";
import type { Call } from "../../model/call.js";
import type { ServiceProcess } from "../../world/service-process.js";

/** What Celery logs of a task at the level `info`, and the key that it writes for one with a result. */
const CELERY = {
  began: /\bTask \S+\[[\w-]+\] received|Received task: /,
  ended: /\bTask \S+\[[\w-]+\] (succeeded|raised|retry|ignored|rejected|INTERNAL ERROR)|Discarding revoked task/,
  keys: /^(unacked(_index|_mutex)?|_kombu\.)/,
  result: /^celery-task-meta-/,
};

/** The jobs that were taken since the worker last had none. */
interface Open {
  queue: string;
  since: number;
  count: number;
  /** Whether all its threads have asked for another, since the last was taken. */
  isBack: boolean;
  hasWorked: boolean;
  results: number;
}

/** Those of one worker. */
export class PoppedJobs {
  /** Its pops that wait for a job now, and the most that ever did: one for each of its threads. */
  readonly #waiting = new Set<Call>();
  #threads = 0;
  /** Celery asks for the next job at once, and hands this one to a child. */
  #isCelery = false;
  #open: Open | undefined;

  constructor(private readonly worker: ServiceProcess | undefined) {}

  /** The queue of a job that is still under way. */
  get busyWith(): string | undefined {
    const open = this.#open;
    if (open?.isBack && (!this.#isCelery || this.#hasCeleryEnded(open))) this.#open = undefined;
    return this.#open?.queue;
  }

  /** Is told of each call as it begins. `isPop` if it asks for a job. */
  began(call: Call, isPop: boolean): void {
    const [key = ""] = call.asked.kind === "command" ? call.asked.args : [];
    this.#isCelery ||= CELERY.keys.test(key);
    if (this.#open && CELERY.result.test(key) && call.asked.kind === "command" && /^P?SET/.test(call.asked.name))
      this.#open.results++;
    if (!isPop) return;
    if (blocks(call.asked)) this.#threads = Math.max(this.#threads, this.#waiting.add(call).size);
    if (this.#open && this.#waiting.size >= this.#threads) this.#open.isBack = true;
  }

  /** `queue` is set if the call took a job from that. */
  ended(call: Call, { queue, isWork }: { queue?: string; isWork: boolean }): void {
    this.#waiting.delete(call);
    if (this.#open && isWork) this.#open.hasWorked = true;
    if (queue === undefined) return;
    const { since = performance.now(), results = 0, count = 0 } = (this.busyWith && this.#open) || {};
    this.#open = { queue, since, results, count: count + 1, isBack: false, hasWorked: false };
  }

  forget(): void {
    this.#open = undefined;
  }

  /** With neither a log nor a result to go by, a task has to have made some call. */
  #hasCeleryEnded({ since, count, results, hasWorked }: Open): boolean {
    const lines = this.worker?.log.since(since).map(({ text }) => text) ?? [];
    if (lines.some((text) => CELERY.began.test(text)))
      return lines.filter((text) => CELERY.ended.test(text)).length >= count;
    return results >= count || hasWorked;
  }
}
