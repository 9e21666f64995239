/** Leaves a service alone, to learn what it does when nobody calls it. */
import { setTimeout as sleep } from "node:timers/promises";
import { isBookkeeping, signatureOf } from "../../effects/places.js";
import type { Call } from "../../model/call.js";
import type { Habits } from "../../model/effect.js";
import type { Session } from "../session.js";
import { habitOf } from "./call-recorder.js";
import { EffectWindow } from "./window.js";

/** A little more than job queues usually leave between two polls. */
const LISTEN_MS = 2300;

const SLICE_MS = 50;

/** When each thing was seen, in ms from the start. */
type Sightings = Map<string, number[]>;

function sight(sightings: Sightings, what: string, ms: number): void {
  sightings.set(what, [...(sightings.get(what) ?? []), ms]);
}

/** Work that was left over from the start comes in one burst. A habit comes back. */
function recurs(times: number[]): boolean {
  return (times.at(-1) ?? 0) - (times[0] ?? 0) > 4 * SLICE_MS;
}

function longestGap(times: number[]): number {
  return recurs(times) ? Math.max(...times.slice(1).map((time, i) => time - (times[i] ?? 0))) : LISTEN_MS;
}

function habitsFrom(effects: Sightings, calls: Sightings): Habits {
  const once = [...effects].filter(([, times]) => !recurs(times));
  return {
    effects: [...effects].filter(([, times]) => recurs(times)).map(([signature]) => signature),
    calls: Object.fromEntries([...calls].map(([call, times]) => [call, longestGap(times)])),
    startUp: once.map(([signature]) => signature),
    startUpMs: Math.max(0, ...once.flatMap(([, times]) => times)),
  };
}

/** Listens until `isEnough`, or else for twice as long if that may show an effect to be a habit. */
export async function learnHabits(
  { world, config, signal }: Session,
  isEnough: (habits: Habits) => boolean,
): Promise<Habits> {
  const [effects, calls]: [Sightings, Sightings] = [new Map(), new Map()];
  const started = performance.now();
  const elapsed = (): number => performance.now() - started;
  const isHabit = (call: Call): boolean => {
    sight(calls, habitOf(call), elapsed());
    return true;
  };
  const wanted = config.dependencies.filter(({ ignoreEffects }) => ignoreEffects !== true);
  let previous: EffectWindow | undefined;
  for (;;) {
    const window: EffectWindow = await EffectWindow.open(world, config, { wanted, isHabit, previous });
    const { all, now } = await sleep(SLICE_MS, undefined, { signal })
      .then(() => window.read())
      .finally(() => window.close());
    previous = window;
    for (const effect of all) if (!isBookkeeping(effect)) sight(effects, signatureOf(effect, now), elapsed());
    const habits = habitsFrom(effects, calls);
    if (isEnough(habits) || elapsed() > (habits.startUpMs > 0 ? 2 : 1) * LISTEN_MS) return habits;
  }
}
