import { parseTemplate } from "../../core/template.js";
import { isRepeatable } from "../../criteria/answers.js";
import { asksForEffects } from "../../criteria/effects.js";
import { shapeOf } from "../../schema/key.js";
import { requestLine } from "../../schema/values.js";
import { describeRequest } from "../../util/http.js";
import type { StepType } from "../step-type.js";
import { PIN_KEYS, readPins } from "./pins.js";
import { REQUEST_KEYS, REQUEST_LINE, readRequest, sentBy } from "./sent.js";

/** The names that have a value under `--url` too. */
const KNOWN_WITHOUT_WORLD = /^(port$|uuid$|env\.|vars\.|any\.)/;

export const request: StepType<"request", string> = {
  schema: requestLine,
  description: REQUEST_LINE,
  otherKeys: { ...shapeOf(REQUEST_KEYS), ...shapeOf(PIN_KEYS) },
  read: (_, place, raw) => ({ kind: "request", ...readRequest(raw, place), ...readPins(raw, place) }),
  allowedIn: ["before", "traffic"],
  needsWorld(step) {
    if (step.expect?.needs) return "`needs`";
    if (step.expect?.queries) return "`queries`";
    if (asksForEffects(step)) return "`effects`";
    // Effects are not compared there, so they may name what they like.
    const { effects: _effects, keys: _keys, ...recorded } = step.recorded ?? {};
    const [name] = parseTemplate(JSON.stringify({ ...step, recorded })).flatMap((part) =>
      typeof part === "string" || KNOWN_WITHOUT_WORLD.test(part.name) ? [] : part.name,
    );
    return name && `\${{ ${name} }}`;
  },
  isRepeatable,
  guard: { role: "check", actions: (step, read) => [{ label: describeRequest(step), detail: sentBy(step, read) }] },
  run: (step, { send }) => send(step),
};
