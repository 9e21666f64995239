import * as z from "zod";
import { type Key, key, type RawMapping, readKeys, shapeOf } from "../../../schema/key.js";
import { checkTemplates } from "../../../schema/names.js";
import { errorAt, type Place, within, writtenAt } from "../../../schema/place.js";
import { mapping, requestLine, splitRequestLine } from "../../../schema/values.js";
import { checkIsProvided } from "../../network/keys.js";
import { checkAnswerNames } from "./names.js";
import { ANSWER_KEYS, stubPolicy } from "./policy.js";
import type { StubAnswer, StubRoute } from "./route.js";

const stubRoute = mapping({
  request: requestLine,
  ...shapeOf(ANSWER_KEYS),
  answers: z.array(mapping(shapeOf(ANSWER_KEYS))).optional(),
});

function readRoute(raw: z.output<typeof stubRoute>, place: Place): StubRoute {
  const line = splitRequestLine(raw.request);
  checkTemplates(within(place, "request"));
  const read = (answer: RawMapping, here: Place): StubAnswer => {
    checkAnswerNames(here, line.path);
    return readKeys(ANSWER_KEYS, answer, here);
  };
  if (!raw.answers) return { ...line, ...read(raw, place) };
  // `status` has a default, so only the file tells whether it was given.
  const stray = Object.keys(ANSWER_KEYS).find((it) => writtenAt(within(place, it)) !== undefined);
  if (stray) throw errorAt(within(place, stray), `"${stray}" cannot stand beside "answers".`, "Move it into each one.");
  const [first, ...later] = raw.answers.map((answer, index) => read(answer, within(place, "answers", index)));
  if (!first) throw errorAt(within(place, "answers"), '"answers" is an empty list, which answers nothing.');
  return { ...line, ...first, ...(later.length > 0 && { later }) };
}

export const STUB_KEY: Key<StubRoute[] | undefined> = key({
  schema: z
    .array(stubRoute)
    .nullable()
    .optional()
    .describe(
      "For `http`: fixed answers to use in place of a real server, each `{ request, status, headers, json or body }` or `{ request, answers }`.",
    ),
  read(routes, place, siblings) {
    checkIsProvided(place, siblings);
    return (routes ?? []).map((route, index) => readRoute(route, within(place, index)));
  },
  policy: stubPolicy,
});
