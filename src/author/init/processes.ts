/** Tells from its name and its command what a process of a Procfile or a Compose file is for. */
import type { WorkerClue } from "./clues.js";

const WORKER =
  /worker|consumer|sidekiq|resque|celery|dramatiq|huey|horizon|qcluster|good_job|(\b|_)(jobs?|queues?|rq|arq|mailer)(\b|_)/i;
const SCHEDULER = /(\b|_)(clock(work)?|(celery)?beat|cron|schedul\w+)(\b|_)/i;

/** It ends by itself, or is a tool beside the service. */
const NO_WORKER =
  /(\b|_)(migrat\w+|seeds?|setup|init|prestart|release|console|shell|bash|tests?|e2e|lint|docs|flower|assets|css|js|webpack(er)?|vite|tailwind|frontend)(\b|_)/i;

export function isMigration(command: string): boolean {
  return /^[^&;]*(migrat|upgrade head|db upgrade)[^&;]*$/.test(command);
}

/** Nothing for a process that is plainly no worker. */
export function workerFor(name: string, command: string, from: string): WorkerClue[] {
  if ((NO_WORKER.test(name) && !WORKER.test(name)) || isMigration(command)) return [];
  const worker = { name: name.replace(/[^\w-]/g, "-").replace(/^(?![A-Za-z_])/, "_"), value: command, from };
  if (SCHEDULER.test(name) || /\bcelery\b.* beat\b/.test(command))
    return [{ ...worker, isLeftOut: true, doubt: "it runs by the clock, and not for a request" }];
  if (WORKER.test(`${name} ${command}`)) return [worker];
  return [{ ...worker, isLeftOut: true, doubt: "nothing shows that it keeps running and needs no port" }];
}
