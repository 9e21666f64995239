/** The keys of a drill file, of a scenario, and of a budget beside its request's. */

import * as z from "zod";
import { faultsByDependency, readFaults } from "../../faults/read.js";
import type { Budget, RequestSpec, Scenario } from "../../model/drill.js";
import { allowance, judgedIn, kept, unguarded } from "../../policy/common.js";
import { type Key, type Keys, key, shapeOf } from "../../schema/key.js";
import { errorAt, readScalar, within } from "../../schema/place.js";
import {
  duration,
  flag,
  mapping,
  requestLine,
  scalar,
  variableName,
  version,
  wholeNumber,
} from "../../schema/values.js";
import { anyStep, readSteps } from "../../steps/read.js";
import { expectation, expected, readExpectation } from "../../steps/request/expect.js";
import { REQUEST_KEYS, REQUEST_LINE } from "../../steps/request/sent.js";

const NAME_KEY: Key<string> = key({
  schema: scalar.describe("Unique within the file."),
  read: readScalar,
  policy: unguarded("the guard follows a scenario or a budget by what it does, under any name"),
});

export const SCENARIO_KEYS: Keys<Omit<Scenario, "at" | "fromBase" | "unrecorded">, Scenario> = {
  name: NAME_KEY,
  steps: key({
    schema: z.array(anyStep).min(1, "must hold at least one step"),
    read: readSteps,
    policy: judgedIn("guard/compare/scenarios.ts"),
  }),
};

export const BUDGET_KEYS: Keys<Omit<Budget, keyof RequestSpec | "name">, Budget> = {
  limit: key({ schema: duration.describe("The limit that the service enforces on itself."), policy: allowance }),
  env: key({
    schema: variableName
      .optional()
      .describe(
        "The environment variable that sets the limit, in ms. It is raised to time the request, and lowered to trip the limit.",
      ),
    policy: kept(),
  }),
  force: key({
    schema: faultsByDependency.optional().describe("A fault that makes the work outlast the limit."),
    read: readFaults,
    policy: kept(),
  }),
  cold: key({
    schema: flag.default(false).describe("Take each sample from a fresh process."),
    policy: { compare: (was, now) => (was && !now ? [{ what: "its samples are no longer cold" }] : []) },
  }),
  samples: key({
    schema: wholeNumber(1, 1000).default(5).describe("How many samples to take."),
    policy: { compare: (was, now) => (now < was ? [{ what: `samples was lowered from ${was} to ${now}` }] : []) },
  }),
  trips: key({
    schema: expectation
      .optional()
      .describe("What the answer must be when the limit is exceeded, written as an `expect`."),
    read(raw, place) {
      if (raw.effects) throw errorAt(within(place, "effects"), '"effects" belongs in a scenario, not in a budget.');
      return readExpectation(raw, place);
    },
    policy: expected,
  }),
};

export const budgetSchema = mapping({
  name: NAME_KEY.schema,
  request: requestLine.describe(REQUEST_LINE),
  ...shapeOf(REQUEST_KEYS),
  ...shapeOf(BUDGET_KEYS),
});

export const drillFile = mapping({
  version,
  scenarios: z
    .array(mapping(shapeOf(SCENARIO_KEYS)))
    .default([])
    .describe("Run in order, against one fresh service."),
  budgets: z.array(budgetSchema).default([]).describe("Run by `verify --budgets`."),
});
