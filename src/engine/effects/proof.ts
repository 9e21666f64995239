/** A step that pins effects passes only if they were read. */
import { InconclusiveError } from "../../core/errors.js";
import { dependencyIn, effectCaptures } from "../../criteria/effects.js";
import { Exclusions, plainName } from "../../effects/exclusions.js";
import { pinsOn } from "../../effects/places.js";
import type { Config } from "../../model/config.js";
import type { RequestStep } from "../../model/drill.js";
import type { BlindSpot, JudgedEffects } from "../../model/effect.js";
import { describeRequest } from "../../util/http.js";
import { suggest } from "../../util/text.js";
import type { World } from "../../world/world.js";
import { blindSpotsOf } from "./row-reader.js";

/** `expect: { effects: {} }` speaks of each dependency that was called, unless its effects are ignored. */
function isAskedFor({ dependency }: BlindSpot, step: RequestStep, { unread }: JudgedEffects, config: Config): boolean {
  const expected = step.expect?.effects;
  const isCaptured = effectCaptures(step).some(([, query]) => dependencyIn(query) === dependency);
  if (isCaptured || !expected) return isCaptured;
  if (Object.keys(expected).length > 0) return Object.hasOwn(expected, dependency);
  const isIgnored = config.dependencies.some(
    ({ name, ignoreEffects }) => name === dependency && ignoreEffects === true,
  );
  return !isIgnored && unread.some((spot) => spot.dependency === dependency);
}

/** A recording is of use with less, so there only a reading that failed counts. A note tells of the rest. */
function isReplayed(
  { dependency, isPermanent }: BlindSpot,
  step: RequestStep,
  { isReplay }: JudgedEffects,
  config: Config,
): boolean {
  const isCompared = config.dependencies.some(
    (each) => each.name === dependency && !Exclusions.of(each, step.recorded).isAll,
  );
  return isReplay && isCompared && !isPermanent;
}

/** Nothing ever changes in a table that does not exist, so to expect that would be a check that cannot fail. */
async function requireTables(step: RequestStep, { all, read }: JudgedEffects, world: World): Promise<void> {
  for (const dependency of read) {
    const changed = all.flatMap((effect) =>
      effect.kind !== "call" && effect.dependency === dependency ? plainName(effect.table.name) : [],
    );
    const unseen = [...pinsOn(step.expect?.effects, dependency).tables.keys()].filter(
      (table) => !changed.includes(plainName(table)),
    );
    const tables = (unseen.length > 0 && (await world.instance(dependency).state?.tables())) || [];
    const unknown = unseen.find((table) => !tables.map(plainName).includes(plainName(table)));
    if (!unknown) continue;
    const message = `The effects that ${describeRequest(step)} expects name the table "${unknown}", which ${dependency} does not have.`;
    throw new InconclusiveError(message, { at: step.at, next: suggest(unknown, tables) });
  }
}

export async function requireProof(
  step: RequestStep,
  effects: JudgedEffects,
  world: World,
  config: Config,
): Promise<void> {
  const blind = [...effects.unread, ...blindSpotsOf(world, config)];
  const needed = blind.find(
    (spot) => isAskedFor(spot, step, effects, config) || isReplayed(spot, step, effects, config),
  );
  if (needed) {
    throw new InconclusiveError(
      `The effects of ${describeRequest(step)} on ${needed.dependency} cannot be read: ${needed.reason}.`,
      {
        at: step.at,
        next: `Remove that cause, or ask nothing of ${needed.dependency} here and give it \`ignoreEffects: true\`.`,
      },
    );
  }
  if (effects.differences.length === 0) await requireTables(step, effects, world);
}
