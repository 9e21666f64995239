import { capturedBy, capturingOnly, stepsBefore } from "../../explore/names-used.js";
import { isRead } from "../../explore/operation.js";
import { namedVars } from "../../explore/stranger/naming.js";
import type { Survey } from "./survey.js";
import type { Stop } from "./visit.js";

/**
 * The writes that made what `write` names, and what those name, in their order: a slot is offered before it is booked.
 * None captures one of the `kept` names.
 */
export function makersOf(write: Stop, { path, stops }: Survey, kept: string[] = []): Stop[] {
  const steps = stepsBefore(path, write.position);
  const wanted = new Set(namedVars(write.step, steps, []));
  const makers: Stop[] = [];
  for (const stop of stops.filter(({ step }) => steps.includes(step)).toReversed()) {
    const captured = capturedBy([stop.step]);
    const used = captured.filter((name) => wanted.delete(name));
    if (used.length === 0 || isRead(stop) || captured.some((name) => kept.includes(name))) continue;
    makers.unshift({ ...stop, step: capturingOnly(stop.step, used) });
    for (const name of namedVars(stop.step, steps, [])) wanted.add(name);
  }
  return makers;
}
