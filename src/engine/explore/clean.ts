/** Sends with no fault on, which trials are held against. */
import { outlineOf } from "../../explore/usual-effects.js";
import type { Call } from "../../model/call.js";
import type { CleanRun, ExploreObservation } from "../../model/explore.js";
import { until } from "../wait/until.js";
import { hasty, type Patience } from "./patience.js";
import { Round, type Spot } from "./round.js";
import type { Stop } from "./visit.js";

/** How long a usual effect is waited for. */
const LATE_EFFECT_MS = 300;

/** A service with several workers may take this many requests to come back to a connection. */
const REUSE_CHANCES = 6;

/** One clean send, and with `isTwice` a second. `onCalls` is told what the log had of each. */
export function sendCleanly(
  spot: Spot,
  stop: Stop,
  isTwice: boolean,
  onCalls?: (calls: Call[]) => void,
): Promise<CleanRun[]> {
  const { config, signal } = spot.session;
  return Round.play(spot, async (round) => {
    const runs: CleanRun[] = [];
    for (const isSecond of isTwice ? [false, true] : [false]) {
      const { exchange, calls } = await round.send(hasty(stop, config).answer * 3);
      onCalls?.(round.watch.raw);
      let reading = await round.read();
      const isWhole = async (): Promise<boolean> => {
        reading = await round.read();
        return !isSecond && outlineOf(reading) === outlineOf(stop.clean);
      };
      const isWaiting = isSecond ? stop.pollMs > 0 : outlineOf(reading) !== outlineOf(stop.clean);
      if (isWaiting) await until(isWhole, stop.pollMs || LATE_EFFECT_MS, signal);
      runs.push({ exchange, calls, ...reading });
      if (exchange.answer.status === null) break;
    }
    return runs;
  });
}

/** Sends the request with no fault on, and gives the transaction that it leaves open, if it does. */
export function findLeftOpen(
  spot: Spot,
  patience: Patience,
  onIdle: () => void,
): Promise<ExploreObservation["leftOpen"]> {
  return Round.play(spot, async (round) => {
    const { watch } = round;
    await round.send(patience.answer);
    onIdle();
    await until(() => !watch.openOn, patience.transaction, spot.session.signal);
    const dependency = watch.openOn;
    if (!dependency) return undefined;
    const open = watch.raw.map(({ connection }) => connection).filter(({ transaction }) => transaction);
    let isReused = false;
    for (let count = 0; count < REUSE_CHANCES && !isReused; count++) {
      await round.send(patience.answer);
      isReused = watch.raw.some(({ connection }) => open.includes(connection));
    }
    return { dependency, ms: patience.transaction, isReused };
  });
}
