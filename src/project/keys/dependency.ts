/** The keys of a dependency: those that every type takes, and then its type's own. */

import * as z from "zod";
import { isTolerated } from "../../criteria/tolerance.js";
import type { AnyDependencyType } from "../../dependencies/dependency.js";
import { DEPENDENCY_TYPES, dependencyType } from "../../dependencies/index.js";
import { AUDIT_FAULTS } from "../../faults/audit.js";
import type { CommonOptions, DependencyConfig } from "../../model/config.js";
import { type Change, isSame, place } from "../../policy/change.js";
import { excuses } from "../../policy/common.js";
import { compareKeys, type GuardContext, identityOf, tightenKeys, type Versions } from "../../policy/policy.js";
import { respell } from "../../policy/respell.js";
import { type Key, type Keys, key, type RawMapping, readKeys, shapeOf } from "../../schema/key.js";
import { errorAt, type Place, spanOf, within } from "../../schema/place.js";
import { flag, mapping, oneOrMore, orEmpty, words } from "../../schema/values.js";
import { namesake } from "../../util/group.js";
import { IGNORE_EFFECTS_KEY } from "./ignore-effects.js";

const COMMON_KEYS: Keys<CommonOptions, DependencyConfig> = {
  critical: key({
    schema: flag
      .default(true)
      .describe(
        "Whether the service is useless without it. Set `false` to make it optional, if only some routes need it.",
      ),
    policy: { compare: (was, now) => (was && !now ? [{ what: "it is no longer critical" }] : []) },
  }),
  tolerates: key({
    schema: oneOrMore(z.enum(AUDIT_FAULTS))
      .default([])
      .describe("Faults during which the readiness probe passes on purpose. `down` covers `down-at-boot`."),
    policy: excuses(
      (fault) => `it now tolerates ${fault}`,
      (fault, dependency) => isTolerated(dependency, fault),
    ),
  }),
  aliases: key({
    schema: oneOrMore(words)
      .default([])
      .describe("Other names that a response may use for it, as when a readiness probe says what failed."),
    policy: excuses(
      (word) => `the new alias "${word}" lets a body name it by that word alone`,
      (word, dependency) => dependency.words.includes(word),
    ),
  }),
  ignoreEffects: IGNORE_EFFECTS_KEY,
};

/** One mapping for every type, so that an editor can offer all keys. `readDependency` holds each to its own. */
export const dependencySchema = mapping<z.ZodRawShape>({
  type: z
    .enum(DEPENDENCY_TYPES.map(({ name }) => name))
    .describe("The kind of server or program, such as `postgres` or `http`."),
  ...shapeOf(COMMON_KEYS),
  ...Object.assign({}, ...DEPENDENCY_TYPES.map((type) => shapeOf(type.keys))),
});

function typeOf({ type: name }: { type?: unknown }): AnyDependencyType {
  const type = dependencyType(String(name));
  if (!type) throw new Error(`there is no dependency type ${name}`);
  return type;
}

function keysOf(dependency: { type?: unknown }): typeof COMMON_KEYS {
  return { ...typeOf(dependency).keys, ...COMMON_KEYS };
}

function readDependency(name: string, raw: RawMapping, place: Place): DependencyConfig {
  const type = typeOf(raw);
  const own = Object.entries(type.keys);
  const stray = Object.keys(raw).find((key) => key !== "type" && !(key in keysOf(raw)));
  if (stray) {
    const takes = own.map(([key]) => key).join(", ");
    throw errorAt(within(place, stray), `The type ${type.name} takes no "${stray}". It takes: ${takes}.`);
  }
  const origins = own.filter(([, { policy }]) => policy.identity).map(([key]) => key);
  if (!type.provided && origins.every((key) => raw[key] === undefined)) {
    throw errorAt(place, `The type ${type.name} needs one of: ${origins.join(", ")}.`);
  }
  const options = readKeys(keysOf(raw), raw, place);
  const words = [name, ...options.aliases, ...type.words];
  return { at: spanOf(place), name, type: type.name, ...options, words, faults: type.faults };
}

/** The change, if the branch has something else behind the dependency's name. */
function compareOrigin({ base, branch, context }: Versions<DependencyConfig>): Change[] {
  const [was = {}, now = {}] = [base, branch].map(
    (side): Record<string, unknown> => respell({ type: side.type, ...identityOf(keysOf(side), side, context.read) }),
  );
  const changed = Object.keys({ ...was, ...now }).filter((key) => !isSame(was[key], now[key]));
  if (changed.length === 0) return [];
  const named = changed.filter((key) => key !== "stub").join(" and ") || "stub";
  const what = now.stub && !was.stub ? "it was replaced by a stub" : `its ${named} changed`;
  // Digests that maintainers have approved cover this shape.
  const digested = ({ stub, ...origin }: typeof was): object => ({ ...origin, isStub: !!stub });
  return [{ what, was: digested(was), now: digested(now), unshown: true }];
}

function compareDependency(
  base: DependencyConfig,
  branch: DependencyConfig | undefined,
  context: GuardContext,
): Change[] {
  const subject = `Dependency ${base.name}`;
  if (!branch) return [{ what: `${subject} was removed` }];
  const versions = { base, branch, context };
  return place([...compareOrigin(versions), ...compareKeys(keysOf(branch), versions)], subject, branch.at);
}

function tightenDependency(
  base: DependencyConfig,
  branch: DependencyConfig | undefined,
  context: GuardContext,
): DependencyConfig {
  if (!branch) return base;
  const versions = { base, branch, context };
  const tightened = { ...tightenKeys(keysOf(branch), versions), words: base.words };
  if (compareOrigin(versions).length === 0) return tightened;
  const common = Object.entries(tightened).filter(([name]) => name in COMMON_KEYS);
  return { ...base, ...Object.fromEntries(common), at: branch.at };
}

const dependencyName = z
  .string()
  .regex(
    /^(?!(port|tmp|uuid|env|vars|any|dollar)$)[A-Za-z_][\w-]*$/,
    "is reserved, or holds more than letters, digits, - and _",
  );

export const DEPENDENCIES_KEY: Key<DependencyConfig[]> = key({
  schema: orEmpty(z.record(dependencyName, dependencySchema), {}).describe("What the service depends on, by name."),
  read: (raw, place) => Object.entries(raw).map(([name, entry]) => readDependency(name, entry, within(place, name))),
  policy: {
    compare: (was, now, { context }) => was.flatMap((base) => compareDependency(base, namesake(base, now), context)),
    tighten: (was, now, { context }) => [
      ...was.map((base) => tightenDependency(base, namesake(base, now), context)),
      ...now.filter((added) => !namesake(added, was)),
    ],
  },
});
