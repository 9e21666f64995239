import { randomUUID } from "node:crypto";
import { type Span, UsageError } from "../core/errors.js";
import type { Scope } from "../core/template.js";
import type { Endpoint } from "../dependencies/dependency.js";
import type { Json } from "../util/json.js";

/** What each `${{ name }}` stands for, but for `env.X`. */
export type Values = Readonly<Record<string, Json>>;

/** Every field of every endpoint, under names such as `db.url`. */
export function fieldValues(endpoints: ReadonlyMap<string, Endpoint>): Values {
  const entries = [...endpoints].flatMap(([name, { fields }]) =>
    Object.entries(fields).map(([field, value]) => [`${name}.${field}`, value]),
  );
  return Object.fromEntries(entries);
}

/** The scope of `values` and of `env.X`. A name that has no value is reported at `at`. */
export function scopeOf(values: Values, env: NodeJS.ProcessEnv, at: Span): Scope {
  return (name) => {
    const value = name.startsWith("env.") ? env[name.slice("env.".length)] : values[name];
    if (value !== undefined) return value;
    if (name === "uuid") return randomUUID();
    const next = name.startsWith("env.") ? "Set that variable before running firedrill." : undefined;
    throw new UsageError(`\${{ ${name} }} has no value.`, { at, next });
  };
}
