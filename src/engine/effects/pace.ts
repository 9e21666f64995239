import type { Habits, Pace } from "../../model/effect.js";
import type { LeftoverWatch } from "../observers/leftovers.js";

/** As a caller would send the requests. */
export const NATURAL: Pace = { quietMs: 0, lingerMs: 200, delayMs: 0 };

export const NO_HABITS: Habits = { effects: [], calls: {}, startUp: [], startUpMs: 0 };

/** How one world watches effects. */
export interface Watching {
  pace: Pace;
  habits: Habits;
  /** The drills have run already, and this run is for their effects alone, or for `leftovers`. */
  isRerun: boolean;
  leftovers?: LeftoverWatch;
}
