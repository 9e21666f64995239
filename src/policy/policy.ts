/** What the guard makes of a key that a branch has changed. Every key of the config and of a drill has a policy. */

import type { DependencyConfig, ReadFile } from "../model/config.js";
import { given } from "../util/objects.js";
import type { Change } from "./change.js";

/** What both sides of a comparison are read with. */
export interface GuardContext {
  /** Reads the branch's files, and those that the base's requests name. */
  read: ReadFile;
  /** The branch's `service.requestTimeout`. */
  requestTimeout: number;
  /** As the base has them. */
  baseDependencies: DependencyConfig[];
}

/** What the base left free already. */
export interface Freedom {
  ignore?: string[];
  unordered?: string[];
}

/** One mapping as the base has it, and as the branch has. */
export interface Versions<Whole> {
  base: Whole;
  branch: Whole;
  context: GuardContext;
  /** What goes before each key's name in a message: `service.`. */
  prefix?: string;
  free?: Freedom;
}

export interface Comparing<Whole> extends Versions<Whole> {
  /** The key, as a message names it. */
  name: string;
}

export interface Policy<Value, Whole = unknown> {
  /** Each way in which `now` asks less than `was`. */
  compare: (was: Value, now: Value, comparing: Comparing<Whole>) => Change[];
  /**
   * In the config: the value that judges a branch whose loosenings are not approved. Without it, that is the base's
   * if `compare` finds anything. A drill needs none, since the base's is replayed whole.
   */
  tighten?: (was: Value, now: Value, comparing: Comparing<Whole>) => Value;
  /**
   * On the keys that together say what the thing is, such as what a request sends: the value, apart from how it is
   * spelled. Any change to it is a loosening.
   */
  identity?: (value: Value, whole: Whole, read: ReadFile) => unknown;
}

/** A table of keys, whatever their values are. `Keys` has paired each policy with its key's. */
export type Policies<Whole> = Record<
  string,
  { policy: { compare: (was: never, now: never, comparing: Comparing<Whole>) => Change[] } }
>;

function policiesOf<Whole>(keys: Policies<Whole>): [name: keyof Whole & string, Policy<unknown, Whole>][] {
  return Object.entries(keys).map(([name, { policy }]) => [
    name as keyof Whole & string,
    policy as Policy<unknown, Whole>,
  ]);
}

/** How the branch asks less than the base, in all keys but those of the identity. */
export function compareKeys<Whole>(keys: Policies<NoInfer<Whole>>, versions: Versions<Whole>): Change[] {
  const { base, branch, prefix = "" } = versions;
  return policiesOf(keys).flatMap(([key, { compare }]) =>
    compare(base[key], branch[key], { ...versions, name: prefix + key }),
  );
}

/** The branch's mapping, as strict as the base's. */
export function tightenKeys<Whole>(keys: Policies<NoInfer<Whole>>, versions: Versions<Whole>): Whole {
  const { base, branch, prefix = "" } = versions;
  const tightened = policiesOf(keys).map(([key, { compare, tighten }]) => {
    const both = [base[key], branch[key], { ...versions, name: prefix + key }] as const;
    if (tighten) return [key, tighten(...both)];
    return [key, compare(...both).length > 0 ? base[key] : branch[key]];
  });
  return given({ ...branch, ...Object.fromEntries(tightened) });
}

/** By key, what the thing is. */
export function identityOf<Whole>(
  keys: Policies<NoInfer<Whole>>,
  whole: Whole,
  read: ReadFile,
): Record<string, unknown> {
  const entries = policiesOf(keys).map(([key, { identity }]) => [key, identity?.(whole[key], whole, read)]);
  return given(Object.fromEntries(entries));
}

/** By key, all that is not its identity. */
export function settingsOf<Whole>(keys: Policies<NoInfer<Whole>>, whole: Whole): Record<string, unknown> {
  const others = policiesOf(keys).filter(([, { identity }]) => !identity);
  return Object.fromEntries(others.map(([key]) => [key, whole[key]]));
}
