import { setMaxListeners } from "node:events";
import type { Result } from "../../model/history.js";
import type { Exploration } from "../../model/task.js";
import { describeDuration } from "../../util/duration.js";
import type { Limiter } from "../../util/limiter.js";
import type { Stage } from "../../world/stage.js";
import { learnHabits } from "../effects/habits.js";
import { NO_HABITS } from "../effects/pace.js";
import type { SessionContext } from "../session.js";
import { Explorer, type Venue } from "./explorer.js";
import { inShieldedWorld } from "./fresh-world.js";

export interface Host extends Pick<Venue, "jobs" | "onProgress"> {
  stage: Stage;
  shared: SessionContext;
  /** For a world that will be at work, and for one that will mostly wait. */
  limit: Limiter;
  limitIdle: Limiter;
}

/** Explores until all is done, time is up or something goes wrong. Whatever is known by then is in the results. */
export async function explore(exploration: Exploration, host: Host): Promise<{ results: Result[]; error?: unknown }> {
  const { maxMs } = exploration;
  const ending = new AbortController();
  const signal = AbortSignal.any([host.shared.signal, ending.signal]);
  setMaxListeners(0, signal);
  let error: unknown;
  const onError = (thrown: unknown): void => {
    if (!ending.signal.aborted) error = thrown;
    ending.abort();
  };
  const timer = maxMs === undefined ? undefined : setTimeout(() => ending.abort(), maxMs);

  const shared = { ...host.shared, signal };
  let habits = NO_HABITS;
  // Once one world has failed the others end too, and none may outlive the stage.
  const lent = new Set<Promise<unknown>>();
  const inFreshWorld: Venue["inFreshWorld"] = (use, isIdle) => {
    const loan = (isIdle ? host.limitIdle : host.limit)(async (onIdle) =>
      inShieldedWorld(host.stage, shared, habits, (session) => use(session, onIdle)),
    );
    const over = loan.catch(onError).finally(() => lent.delete(over));
    lent.add(over);
    return loan;
  };
  host.onProgress({ kind: "phase", text: "Listening for background work" });
  habits = await inFreshWorld((session) => learnHabits(session, () => false)).catch(() => NO_HABITS);
  const explorer = new Explorer(exploration, { ...host, config: shared.project.config, habits, inFreshWorld }, onError);
  await explorer.run();
  await Promise.all(lent);
  clearTimeout(timer);
  const whyCutShort = error ? "an error ended the run" : `the cap of ${describeDuration(maxMs ?? 0)} was reached`;
  return { results: explorer.results(whyCutShort), error };
}
