import type { Charge } from "./rule.js";

const LOG_LINES = 8;

/** The last lines that the service printed before the charge was clear. Those of later steps would bury them. */
export function logOf({ rule, seen, at }: Charge): string[] | undefined {
  if (!seen || rule === "crash") return seen?.log;
  const steps = seen.kind === "scenario" ? seen.steps : [];
  const index = steps.findIndex(({ step }) => step.at === at);
  const next = index < 0 ? undefined : steps[index + 1];
  if (!next) return seen.log.slice(-LOG_LINES);
  // A step may be sent many times, and keeps only the last.
  const end = (seen.events.find((event) => event.at === next.step.at) ?? next.exchange).time;
  const isOwn = (time: number): boolean => time >= seen.started && time < end;
  return seen.events
    .flatMap((event) => (event.kind === "log" && isOwn(event.time) ? event.text : []))
    .slice(-LOG_LINES);
}
