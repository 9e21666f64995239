/** Finds out when requests have got as far as they can while a call is held. */

import { setTimeout as sleep } from "node:timers/promises";
import type { Call } from "../../../model/call.js";
import type { Progress } from "../../../model/race.js";
import { groupBy } from "../../../util/group.js";
import { leavesRequestUnread, sleepCheck } from "../../../world/asleep.js";
import type { Session } from "../../session.js";
import type { CallWatch } from "../call-watch.js";

const LOOK_MS = 2;

/** A look stands for no more time than this, so that a stall of firedrill's own is not taken for the service's. */
const MOST_PER_LOOK_MS = 5;

/** A login to a store is no call, and the service sleeps through most of it. */
const CONNECTING_MS = 400;

/** How long a store that cannot say whether a call waits for a lock gets to answer it. */
const UNASKED_STORE_MS = 150;

/** What the requests that are not held do when nothing is in their way. */
export interface Usual {
  /** The longest that they go without a call. */
  gapMs: number;
  ms: number;
  calls: number;
}

/** Asks the stores. Gives nothing if one of the calls went to a store that cannot tell. */
async function areAllLockedOut({ world }: Session, calls: Call[]): Promise<boolean | undefined> {
  const answers = [...groupBy(calls, ({ dependency }) => dependency)].map(async ([name, own]) => {
    const waiting = await world
      .instance(name)
      .waitingForLocks?.()
      .catch(() => undefined);
    const waits = ({ asked }: Call): boolean =>
      !!waiting?.some((text) => asked.kind === "sql" && (asked.sql?.includes(text) ?? true));
    return waiting && own.every(waits);
  });
  const all = await Promise.all(answers);
  return all.includes(false) ? false : all.includes(undefined) ? undefined : true;
}

/** `isThrough` says whether they have all been answered. */
export async function awaitStall(watch: CallWatch, isThrough: () => boolean, usual: Usual): Promise<Progress> {
  const { session } = watch;
  const { world, signal } = session;
  const connections = (): number =>
    [...world.instances.values()].reduce((sum, one) => sum + one.usage().connections, 0);
  const isAsleep = sleepCheck(world);
  const [started, madeBefore] = [performance.now(), watch.raw.length];
  let news = { made: madeBefore, connections: connections() };
  let [stillMs, lookedAt] = [0, started];
  while (performance.now() - started < 2000 + 10 * usual.ms && !session.crashed) {
    await sleep(LOOK_MS, undefined, { signal });
    const held = watch.inFlight.filter(({ intervention }) => intervention === "hold");
    const flying = watch.inFlight.filter(({ connection }) => !held.some((call) => call.connection === connection));
    if (isThrough() && flying.length === 0) return "answered";
    const made = watch.raw.length;
    // It tries for a lock of its own, over and over.
    if (made - madeBefore > 3 * usual.calls + 20) return "lock";
    if (made !== news.made) [news, stillMs] = [{ made, connections: connections() }, 0];
    else if (flying.length > 0) {
      const isLockedOut = await areAllLockedOut(session, flying);
      if (isLockedOut) return "lock";
      if (isLockedOut === undefined) stillMs += Math.min(MOST_PER_LOOK_MS, performance.now() - lookedAt);
      if (stillMs > UNASKED_STORE_MS + 3 * usual.ms) return "lock";
    } else if (await isAsleep()) {
      stillMs += Math.min(MOST_PER_LOOK_MS, performance.now() - lookedAt);
      const isConnecting = connections() > news.connections;
      if (stillMs > 20 + 2 * usual.gapMs + (isConnecting ? CONNECTING_MS : 0) && made === watch.raw.length)
        return (await leavesRequestUnread(world)) ? "unread" : "service";
    }
    lookedAt = performance.now();
  }
  return "busy";
}
