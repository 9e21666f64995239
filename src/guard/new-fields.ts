/** A step that the guard replays may be partly the branch's. That must not make a new field pass as an old one. */
import { goesBeyond, type Shape, shapeOf } from "../match/secrets/shape.js";
import { locate } from "../match/select.js";
import type { PlannedRequest, RequestStep } from "../model/drill.js";

/** Whether `now` pins or captures a field that the recording of `was` lacks. */
function knowsMore(was: RequestStep, now: RequestStep): boolean {
  const json = was.recorded?.json;
  if (json === undefined) return false;
  const named = (name: string): string => name;
  const shape = ({ recorded, expect }: RequestStep): Shape =>
    shapeOf([recorded?.json ?? null, expect?.json ?? null], named);
  const capturedBefore = Object.values(was.capture ?? {});
  const isNewCapture = (source: string): boolean =>
    source.startsWith("$") && !capturedBefore.includes(source) && locate(json, source).length === 0;
  return goesBeyond(shape(now), shape(was)) || Object.values(now.capture ?? {}).some(isNewCapture);
}

/** `now`, to be replayed in the place of `was`. */
export function withBaseFields(was: RequestStep, now: RequestStep): PlannedRequest {
  const { expect, recorded, capture, ignore, unordered } = was;
  return knowsMore(was, now) ? { ...now, onBase: { expect, recorded, capture, ignore, unordered } } : now;
}
