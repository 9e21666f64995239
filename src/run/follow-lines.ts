import type { Drill, Step } from "../model/drill.js";
import type { Draft } from "./conclude.js";

function linesOf({ scenarios }: Drill): (number | undefined)[] {
  const partsOf = (step: Step): Step[] => (step.kind === "together" ? [step, ...step.requests] : [step]);
  return scenarios.flatMap(({ at, steps }) => [at.line, ...steps.flatMap(partsOf).map((step) => step.at.line)]);
}

/** Once a file has been rewritten, points the report at the lines where its scenarios and steps now are. */
export function followLines({ findings, known = [], notes, scenarios }: Draft, was: Drill, now: Drill): void {
  const after = linesOf(now);
  const moved = new Map(linesOf(was).map((line, index) => [line, after[index]]));
  const isHere = ({ file }: { file?: string }): boolean => file === was.file;
  const events = scenarios.filter(isHere).flatMap(({ timeline }) => timeline);
  for (const place of [...[...findings, ...known, ...notes, ...scenarios].filter(isHere), ...events]) {
    if (place.line !== undefined) place.line = moved.get(place.line) ?? place.line;
  }
}
