/** The last check before `record` writes: the new text must mean the old drill, but for its recordings. */
import { type Span, UsageError } from "../core/errors.js";
import type { Config } from "../model/config.js";
import type { Drill, Recorded, RequestStep } from "../model/drill.js";
import { equalJson, isObject, type Json } from "../util/json.js";
import { parseDrill } from "./drill.js";

export const LEAVE_OUT = "Split the file into several, or add `ignore: [body]` to the steps whose bodies need no pin.";

const UNSHARE =
  "If a YAML anchor is shared by steps that get different answers, or by a recording and anything else, write each out in full.";

const REFUSAL = "The recording would not read back the same, so the file was left alone.";

/** Each scenario apart from its steps, each step, and each budget. */
function partsOf({ scenarios, budgets }: Drill, recordings?: Map<RequestStep, Recorded>): { at: Span }[] {
  const steps = scenarios.flatMap(({ steps }) => steps);
  return [
    ...scenarios.map((scenario) => ({ ...scenario, steps: scenario.steps.length })),
    ...steps.map((step) =>
      step.kind === "request" ? { ...step, recorded: recordings?.get(step) ?? step.recorded } : step,
    ),
    ...budgets,
  ];
}

/** Without what is unset, and without places in `file`, which a recording moves. */
function meaningOf(value: unknown, file: string): Json {
  if (Array.isArray(value)) return value.map((item) => meaningOf(item, file));
  if (!isObject(value)) return value as Json;
  const kept = Object.entries(value).filter(
    ([key, item]) => item !== undefined && !(key === "at" && isObject(item) && item.file === file),
  );
  return Object.fromEntries(kept.map(([key, item]) => [key, meaningOf(item, file)]));
}

/** Throws unless `bytes` read as the drill with the recordings in it, and with nothing else changed. */
export function checkReadsBack(
  bytes: Buffer,
  config: Config,
  drill: Drill,
  recordings: Map<RequestStep, Recorded>,
): void {
  const { file } = drill;
  let reread: object[];
  try {
    reread = partsOf(parseDrill(bytes, file, config));
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    const next = /deeper than|holds more than/.test(error.message) ? LEAVE_OUT : UNSHARE;
    throw new UsageError(`${REFUSAL} ${error.message}`, { at: { file }, next });
  }
  const wrong = partsOf(drill, recordings).find(
    (part, i) => !equalJson(meaningOf(part, file), meaningOf(reread[i], file)),
  );
  if (wrong) throw new UsageError(REFUSAL, { at: wrong.at, next: UNSHARE });
}
