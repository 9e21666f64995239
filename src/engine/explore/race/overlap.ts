/** Holds one request before a call, sends others meanwhile, and lets it go. */
import { setTimeout as sleep } from "node:timers/promises";
import { timeoutOf } from "../../../criteria/answers.js";
import type { Config } from "../../../model/config.js";
import type { RequestStep } from "../../../model/drill.js";
import type { CallName } from "../../../model/explore.js";
import type { ExchangeEvent } from "../../../model/history.js";
import type { Progress } from "../../../model/race.js";
import { until } from "../../wait/until.js";
import type { CallWatch } from "../call-watch.js";
import { awaitQuiet, LATE_CALL_MS } from "../send.js";
import { trapCall } from "../traps.js";
import { awaitStall, type Usual } from "./stall.js";

/** The time that a request gets on top of its usual limit: for the hold, and for a store to notice a deadlock. */
const HOLD_ALLOWANCE_MS = 4000;

type Sending = () => Promise<ExchangeEvent>;

export interface Schedule {
  hold: CallName;
  /** The first is held. */
  sends: [Sending, ...Sending[]];
  usual: Usual;
  lingerMs: number;
  /** The hold lasts at least this long. */
  leastMs?: number;
}

export interface Overlap {
  exchanges: ExchangeEvent[];
  heldFrom: number;
  heldUntil: number;
  progress: Progress;
  /** Whether the service gave the held call up before it was let go. */
  wasGivenUp: boolean;
}

/** The request, with the time that being held may cost it. */
export function allowingForHold(step: RequestStep, config: Config): RequestStep {
  return { ...step, timeout: timeoutOf(step, config) + HOLD_ALLOWANCE_MS };
}

/** Starts the requests, and counts their answers as they come. */
export function launch(sends: Sending[]): { all: Promise<ExchangeEvent[]>; readonly answered: number } {
  let answered = 0;
  const all = Promise.all(sends.map((send) => send().finally(() => answered++)));
  // It is awaited only once the hold has ended.
  all.catch(() => {});
  return {
    all,
    get answered() {
      return answered;
    },
  };
}

/** Gives nothing if the first request made no such call, and then the others are not sent. */
export async function overlap(watch: CallWatch, schedule: Schedule): Promise<Overlap | undefined> {
  const { hold, sends, usual, lingerMs, leastMs = 0 } = schedule;
  const { session } = watch;
  const { signal } = session;
  watch.nextSend();
  const trap = trapCall(watch, { ...hold, way: "hold" });
  const first = launch(sends.slice(0, 1));
  const [others, rest] = await (async () => {
    const missed = first.all.then(() => sleep(lingerMs + LATE_CALL_MS, undefined, { signal }));
    const call = await Promise.race([trap.caught, missed]);
    missed.catch(() => {});
    if (!call) return [];
    const wasAwaited = first.answered === 0;
    // What it does side by side with that call comes first, so that the order is the same each time.
    await until(() => watch.inFlight.every(({ connection }) => connection === call.connection), LATE_CALL_MS, signal);
    const heldFrom = performance.now();
    const sent = launch(sends.slice(1));
    const progress = await awaitStall(watch, () => sent.answered === sends.length - 1, usual);
    await sleep(Math.max(0, heldFrom + leastMs - performance.now()), undefined, { signal });
    const wasGivenUp = wasAwaited && !!call.connection.isClosed;
    return [sent, { heldFrom, heldUntil: performance.now(), progress, wasGivenUp }] as const;
  })().finally(() => trap.release());
  const exchanges = [...(await first.all), ...((await others?.all) ?? [])];
  watch.answered();
  if (exchanges.some(({ answer }) => answer.status === null)) await session.checkPulse();
  else await awaitQuiet(watch, performance.now(), lingerMs);
  return rest && { ...rest, exchanges };
}
