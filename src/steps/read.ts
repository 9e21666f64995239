/** Lists of steps, as a file has them. */

import type * as z from "zod";
import { UsageError } from "../core/errors.js";
import { EFFECT_CAPTURE, effectCaptures } from "../criteria/effects.js";
import type { RequestStep, Step, StepKind } from "../model/drill.js";
import type { RawMapping } from "../schema/key.js";
import { errorAt, type Place, within } from "../schema/place.js";
import { mapping } from "../schema/values.js";
import { STEP_KINDS, stepType } from "./index.js";
import type { StepPlace } from "./step-type.js";

function shapeOfKind(kind: StepKind): z.ZodRawShape {
  const { schema, description, otherKeys } = stepType({ kind });
  return { [kind]: schema.optional().describe(description), ...otherKeys };
}

/** One mapping for every kind of step, so that an editor can offer all keys. `readStep` checks their combination. */
export const anyStep = mapping<z.ZodRawShape>(Object.assign({}, ...STEP_KINDS.map(shapeOfKind)));

/** The `vars.X` that the steps define. They may be as a file has them, or as read. */
export function capturedNames(steps: object[]): string[] {
  return steps
    .flatMap((step) => ("capture" in step ? Object.keys(step.capture ?? {}) : []))
    .map((name) => `vars.${name}`);
}

function readStep(raw: RawMapping, place: StepPlace): Step {
  const kind = STEP_KINDS.find((name) => raw[name] !== undefined);
  if (!kind) throw errorAt(place, `A step needs one of: ${STEP_KINDS.join(", ")}.`);
  const type = stepType({ kind });
  const stray = Object.keys(raw).find((name) => name !== kind && !type.otherKeys?.[name]);
  if (stray) {
    const message = `"${stray}" cannot be in the same step as "${kind}".`;
    throw errorAt(within(place, stray), message, 'Each step starts with "- ".');
  }
  return type.read(raw[kind], place, raw);
}

/** Reads a list of steps, each of which may use what the earlier ones captured. */
export function readSteps(raws: RawMapping[], place: Place): Step[] {
  const list: StepPlace = { ...place, names: [...place.names], faulted: new Set() };
  return raws.map((raw, index) => {
    const step = readStep(raw, within(list, index));
    if (step.kind === "fail" && raws[index + 1]?.request === undefined)
      throw errorAt(within(list, index), 'A "fail" step must come right before the request whose call it fails.');
    list.names.push(...capturedNames([step]).filter((name) => !list.names.includes(name)));
    return step;
  });
}

function keyForDrills(step: RequestStep, list: "before" | "traffic"): string | undefined {
  if (step.recorded) return "recorded";
  if (step.expect?.needs) return "needs";
  if (step.expect?.effects) return "effects";
  return list === "traffic" && effectCaptures(step).length > 0 ? EFFECT_CAPTURE : undefined;
}

/** Reads one of the config's lists. */
export function readConfigSteps(list: "before" | "traffic", raws: RawMapping[], place: Place): Step[] {
  const kinds = STEP_KINDS.filter((kind) => stepType({ kind }).allowedIn.includes(list));
  return readSteps(raws, place).map((step) => {
    const { at } = step;
    if (!kinds.includes(step.kind)) {
      throw new UsageError(`"${list}" cannot hold a ${step.kind} step, only: ${kinds.join(", ")}.`, { at });
    }
    const stray = step.kind === "request" && keyForDrills(step, list);
    if (stray) throw new UsageError(`"${stray}" belongs in a drill, not in "${list}".`, { at });
    return step;
  });
}
