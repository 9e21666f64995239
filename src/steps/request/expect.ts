/** The keys of `expect`, and of a budget's `trips`. */

import * as z from "zod";
import type { Span } from "../../core/errors.js";
import type { Expectation } from "../../model/drill.js";
import { lost } from "../../policy/change.js";
import { compareAllowance, pinned } from "../../policy/common.js";
import { compareHeaderPins, pinnedJson } from "../../policy/patterns.js";
import { compareKeys, type Policy } from "../../policy/policy.js";
import { type Keys, key, type RawMapping, readKeys, shapeOf } from "../../schema/key.js";
import { checkTemplates, findDependency, PLACEHOLDER_NAMES } from "../../schema/names.js";
import { errorAt, type Place, readTextList, readTexts, withNames } from "../../schema/place.js";
import { duration, headers, json, mapping, oneOrMore, scalar, status, words } from "../../schema/values.js";
import { describeDuration } from "../../util/duration.js";
import { lowerCaseKeys } from "../../util/objects.js";
import { readAbsent } from "./absent.js";
import { effectsSchema, readExpectedEffects } from "./effects.js";
import { expectedEffects } from "./effects-policy.js";

/** A list of demands, each of which some entry of the branch's has to go on making. */
function demands(keeps = (was: string, now: string): boolean => now === was): Policy<string[] | undefined> {
  return {
    compare: (was = [], now = [], { name }) =>
      was.filter((entry) => !now.some((other) => keeps(entry, other))).map((entry) => lost(name, entry)),
  };
}

function checkNotEmpty(list: unknown[], place: Place): void {
  if (list.length === 0) throw errorAt(place, `"${place.path.at(-1)}" is an empty list, which checks nothing.`);
}

function readDependencyNames(names: string[], place: Place): string[] {
  checkNotEmpty(names, place);
  return names.map((name) => findDependency(name, place).name);
}

const EXPECT_KEYS: Keys<Expectation> = {
  status: key({ schema: status.optional().describe("The status code."), policy: pinned() }),
  headers: key({
    schema: headers.optional().describe("Headers that must have these values."),
    read: (raw, place) => lowerCaseKeys(readTexts(raw, place)),
    policy: { compare: (was, now, { prefix = "" }) => compareHeaderPins(prefix.trim(), was, now) },
  }),
  json: key({
    schema: json.optional().describe("Objects match as subsets and arrays whole. `null` is not the same as missing."),
    policy: pinnedJson,
  }),
  contains: key({
    schema: oneOrMore(scalar).optional().describe("Text that the body must hold."),
    read(raw, place) {
      checkNotEmpty(raw, place);
      const texts = readTextList(raw, place);
      if (texts.includes("")) throw errorAt(place, '"contains" must not be empty: every body holds that.');
      return texts;
    },
    policy: demands((was, now) => now.includes(was)),
  }),
  absent: key({
    schema: oneOrMore(words)
      .optional()
      .describe("What the answer must not have: a JSONPath, a field's name at any depth, or `header:NAME`."),
    read(raw, place) {
      checkNotEmpty(raw, place);
      return raw.map((entry) => readAbsent(entry, place));
    },
    policy: demands(),
  }),
  names: key({
    schema: oneOrMore(words)
      .optional()
      .describe("The body must name this dependency, and say something other than when it is healthy."),
    read: readDependencyNames,
    policy: demands(),
  }),
  maxLatency: key({
    schema: duration.optional().describe("The longest that the answer may take."),
    policy: {
      compare(was, now, { name }) {
        if (was === undefined) return [];
        return now === undefined ? [lost(name, describeDuration(was))] : compareAllowance(name, was, now);
      },
    },
  }),
  eventually: key({
    schema: duration
      .optional()
      .describe("Repeat the request, for up to this long, until the step holds twice running."),
    policy: {
      compare(was, now, { name }) {
        if (now === undefined) return [];
        if (was !== undefined) return compareAllowance(name, was, now);
        return [{ what: `${name} was added, so a wrong answer may be tried again`, now: describeDuration(now) }];
      },
    },
  }),
  needs: key({
    schema: oneOrMore(words)
      .optional()
      .describe("With this dependency down, the request must not get its expected answer."),
    read: readDependencyNames,
    policy: demands(),
  }),
  queries: key({
    schema: z
      .enum(["indexed"])
      .optional()
      .describe("`indexed`: every query that the request causes must have a usable index."),
    policy: pinned(),
  }),
  effects: key({
    schema: effectsSchema
      .optional()
      .describe("Rows and calls that the request must cause, by dependency. Only what is named is compared."),
    read: readExpectedEffects,
    policy: expectedEffects,
  }),
};

export const expectation = mapping(shapeOf(EXPECT_KEYS));

export function readExpectation(raw: RawMapping, place: Place): Expectation {
  checkTemplates(withNames(place, PLACEHOLDER_NAMES));
  return readKeys(EXPECT_KEYS, raw, place);
}

/** The policy of a key that holds an expectation. */
export const expected: Policy<Expectation | undefined, { at: Span; unordered?: string[] }> = {
  compare: (base = {}, branch = {}, { name, context, base: { unordered } }) =>
    compareKeys(EXPECT_KEYS, { base, branch, context, prefix: `${name} `, free: { unordered } }),
};
