import { setMaxListeners } from "node:events";
import type { Habits } from "../../model/effect.js";
import type { Result } from "../../model/history.js";
import type { Exploration } from "../../model/task.js";
import { describeDuration } from "../../util/duration.js";
import { learnHabits } from "../effects/habits.js";
import { NO_HABITS } from "../effects/pace.js";
import type { Session } from "../session.js";
import { Explorer, type Venue } from "./explorer.js";

export interface Host extends Pick<Venue, "config" | "jobs" | "onProgress"> {
  signal: AbortSignal;
  /** Like `Venue.inFreshWorld`. All that the session does ends with `signal`. */
  lend<T>(
    use: (session: Session, onIdle: () => void) => Promise<T>,
    terms: { signal: AbortSignal; habits: Habits; isIdle?: boolean },
  ): Promise<T>;
}

/** Explores until all is done, time is up or something goes wrong. Whatever is known by then is in the results. */
export async function explore(exploration: Exploration, host: Host): Promise<{ results: Result[]; error?: unknown }> {
  const { maxMs } = exploration;
  const ending = new AbortController();
  const signal = AbortSignal.any([host.signal, ending.signal]);
  setMaxListeners(0, signal);
  let error: unknown;
  const onError = (thrown: unknown): void => {
    if (!ending.signal.aborted) error = thrown;
    ending.abort();
  };
  const timer = maxMs === undefined ? undefined : setTimeout(() => ending.abort(), maxMs);

  // A world that is asked for after another has failed is over at once, but none may outlive the stage.
  const lent = new Set<Promise<unknown>>();
  const lend: Host["lend"] = (use, terms) => {
    const loan = host.lend(use, terms);
    const over = loan.catch(onError).finally(() => lent.delete(over));
    lent.add(over);
    return loan;
  };
  host.onProgress({ kind: "phase", text: "Listening for background work" });
  const listening = host.lend((session) => learnHabits(session, () => false), { signal, habits: NO_HABITS });
  const habits = (await listening.catch(onError)) ?? NO_HABITS;
  const inFreshWorld: Venue["inFreshWorld"] = (use, isIdle) => lend(use, { signal, habits, isIdle });
  const explorer = new Explorer(exploration, { ...host, habits, inFreshWorld }, onError);
  await explorer.run();
  await Promise.all(lent);
  clearTimeout(timer);
  const whyCutShort = error ? "an error ended the run" : `the cap of ${describeDuration(maxMs ?? 0)} was reached`;
  return { results: explorer.results(whyCutShort), error };
}
