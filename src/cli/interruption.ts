import { EXIT } from "../core/errors.js";

export const ENDING_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];

/** The first signal ends the run in good order. The second does not wait, and leaves the cleaning to the reaper. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const name of ENDING_SIGNALS) {
    process.on(name, () => (controller.signal.aborted ? process.exit(EXIT.interrupted) : controller.abort()));
  }
  return controller.signal;
}
