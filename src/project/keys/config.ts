/** The top keys of `firedrill.yaml`. */

import * as z from "zod";
import { isForeign } from "../../criteria/effects.js";
import type { Config } from "../../model/config.js";
import type { RequestStep } from "../../model/drill.js";
import type { Change } from "../../policy/change.js";
import { judgedIn, unguarded } from "../../policy/common.js";
import type { GuardContext } from "../../policy/policy.js";
import { respell } from "../../policy/respell.js";
import { type Keys, key, shapeOf } from "../../schema/key.js";
import { withNames } from "../../schema/place.js";
import { mapping, oneOrMore, orEmpty, variableName, version, wholeNumber, words } from "../../schema/values.js";
import { compareSteps } from "../../steps/compare/lists.js";
import { anyStep, capturedNames, readConfigSteps } from "../../steps/read.js";
import { namesake, unique } from "../../util/group.js";
import { DEPENDENCIES_KEY } from "./dependency.js";
import { RULES_KEY } from "./rules.js";
import { SERVICE_KEY } from "./service.js";
import { STRANGER_KEY } from "./stranger.js";

/** The base's requests that the branch removed or loosened. */
function lostTraffic(base: Config, branch: Config, context: GuardContext): RequestStep[] {
  const at = { file: branch.file };
  const {
    base: acts,
    pairs,
    loosened,
  } = compareSteps(base.traffic, branch.traffic, { subject: "traffic", at }, context);
  return acts.flatMap((act) => {
    const now = pairs.get(act);
    return act.step.kind === "request" && (!now || loosened.has(now)) ? { ...act.step, at: now?.step.at ?? at } : [];
  });
}

/**
 * A new `migrate` or `install` could do for the rehearsal what no deploy does. It is no loosening in the branch that
 * adds `upgrade` to the gate, nor is a `migrate` that was a part of `setup`.
 */
function newUpgradeCommands(base: Config, { service, gate }: Config): Change[] {
  const { setup = "" } = base.service;
  if (gate.includes("upgrade") && !base.gate.includes("upgrade")) return [];
  return (["migrate", "install"] as const).flatMap((name) => {
    const now = service[name]?.trim();
    const isKnown = !now || base.service[name] !== undefined || (name === "migrate" && setup.includes(now));
    return isKnown
      ? []
      : { what: `service.${name} was added, and decides what --upgrade runs`, now: respell(now), at: service.at };
  });
}

export const CONFIG_KEYS: Keys<Omit<Config, "file">, Config> = {
  service: SERVICE_KEY,
  dependencies: DEPENDENCIES_KEY,
  before: key({
    schema: orEmpty(z.array(anyStep), []).describe(
      "Steps that run once in each world, such as a login. Every scenario gets their captures and cookies.",
    ),
    read: (raw, place) => readConfigSteps("before", raw, place),
    policy: {
      compare: (was, now, { branch: { file }, context }) =>
        compareSteps(was, now, { subject: "In before", at: { file }, isSetup: true }, context).loosenings,
      tighten(was, now) {
        const captured = capturedNames(now);
        return [...now, ...was.filter((step) => capturedNames([step]).some((name) => !captured.includes(name)))];
      },
    },
  }),
  traffic: key({
    schema: orEmpty(z.array(anyStep), []).describe(
      "Real requests that show whether the service works while its probes are tested. They are sent many times.",
    ),
    read(raw, place, { before }) {
      const afterwards = withNames(place, capturedNames(Array.isArray(before) ? before : []));
      return readConfigSteps("traffic", raw, afterwards).filter((step) => step.kind === "request");
    },
    policy: {
      compare: (was, now, { branch: { file }, context }) =>
        compareSteps(was, now, { subject: "In traffic", at: { file } }, context).loosenings,
      tighten: (_was, now, { base, branch, context }) => [...now, ...lostTraffic(base, branch, context)],
    },
  }),
  stranger: STRANGER_KEY,
  gate: key({
    schema: orEmpty(oneOrMore(z.enum(["explore", "upgrade", "cold", "budgets"])), []).describe(
      "Checks that every `verify` runs without their flags, also in the hook and in CI: `explore`, `upgrade`, `cold`, `budgets`.",
    ),
    policy: {
      compare: (was, now, { base, branch }) => [
        ...was.filter((name) => !now.includes(name)).map((name) => ({ what: `${name} was taken out of the gate` })),
        ...newUpgradeCommands(base, branch),
        ...(was.includes("explore") ? branch.dependencies : [])
          .filter((each) => isForeign(each) && !namesake(each, base.dependencies))
          .map(({ name, at }) => ({
            what: `firedrill does not start the new dependency ${name}, so no request that writes to it is explored`,
            at,
          })),
      ],
      tighten: (was, now) => unique([...was, ...now]),
    },
  }),
  jobs: key({
    schema: wholeNumber(1, 256)
      .optional()
      .describe("The most worlds that may run at once. Set it to 1 if the service keeps state outside `tmp`."),
    policy: unguarded("every drill runs, whatever runs beside it"),
  }),
  openapi: key({
    schema: words.optional().describe("The path of an OpenAPI document that every request and response must fit."),
    policy: judgedIn("guard/compare/openapi.ts"),
  }),
  secrets: key({
    schema: orEmpty(z.array(variableName), []).describe(
      "Environment variables whose values are kept out of recordings and reports.",
    ),
    policy: {
      compare: (was, now) =>
        was
          .filter((name) => !now.includes(name))
          .map((name) => ({ what: `${name} is no longer listed under secrets` })),
      tighten: (was, now) => unique([...was, ...now]),
    },
  }),
  rules: RULES_KEY,
};

export const configFile = mapping({ version, ...shapeOf(CONFIG_KEYS) });
