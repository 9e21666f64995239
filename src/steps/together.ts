import * as z from "zod";
import { describeCall } from "../criteria/call-faults.js";
import type { RequestStep } from "../model/drill.js";
import type { CallName } from "../model/explore.js";
import { type RawMapping, shapeOf } from "../schema/key.js";
import { errorAt, spanOf, within } from "../schema/place.js";
import { mapping, requestLine, wholeNumber } from "../schema/values.js";
import { describeRequest } from "../util/http.js";
import { CALL_NAME, readCallName } from "./call-name.js";
import { REQUEST_KEYS, REQUEST_LINE, readRequest, sentBy } from "./request/sent.js";
import type { StepType } from "./step-type.js";

declare module "../model/drill.js" {
  interface StepContents {
    together: { requests: [RequestStep, ...RequestStep[]]; succeed?: number; hold?: CallName };
  }
}

const MOST_REQUESTS = 20;

const schema = z
  .array(mapping({ request: requestLine.describe(REQUEST_LINE), ...shapeOf(REQUEST_KEYS) }))
  .min(2, "must hold at least two requests")
  .max(MOST_REQUESTS, `must hold at most ${MOST_REQUESTS} requests`);

export const together: StepType<"together", RawMapping[]> = {
  schema,
  description: "Sends these requests at once. Each is held before its writes until all have got that far.",
  otherKeys: {
    succeed: wholeNumber(0, MOST_REQUESTS)
      .optional()
      .describe("With `together`: exactly this many of the requests get a 2xx or 3xx."),
    hold: mapping(CALL_NAME)
      .optional()
      .describe(
        "With `together`: hold the first request before this call instead, and send the others meanwhile. With two requests, the rule `race` then applies.",
      ),
  },
  read(raws, place, raw) {
    const [first, ...others] = raws.map(
      (one, index): RequestStep => ({ kind: "request", ...readRequest(one, within(place, "together", index)) }),
    );
    const { succeed, hold } = raw as { succeed?: number; hold?: CallName };
    if (!first || (succeed === undefined && !(hold && raws.length === 2)))
      throw errorAt(place, 'This "together" step checks nothing.', "Add `succeed: 1`, or for two requests a `hold`.");
    if ((succeed ?? 0) > raws.length)
      throw errorAt(
        within(place, "succeed"),
        `${succeed} requests cannot succeed, since the step sends ${raws.length}.`,
      );
    if (place.faulted.size > 0) throw errorAt(place, 'A "together" step cannot come while a fault is on.');
    const held = hold && readCallName(hold, within(place, "hold"), "held");
    return { kind: "together", at: spanOf(place), requests: [first, ...others], succeed, hold: held };
  },
  allowedIn: [],
  needsWorld: () => "a together step",
  guard: {
    role: "intervention",
    actions: ({ requests, succeed, hold }, read) => [
      {
        label: `together: ${requests.map(describeRequest).join(", ")}${hold ? `, held before ${describeCall(hold)}` : ""}${succeed === undefined ? "" : `, of which ${succeed} succeed`}`,
        detail: [hold?.dependency, requests.map((request) => [sentBy(request, read), request.timeout])],
      },
    ],
  },
  run: (step, { sendTogether }) => sendTogether(step),
};
