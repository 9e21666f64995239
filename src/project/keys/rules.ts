/** The config's `rules`. */

import * as z from "zod";
import { isRuleId, levelOf, RULES, type RuleId, type RuleLevel } from "../../core/rules.js";
import type { Config } from "../../model/config.js";
import { type Key, key } from "../../schema/key.js";
import { errorAt, within } from "../../schema/place.js";
import { orEmpty } from "../../schema/values.js";
import { suggest } from "../../util/text.js";

const LEVELS: RuleLevel[] = ["off", "warning", "error"];

/** The rules whose level the branch lowered. */
function turnedDown(base: Config, branch: Config): RuleId[] {
  const rank = (config: Config, rule: RuleId): number => LEVELS.indexOf(levelOf(config, rule));
  return (Object.keys(RULES) as RuleId[]).filter((rule) => rank(branch, rule) < rank(base, rule));
}

export const RULES_KEY: Key<Config["rules"], Config> = key({
  schema: orEmpty(z.record(z.string(), z.enum(["error", "warning", "off"])), {}).describe(
    "Sets a rule to `error`, `warning` or `off`.",
  ),
  read(levels, place) {
    const unknown = Object.keys(levels).find((id) => !isRuleId(id));
    if (unknown === undefined) return levels;
    throw errorAt(within(place, unknown), `Unknown rule "${unknown}". ${suggest(unknown, Object.keys(RULES))}`);
  },
  policy: {
    compare: (_was, _now, { base, branch }) =>
      turnedDown(base, branch).map((rule) => ({
        what: `The rule ${rule} was turned down from ${levelOf(base, rule)} to ${levelOf(branch, rule)}`,
      })),
    tighten: (_was, now, { base, branch }) => ({
      ...now,
      ...Object.fromEntries(turnedDown(base, branch).map((rule) => [rule, levelOf(base, rule)])),
    }),
  },
});
