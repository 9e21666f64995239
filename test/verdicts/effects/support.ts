import { judgeEffects } from "../../../src/effects/judge.js";
import type { Effect, EffectDifference, EffectVerdict } from "../../../src/model/effect.js";
import { NOW, SHOP } from "../support.js";

export interface Setting {
  /** By dependency, its `ignoreEffects`. */
  ignored?: Record<string, true | string[]>;
  background?: string[];
  read?: string[];
}

export function judged(step: Parameters<typeof judgeEffects>[0], all: Effect[], setting: Setting = {}): EffectVerdict {
  const { ignored = {}, background = [], read = SHOP.dependencies.map(({ name }) => name) } = setting;
  const dependencies = SHOP.dependencies.map((one) => ({ ...one, ignoreEffects: ignored[one.name] }));
  return judgeEffects(step, { all, read }, { scope: () => 7, now: NOW, dependencies, background });
}

/** `orders added total: 1 → 2`, with `-` for nothing. */
export function told(differences: EffectDifference[]): string[] {
  return differences.map(
    ({ place, kind, part, wanted = "-", got = "-" }) => `${place} ${kind}${part ? ` ${part}` : ""}: ${wanted} → ${got}`,
  );
}
