import type { StepKind } from "../model/drill.js";
import { fail } from "./fail.js";
import { fault } from "./fault.js";
import { heal } from "./heal.js";
import { request } from "./request/index.js";
import { restart } from "./restart.js";
import { run } from "./run.js";
import type { StepType } from "./step-type.js";
import { together } from "./together.js";
import { wait } from "./wait.js";

/** In the order in which the manual and messages show them. */
const STEPS: { [Kind in StepKind]: StepType<Kind> } = { request, together, fault, heal, fail, restart, run, wait };

export const STEP_KINDS = Object.keys(STEPS) as StepKind[];

export function stepType({ kind }: { kind: StepKind }): StepType {
  return STEPS[kind];
}
