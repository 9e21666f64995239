import * as z from "zod";
import { CALL_FAILURES, describeCallFault } from "../criteria/call-faults.js";
import { isForeign } from "../criteria/effects.js";
import type { CallFault } from "../model/explore.js";
import { findDependency } from "../schema/names.js";
import { errorAt, spanOf, within } from "../schema/place.js";
import { flag, mapping, wholeNumber, words } from "../schema/values.js";
import type { StepType } from "./step-type.js";

declare module "../model/drill.js" {
  interface StepContents {
    fail: { fault: CallFault };
  }
}

const schema = mapping({
  dependency: words,
  call: words.describe("As `explore` names it: `INSERT INTO ledger`, `COMMIT`, `POST /charges`."),
  nth: wholeNumber(1, 100_000).default(1).describe("Which of the request's calls of that name."),
  way: z.enum(CALL_FAILURES),
  retries: flag.optional().describe("Also fail each later call of that name, as the service's own retries are."),
});

export const fail: StepType<"fail", CallFault> = {
  schema,
  description: "Fails one call of the next request, and holds that request to the rules of `explore`.",
  read(fault, place) {
    const here = within(place, "fail", "dependency");
    const dependency = findDependency(fault.dependency, here);
    if (dependency.type === "tcp")
      throw errorAt(here, `The calls to ${dependency.name} cannot be told apart.`, "Use a `fault` step.");
    if (isForeign(dependency))
      throw errorAt(here, `A call to ${dependency.name} is not failed, since firedrill does not start it.`);
    if (place.faulted.size > 0) throw errorAt(place, 'A "fail" step cannot come while a fault is on.');
    return { kind: "fail", at: spanOf(place), fault: { ...fault, call: fault.call.trim() } };
  },
  allowedIn: [],
  needsWorld: () => "a fail step",
  guard: { role: "intervention", actions: ({ fault }) => [{ label: `fail: ${describeCallFault(fault)}` }] },
  run: async ({ fault }, { failNext }) => void failNext(fault),
};
