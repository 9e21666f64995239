import * as z from "zod";
import { CALL_FAILURES, describeCallFault } from "../criteria/call-faults.js";
import type { CallFault } from "../model/explore.js";
import { errorAt, spanOf, within } from "../schema/place.js";
import { flag, mapping, words } from "../schema/values.js";
import { CALL_NAME, readCallName } from "./call-name.js";
import type { StepType } from "./step-type.js";

declare module "../model/drill.js" {
  interface StepContents {
    fail: { fault: CallFault };
  }
}

const schema = mapping({
  ...CALL_NAME,
  worker: words.optional().describe("The worker that makes the call, in a job of the request's."),
  way: z.enum(CALL_FAILURES),
  retries: flag.optional().describe("Also fail each later call of that name, as the service's own retries are."),
});

export const fail: StepType<"fail", CallFault> = {
  schema,
  description: "Fails one call of the next request, and applies the rules of `explore` to that request.",
  read(raw, place) {
    const fault = readCallName(raw, within(place, "fail"), "failed");
    if (place.faulted.size > 0) throw errorAt(place, 'A "fail" step cannot come while a fault is on.');
    return { kind: "fail", at: spanOf(place), fault };
  },
  allowedIn: [],
  needsWorld: () => "a fail step",
  guard: { role: "intervention", actions: ({ fault }) => [{ label: `fail: ${describeCallFault(fault)}` }] },
  run: async ({ fault }, { failNext }) => void failNext(fault),
};
