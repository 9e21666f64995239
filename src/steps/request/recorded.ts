/** The keys of `recorded`. */

import * as z from "zod";
import { MARKS } from "../../effects/left-out.js";
import type { Recorded } from "../../model/drill.js";
import { pinned, unguarded } from "../../policy/common.js";
import { compareHeaderPins, pinnedJson } from "../../policy/patterns.js";
import type { Policy } from "../../policy/policy.js";
import { type Keys, key } from "../../schema/key.js";
import { checkTemplates, PLACEHOLDER_NAMES } from "../../schema/names.js";
import { errorAt, type Place, readScalar, readTexts, within, withNames } from "../../schema/place.js";
import { json, oneOrMore, scalar, status, words } from "../../schema/values.js";
import { lowerCaseKeys, mapValues } from "../../util/objects.js";
import { effectsSchema, readRecordedEffects } from "./effects.js";
import { leftOutColumns, recordedEffects, unpinnedEffects, untouchedStores } from "./effects-policy.js";
import { RECORDED_QUERIES_KEY } from "./recorded-queries.js";

/** For a key that pins the body, which asked nothing if the base ignored that. */
function ofBody<Value>({ compare }: Policy<Value>): Policy<Value> {
  return {
    compare: (was, now, comparing) => (comparing.free?.ignore?.includes("body") ? [] : compare(was, now, comparing)),
  };
}

/** A recording may hold placeholders. */
function checkPattern(place: Place): void {
  checkTemplates(withNames(place, PLACEHOLDER_NAMES));
}

function readPattern<Raw>(raw: Raw, place: Place): Raw {
  checkPattern(place);
  return raw;
}

export const RECORDED_KEYS: Keys<Recorded> = {
  status: key({ schema: status, policy: pinned() }),
  headers: key({
    schema: z.record(z.string(), z.union([z.array(z.string()), scalar], "must be text")).optional(),
    read(raw, place) {
      checkPattern(place);
      return lowerCaseKeys(
        mapValues(raw, (value, name) => (Array.isArray(value) ? value : readScalar(value, within(place, name)))),
      );
    },
    policy: {
      compare(was = {}, now, { free }) {
        const binding = Object.entries(was).filter(([name]) => !free?.ignore?.includes(`header:${name}`));
        return compareHeaderPins("recorded", Object.fromEntries(binding), now);
      },
    },
  }),
  json: key({
    schema: json.optional(),
    read: readPattern,
    policy: ofBody(pinnedJson),
  }),
  text: key({
    schema: scalar.optional(),
    read(raw, place) {
      checkPattern(place);
      return readScalar(raw, place);
    },
    policy: ofBody(pinned()),
  }),
  sha256: key({ schema: words.optional(), policy: ofBody(pinned()) }),
  effects: key({ schema: effectsSchema.optional(), read: readRecordedEffects, policy: recordedEffects }),
  keys: key({
    schema: z.record(z.string(), z.array(z.record(z.string(), json))).optional(),
    read: readPattern,
    policy: unguarded("`effects` is compared with these put into its rows"),
  }),
  leftOut: key({
    schema: z.record(z.string(), scalar).optional(),
    read(raw, place) {
      const marks = readTexts(raw, place);
      const [broken] = Object.entries(marks).find(([, text]) => !MARKS.test(text)) ?? [];
      if (broken)
        throw errorAt(within(place, broken), "This is not as `record` wrote it.", "Delete the line, and record again.");
      return marks;
    },
    policy: leftOutColumns,
  }),
  unpinned: key({ schema: oneOrMore(words).optional(), policy: unpinnedEffects }),
  untouched: key({ schema: oneOrMore(words).optional(), policy: untouchedStores }),
  queries: RECORDED_QUERIES_KEY,
};
