/** The tasks of a world in their order, and what happens between one and the next. */
import type { Result } from "../../model/history.js";
import type { Task } from "../../model/task.js";
import type { Session } from "../session.js";
import { isFit } from "../wait/baseline.js";
import { restartHealthy } from "./boot.js";

/** How long a service gets, after its last answer, to show that the request has killed it. */
const AFTERSHOCK_MS = 40;

/** Whether the task may have left the service other than healthy. */
function disturbs(result: Result): boolean {
  return (
    result.kind !== "scenario" ||
    !!result.crash ||
    result.events.some(({ kind }) => kind === "fault" || kind === "restart")
  );
}

/**
 * Readies the service for the next task. If it dies meanwhile, or just after the last, that is this task's doing, and
 * `amend` is given the result with that crash in it.
 */
async function afterTask(
  session: Session,
  result: Result,
  isLast: boolean,
  amend: (result: Result) => void,
): Promise<void> {
  if (disturbs(result)) await session.effects?.pause();
  const isStuck = result.kind === "outage" && result.workers?.some(({ fate }) => fate === "stuck");
  const fit = isLast || !disturbs(result) || (!isStuck && (await isFit(session)));
  if (isLast && result.kind === "scenario") await session.awaitExit(AFTERSHOCK_MS);
  if (result.kind !== "skipped" && !result.crash) amend({ ...result, ...(await session.postMortem(result.task.at)) });
  if (!isLast && (!fit || session.crashed)) await restartHealthy(session);
}

/** `keep` is given each result, and again if a crash is put down to that task afterwards. */
export async function runInOrder<Kind extends Task>(
  session: Session,
  tasks: Kind[],
  run: (task: Kind, isLast: boolean) => Promise<Result>,
  keep: (result: Result) => void,
): Promise<void> {
  for (const task of tasks) {
    const isLast = task === tasks.at(-1);
    await session.begin();
    const result = await run(task, isLast);
    keep(result);
    await afterTask(session, result, isLast, keep);
  }
}
