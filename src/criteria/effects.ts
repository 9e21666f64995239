/** What a step asks of its effects. */

import type { DependencyConfig } from "../model/config.js";
import type { RequestStep } from "../model/drill.js";
import type { EffectDifference, Habits } from "../model/effect.js";
import { withoutSchema } from "../util/sql/names.js";

export const EFFECT_CAPTURE = "effect:";

/** Whether its effects are the calls that it gets, as against what it holds. */
export function changesElsewhere({ type }: Pick<DependencyConfig, "type">): boolean {
  return type === "http" || type === "command" || type === "smtp";
}

/** The same, for the one of them that has this name. */
export function isOutside(name: string | undefined, dependencies: DependencyConfig[]): boolean {
  return dependencies.some((each) => each.name === name && changesElsewhere(each));
}

/** Whether it is a server that was running already, and so may hold somebody's data. */
export function isForeign({ url, start }: Pick<DependencyConfig, "url" | "start">): boolean {
  return url !== undefined && start === undefined;
}

/** Whether it is a store that migrations are written for. */
export function isDatabase({ type }: Pick<DependencyConfig, "type">): boolean {
  return type === "postgres" || type === "mysql" || type === "mongodb";
}

/** Whether its type has effects that can be read. */
export function hasEffects(dependency: Pick<DependencyConfig, "type">): boolean {
  return ["postgres", "s3"].includes(dependency.type) || holdsKeys(dependency) || changesElsewhere(dependency);
}

/** Whether its effects are keys, which a recording covers only if it names the dependency. */
export function holdsKeys({ type }: Partial<Pick<DependencyConfig, "type">>): boolean {
  return type === "redis";
}

/** `JSONPATH`, or `JSONPATH matching REGEX`. Within the JSONPath's own quotes the word means nothing. */
export function splitEffectQuery(text: string): { path: string; pattern?: string } {
  const [, path = text, pattern] =
    /^((?:[^'"]|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")*?)\s+matching\s+(.+)$/s.exec(text) ?? [];
  return { path, pattern };
}

/** Each `effect:` capture's name, with its query. */
export function effectCaptures({ capture = {} }: Pick<RequestStep, "capture">): [name: string, query: string][] {
  return Object.entries(capture).flatMap(([name, source]): [string, string][] =>
    source.startsWith(EFFECT_CAPTURE) ? [[name, source.slice(EFFECT_CAPTURE.length)]] : [],
  );
}

/** The dependency that an `effect:` capture's JSONPath begins with, if it names one. */
export function dependencyIn(query: string): string | undefined {
  return /^\$(?:\.|\[["'])([\w-]+)/.exec(query)?.[1];
}

/** Whether the step cannot be judged without its effects. */
export function asksForEffects(step: RequestStep): boolean {
  return !!step.expect?.effects || effectCaptures(step).length > 0;
}

/** The same for two differences that have one cause, whatever their values. */
export function causeOf({ against, dependency, place, kind }: EffectDifference): string {
  return JSON.stringify([against, dependency, place, kind]);
}

/** How long it may take until the service looks at one of these tables by itself, as a job queue does. 0 if it never does. */
export function pollGap({ calls }: Pick<Habits, "calls">, tables: string[]): number {
  const names = tables.map((table) => withoutSchema(table).toLowerCase());
  const mentionsOne = (call: string): boolean =>
    call
      .replace(/ \(worker [\w-]+\)$/, "")
      .toLowerCase()
      .split(/[^\p{L}\p{N}_$]+/u)
      .slice(1)
      .some((word) => names.includes(word));
  return Math.max(0, ...Object.entries(calls).flatMap(([call, gap]) => (mentionsOne(call) ? gap : [])));
}
