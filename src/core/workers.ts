/** How the call log names a worker, and the names by which the usual job queues are known in a store. */

const PREFIX = "worker ";

export function processNameOf(worker: { name: string }): string {
  return PREFIX + worker.name;
}

/** The name of the worker, if that is what the `process` of a call is. */
export function workerBehind(process: string): string | undefined {
  return process.startsWith(PREFIX) ? process.slice(PREFIX.length) : undefined;
}

/** How long the jobs of one request are waited for, with their polls and the pauses between their attempts. */
export const JOB_WAIT_MS = 10_000;

/** The commands of Redis that take an item out of a list or a sorted set. */
export const POP_COMMAND = /^B?([LR]POP|RPOPLPUSH|LMOVE|ZPOP(MIN|MAX)|[LZ]MPOP)$/;

const LIBRARY_KEYS = [
  // Those that keep all under a name of their own, which may stand behind a namespace.
  /(^|:)\{?(bull(mq)?|bq|sidekiq|resque|rq|arq|saq|asynq|dramatiq|huey|horizon|celery|redbeat|_kombu|hangfire)\}?[:.-]/,
  /^(celery(ev)?(\W|$)|unacked(_index|_mutex)?$)/,
  // Sidekiq's, and Laravel's behind the name of its application.
  /^(queue:|stat:(processed|failed)|(queues|retry|schedule|dead|processes)$)|(^|[_:-])queues:/,
];

/** Whether a key of Redis is a queue library's, by its name alone. */
export function isLibraryKey(key: string): boolean {
  return LIBRARY_KEYS.some((pattern) => pattern.test(key));
}

const LIBRARY_TABLES =
  /\b(pg_?boss|graphile_worker|bullmq)"?\.|\b(oban_(jobs|peers)|(solid_queue|good_job|procrastinate|pgqueuer)\w*|river_(job|leader|queue|client)\w*|que_(jobs|lockers)|delayed_jobs)\b/i;

/** Whether a table's name, or a statement, names a table of a queue library's. */
export function namesLibraryTable(text: string): boolean {
  return LIBRARY_TABLES.test(text);
}
